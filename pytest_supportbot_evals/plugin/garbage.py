"""Fewer garbage collections while our own code loads and evals run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_collections(objects: int = 50_000) -> Iterator[None]:
    """Modules and items live until the run ends, so frequent collections would scan in vain."""
    before = gc.get_threshold()
    gc.set_threshold(objects, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def loading() -> Iterator[None]:
    """What is made here is there to stay, so it joins the oldest generation unscanned."""
    with rare_collections(1_000_000):
        yield
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
