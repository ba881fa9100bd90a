"""What the commands share when they print and write."""

from collections.abc import Sequence
from pathlib import Path

import typer

from ..core.errors import EvalError
from ..core.wording import one_line


def say(line: str, *, err: bool = False) -> None:
    typer.echo(one_line(line, 2000), err=err)


def refuse_overwriting(inputs: Sequence[Path | None], *outputs: Path | None) -> None:
    read = {path.resolve() for path in inputs if path}
    for path in outputs:
        if path and path.resolve() in read:
            raise EvalError(f"{path} is one of the inputs. Name another file to write.")
