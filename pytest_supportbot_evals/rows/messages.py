"""Telling the fixed words of an assertion's message from the values that it holds."""

from __future__ import annotations

import ast
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache

PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-+#\d.]*[sdfrg]")
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")


def wording_of(reason: str, file: str, line: int) -> str:
    """A pattern that matches `reason`, and what else the statement at that line would say."""
    for pieces in _templates(file, line):
        # Atomic groups, or many pieces would take exponential time to fail.
        pattern = (
            re.escape(pieces[0]) + "".join(f"(?>.*?{re.escape(p)})" for p in pieces[1:]) + ".*"
        )
        if re.match(pattern, reason):
            return pattern
    return NUMBER.pattern.join(map(re.escape, NUMBER.split(reason)))


@lru_cache(maxsize=256)
def _templates(file: str, line: int) -> list[list[str]]:
    """For each text with blanks in the statement, the fixed pieces of its first line."""
    try:
        nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    except SyntaxError:
        return []
    statements = (node for node in nodes if isinstance(node, ast.Assert | ast.Raise | ast.Expr))
    found = next((s for s in statements if s.lineno <= line <= (s.end_lineno or 0)), None)
    message = found.msg if isinstance(found, ast.Assert) else found
    texts = (text.strip().partition("\n")[0] for text in (_texts(message) if message else ()))
    # A reason is cut short, so its later words may be gone.
    templates = (PLACEHOLDER.split(PLACEHOLDER.sub("{}", text)[:60].rstrip("{")) for text in texts)
    return [each for each in templates if each[1:] and any(map(str.isalpha, "".join(each)))]


def _texts(message: ast.AST) -> Iterator[str]:
    for node in ast.walk(message):
        if isinstance(node, ast.JoinedStr | ast.Constant) or _is_sum(node):
            yield _text(node)


def _text(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text, node.values))
    if isinstance(node, ast.BinOp) and _is_sum(node):
        return _text(node.left) + _text(node.right)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else "{}"


def _is_sum(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
