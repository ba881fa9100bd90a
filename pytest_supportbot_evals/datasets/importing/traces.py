"""From the steps of one trace to its drafts: one, unless the trace holds several turns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from ..messages import Call, structured
from .content import conversation, documents, read_content, texts_in
from .draft import Draft
from .steps import ASIDE, MODEL, RETRIEVAL, TOOL, Step

SHORTEST_QUESTION = 10  # of a text that is taken for the question because a prompt quotes it


class Node:
    """What is kept of a step, and its place in the trace."""

    def __init__(self, step: Step, position: int) -> None:
        self.id, self.parent, self.kind, self.name = step.id, step.parent, step.kind, step.name
        self.start = step.start or 0.0
        self.end = step.end or self.start
        self.order = self.start, position
        self.children: list[Node] = []
        self.tool = Call(step.name or "", step.input, step.call_id) if self.kind == TOOL else None
        self.documents = documents(step.output) if self.kind == RETRIEVAL else []
        self.content = read_content(
            [] if self.tool else conversation(step.input),
            None if self.tool or self.documents else step.output,
        )
        self.speaks = self.kind in (None, MODEL)
        # An application's own arguments and result, where no key says which part is the text.
        self.arguments = _structure(step.input) if not self.kind and not self.asks else None
        self.result = _structure(step.output) if self.speaks and not self.content.replied else None

    @property
    def asks(self) -> bool:
        return self.speaks and self.content.question is not None


def drafts(nodes: list[Node]) -> Iterator[Draft]:
    nodes = sorted(nodes, key=lambda node: node.order)
    starts = [-math.inf, *_later_turns(_tree(nodes)), math.inf]
    for start, end in pairwise(starts):
        turn = [node for node in nodes if start <= node.start < end and node.end <= end]
        if draft := _draft(_tree(turn)):
            yield draft


def _structure(value: Any) -> Any:
    value = structured(value)
    return value if isinstance(value, dict | list) and value else None


def _tree(nodes: list[Node]) -> list[Node]:
    """The roots. A step whose parent was not exported is one."""
    by_id = {node.id: node for node in nodes if node.id}
    roots: list[Node] = []
    for node in nodes:
        node.children = []
    for node in nodes:
        parent = by_id.get(node.parent or "", node)
        (roots if parent is node else parent.children).append(node)
    return roots


def _walk(nodes: Iterable[Node], *, into_tools: bool) -> Iterator[Node]:
    for node in nodes:
        if node.kind != ASIDE:
            yield node
            if into_tools or node.speaks:
                yield from _walk(node.children, into_tools=into_tools)


def _outermost_questions(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.asks:
            yield node
        elif node.speaks and not node.arguments:
            yield from _outermost_questions(node.children)


def _later_turns(roots: list[Node]) -> Iterator[float]:
    """A new question opens a turn if the same function takes it, or if it continues the chat."""
    questions = _outermost_questions(roots)
    if (opener := next(questions, None)) is None:
        return
    tools = [node.start for node in _walk(roots, into_tools=False) if node.tool]
    for node in questions:
        asked = opener.content.question
        if node.content.question == asked or node.start < opener.end or node.start == opener.start:
            continue
        called_again = node.kind is None and node.name == opener.name
        # Some agents hand a tool's result to the model as a message from the user.
        observation = any(opener.end <= start <= node.start for start in tools)
        continued = any(turn.text.strip() == asked for turn in node.content.history)
        if called_again or (continued and not (observation and opener.content.answer)):
            opener = node
            yield node.start


def _draft(roots: list[Node]) -> Draft | None:
    outer = list(_walk(roots, into_tools=False))
    every = list(_walk(roots, into_tools=True))
    context = list(_retrieved(roots))
    if (question := _question(outer, context)) is None:
        return None
    answering = _answering(roots) or next((node for node in outer if node.result), None)
    answer = (answering.content.answer or answering.result) if answering else None
    history = next((node.content.history for node in outer if node.asks), [])
    return Draft(question, answer, _calls(roots, every), context, history)


def _retrieved(nodes: list[Node]) -> Iterator[str]:
    """A retriever that wraps others returns the documents that were kept."""
    for node in nodes:
        if node.kind != ASIDE:
            yield from node.documents or _retrieved(node.children)


def _question(outer: list[Node], context: list[str]) -> Any:
    """The outermost question. A prompt may wrap it, and then an earlier step has it bare."""
    asking = next((node for node in outer if node.asks), None)
    earlier = outer[: outer.index(asking)] if asking else outer
    arguments = next((node.arguments for node in earlier if node.arguments), None)
    queries = [node.content.question for node in earlier if node.content.question]
    if asking is None:
        return next(iter(queries), arguments)
    prompt = str(asking.content.question)
    quoted = [text for text in texts_in(arguments) if len(text) >= SHORTEST_QUESTION]
    if any(text.strip()[:80] in prompt for text in context):
        quoted += queries
    bare = (text.strip() for text in quoted if text.strip() in prompt and text not in context)
    return max(bare, key=len, default=prompt)


def _answering(nodes: list[Node]) -> Node | None:
    """The outermost step that answered, or else the last model call, which did not."""
    for node in sorted(nodes, key=lambda node: (node.end, node.order), reverse=True):
        if not node.speaks:
            continue
        if node.content.answer:
            return node
        if inner := _answering(node.children):
            return inner
        if node.kind == MODEL:
            return node
    return None


def _calls(roots: list[Node], every: list[Node]) -> list[Call]:
    """Every call once, whether a model's reply, a tool's own step or a transcript shows it."""
    calls = list(_requested(roots))
    waiting = [call for _, call in calls]
    for node in every:
        if tool := node.tool:
            same = (c for c in waiting if (c.id and c.id == tool.id) or c.name in tool.name)
            if request := next(same, None):
                waiting.remove(request)
            else:
                calls.append((node.order, tool))
    found = [call for _, call in sorted(calls, key=lambda pair: pair[0])]
    transcripts = (node.content.earlier_calls + node.content.calls for node in every)
    return max([found, *transcripts], key=len)


def _requested(nodes: list[Node], outer: Iterable[Call] = ()) -> Iterator[tuple[Any, Call]]:
    """A framework and the SDK inside it may each trace the same model call."""
    for node in nodes:
        own = node.content.calls if node.kind == MODEL else []
        if not outer:
            yield from ((node.order, call) for call in own)
        if node.kind != ASIDE:
            yield from _requested(node.children, () if node.tool else outer or own)
