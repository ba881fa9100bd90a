"""Lists and dicts as Python prints them, which is how pandas and some tracers write them."""

from __future__ import annotations

import ast
import re
import warnings
from typing import Any

STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
STRING_AND_NEXT = re.compile(rf"""{STRING}(\s*['"])?""")
LONGEST = 1_000_000  # a syntax tree takes hundreds of bytes for each character


def read_literal(text: str) -> Any:
    """Raises ValueError unless the text is made of the values that JSON has."""
    # NumPy prints ['a' 'b'], which Python would read as ['ab'].
    if len(text) > LONGEST or any(STRING_AND_NEXT.findall(text)):
        raise ValueError(text)
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as \d
            return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(text) from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [_value(item) for item in items]
        case ast.Dict(keys, items):
            return {str(_value(key)): _value(item) for key, item in zip(keys, items, strict=True)}
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name("nan"):
            return None
        case ast.Call(ast.Attribute(ast.Name("np")), [scalar], []):  # np.float64(0.5)
            return _value(scalar)
    raise SyntaxError
