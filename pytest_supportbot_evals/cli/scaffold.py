"""`supportbot-evals init`: copying the starter into a project."""

from __future__ import annotations

from pathlib import Path

from ..core.errors import EvalError
from .pytest_config import PYTEST_CONFIGS

STARTER = Path(__file__).parents[1] / "starter"
WORKFLOW = Path(".github/workflows/evals.yml")


def init_project(folder: Path, *, workflow: bool) -> list[Path]:
    """Write the starter whole or not at all. A project that has it can still add the workflow."""
    copies = {
        folder / source.relative_to(STARTER): source
        for part in ("evals", "cassettes")
        for source in sorted((STARTER / part).rglob("*"))
        if source.is_file() and source.suffix != ".pyc"
    }
    # Every project's recordings have these in common.
    common = [to for to in copies if to.name == ".gitattributes" or to.parent.match("_shared/*")]
    for target in filter(is_taken, common):
        del copies[target]
    if not any((folder / name).exists() for name in PYTEST_CONFIGS):
        copies[folder / "pytest.ini"] = STARTER / "pytest.ini"
    if workflow:
        copies = {} if any(map(is_taken, copies)) else copies
        copies[folder / WORKFLOW] = STARTER / "workflow.yml"
    if taken := next(filter(is_taken, copies), None):
        raise EvalError(f"{taken} already exists, so nothing was written. Choose another folder.")
    try:
        for target, source in copies.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.write(source.read_bytes())
    except OSError as problem:
        raise EvalError(f"Could not write {problem.filename}: {problem.strerror}.") from None
    return list(copies)


def is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()
