"""How the playground draws its runs and their spans."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from rich import box
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from pytest_supportbot_evals import Span

from .terminal import literal


def side_by_side(runs: Sequence[Mapping[str, str]]) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, show_header=len(runs) > 1)
    for number in range(1, len(runs) + 1):
        table.add_column(f"Run {number}", overflow="fold")
    for field in runs[0]:
        texts = [run[field] for run in runs]
        name = field if len(set(texts)) == 1 else f"{field} (differs)"
        table.add_row(Text(name, "bold"), *map(marked, texts, reversed(texts)))
    return table


def marked(text: str, other: str) -> Text:
    """Highlights the words of `text` that `other` does not share."""
    words, others = re.split(r"(\s+)", text), re.split(r"(\s+)", other)
    changes = SequenceMatcher(None, words, others, autojunk=False).get_opcodes()
    return Text.assemble(
        *(
            literal("".join(words[start:end]), "" if change == "equal" else "bold underline yellow")
            for change, start, end, _, _ in changes
        )
    )


def span_tree(spans: Sequence[Span], *, assumed_price: bool) -> Tree:
    root = Tree(f"Trace (a parent includes its children{'; price assumed' * assumed_price})")
    nodes: list[Tree] = []
    for span in spans:
        parent = root if span["parent"] is None else nodes[span["parent"]]
        nodes.append(parent.add(Text.assemble(literal(span["name"]), (figures(span), "dim"))))
    return root


def figures(span: Span) -> str:
    parts = [f"{span['seconds']:.2f} s"]
    if span["input_tokens"] is not None:
        parts.append(f"{span['input_tokens']} in, {span['output_tokens']} out")
        parts.append("cost unknown" if span["cost"] is None else f"${span['cost']:.6f}")
    if "error" in span:
        parts.append(f"failed: {span['error']}")
    return "".join(f"  {part}" for part in parts)
