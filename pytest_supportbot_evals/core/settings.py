"""How a run behaves. `plugin/options.py` fills this from the command line and the ini file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from .record import Mode


class Settings(NamedTuple):
    mode: Mode = "replay"
    dry_run: Mode | None = None  # the mode that is estimated, while `mode` is replay
    model: Sequence[str] = ()
    judge: Sequence[str] = ()
    customer: str | None = None
    base_url: str | None = None
    repeat: int = 1
    concurrency: int = 1
    timeout: float = 120
    retries: int = 3
    budget: float | None = None
    max_error_rate: float | None = None
    shard: tuple[int, int] | None = None
    gate: Literal["strict", "paired"] = "strict"
    prune: bool = False
    json: Path | None = None
    markdown: Path | None = None
    base: Path | None = None
    demo: bool = False
    cassettes: Path = Path("cassettes")
    prices: Sequence[str] = ()
    passthrough: Sequence[str] = ()
    frozen: Sequence[str] = ()
    ignore: Sequence[str] = ()
    redact: Sequence[str] = ()
    decision_models: Sequence[str] = ()
    headers: Sequence[str] = ()
    keys: Sequence[str] = ()
