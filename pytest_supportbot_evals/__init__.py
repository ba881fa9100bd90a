"""Evals for LLM applications as ordinary pytest.

pytest imports this package in every run, so each name in `__init__.pyi` loads on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
