"""The `judge` fixture: one model, or a jury, grades an answer."""

from __future__ import annotations

import json
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ..client.llm import in_thread
from ..client.schemas import response_format
from ..core.errors import ScoreError
from ..core.files import digest
from ..core.plain import plain
from . import faithfulness, judge_prompt, preference
from .judge_prompt import question
from .jury import Ask, Opinion, Poll
from .score import Score
from .verdicts import read_verdict

if TYPE_CHECKING:
    from ..core.record import Judgement
    from ..recording.session import RecordingSession

PARAMS = {"temperature": 0, "max_tokens": 2000}  # room for a model that thinks first


class Judge:
    """In each method `reason` labels a miss, and other keyword arguments go to the model."""

    def __init__(self, jury: Sequence[str], session: RecordingSession) -> None:
        self.jury = list(jury)
        self.session = session
        session.jury.update(jury)

    def __repr__(self) -> str:
        return f"Judge({self.jury})"

    def __call__(
        self,
        output: Any,
        rubric: str,
        *,
        input: Any = None,
        context: Any = None,
        examples: Sequence[Mapping[str, Any]] | None = None,
        reason: str | None = None,
        **params: Any,
    ) -> Verdict:
        """Passes if the answer meets the rubric."""
        require_rubric(rubric, "judge(output, rubric)")
        fixed = judge_prompt.fixed_messages(rubric, examples or ())

        def interview(ask: Ask) -> Opinion:
            verdict, why = read_verdict(ask([*fixed, question(output, input, context)]))
            return Opinion("pass" if verdict == "pass" else "fail", why)

        poll = self.poll(interview, judge_prompt.SCHEMA, params)
        shown = Shown(rubric, fixed, output, input, context)
        return Verdict(poll, shown, reason or f"judge: {shortened(rubric)}")

    def faithful(
        self,
        answer: Any,
        *,
        context: Any,
        input: Any = None,
        reason: str | None = None,
        **params: Any,
    ) -> Score:
        """Passes if the context, one passage or a list, supports every claim in the answer."""
        if is_blank(answer):
            return no_answer(answer)
        context = plain(list(context) if isinstance(context, Iterator) else context)
        fixed, sentences = faithfulness.fixed_messages(), faithfulness.sentences_of(answer)
        messages = [*fixed, faithfulness.numbered_question(sentences, input, context)]

        def interview(ask: Ask) -> Opinion:
            return faithfulness.read_grades(ask(messages), sentences)

        poll = self.poll(interview, faithfulness.schema(sentences), params)
        shown = Shown(faithfulness.RUBRIC, fixed, answer, input, context)
        verdict = Verdict(poll, shown, reason or "unsupported claim")
        verdict.evidence["claims"] = max(verdict.findings, key=faithfulness.count_claims)
        if not faithfulness.count_claims(verdict.evidence["claims"]):
            verdict.tags.append("no-claims")
        return verdict

    def prefers(
        self,
        answer: Any,
        reference: Any,
        rubric: str,
        *,
        input: Any = None,
        reason: str | None = None,
        **params: Any,
    ) -> Score:
        """Misses only if the reference is the better answer in both orders."""
        require_rubric(rubric, "judge.prefers(answer, reference, rubric)")
        if is_blank(reference):
            raise ScoreError("judge.prefers has no reference to compare with. Give this row one.")
        if is_blank(answer):
            return no_answer(answer)
        interview = partial(
            preference.compare, rubric=rubric, input=input, answer=answer, reference=reference
        )
        poll = self.poll(interview, preference.SCHEMA, params)
        fixed = preference.fixed_messages(rubric)
        shown = Shown(rubric, fixed, answer, input, {"reference": reference})
        verdict = Verdict(poll, shown, reason or "judge prefers the reference")
        verdict.expected = reference
        verdict.evidence["preference"] = preference.weakest(verdict.findings)
        if verdict.evidence["preference"]["outcome"] == "flip":
            verdict.tags.append("position-flip")
        return verdict

    def acall(self, output: Any, rubric: str, **options: Any) -> Coroutine[Any, Any, Verdict]:
        return Unawaited(in_thread(partial(self, output, rubric, **options)))

    def afaithful(self, answer: Any, **options: Any) -> Coroutine[Any, Any, Score]:
        return Unawaited(in_thread(partial(self.faithful, answer, **options)))

    def aprefers(
        self, answer: Any, reference: Any, rubric: str, **options: Any
    ) -> Coroutine[Any, Any, Score]:
        return Unawaited(in_thread(partial(self.prefers, answer, reference, rubric, **options)))

    def poll(
        self, interview: Callable[[Ask], Opinion], schema: Any, params: dict[str, Any]
    ) -> Poll:
        params = {**PARAMS, "response_format": response_format(schema), **params}
        return Poll(self.jury, self.session, params, interview)


class Shown(NamedTuple):
    """What the judge was shown. A calibration holds for one `fixed` part of the prompt."""

    rubric: str
    fixed: list[dict[str, str]]
    output: Any
    input: Any
    context: Any


class Verdict(Score):
    def __init__(self, poll: Poll, shown: Shown, reason: str) -> None:
        word = poll.decide()
        judgement: Judgement = {
            "jury": list(poll.jury),
            "rubric": shown.rubric,
            "prompt_digest": digest(json.dumps(shown.fixed)),
            "output": plain(shown.output),
            "input": plain(shown.input),
            "context": plain(shown.context),
            "verdict": word,
            "votes": poll.votes,
        }
        deciding = [vote for vote in poll.votes if vote["verdict"] == word]
        super().__init__(
            word == "pass",
            None if word == "pass" else reason,
            "\n".join(f"{vote['model']}: {vote['reason']}" for vote in deciding),
            output=judgement["output"],
            evidence={"judgement": judgement},
        )
        self.poll = poll
        self.findings = [each.findings for each in poll.opinions if each.verdict == word]


class Unawaited(Coroutine[Any, Any, Any]):
    """A bare coroutine is truthy, so an `assert` with no `await` would always pass."""

    def __init__(self, inner: Coroutine[Any, Any, Any]) -> None:
        self.inner = inner

    def __await__(self) -> Any:
        return self.inner.__await__()

    def send(self, value: Any) -> Any:
        return self.inner.send(value)

    def throw(self, *exception: Any) -> Any:
        return self.inner.throw(*exception)

    def close(self) -> None:
        self.inner.close()

    def __bool__(self) -> bool:
        self.close()
        raise ScoreError(
            "The judge's verdict was never awaited. Write `assert await judge.acall(...)`, and "
            "likewise for afaithful and aprefers.",
            reason="judge not awaited",
        )


def require_rubric(rubric: Any, usage: str) -> None:
    if not isinstance(rubric, str) or not rubric.strip():
        raise ScoreError(f"{usage} needs a rubric: a sentence that says what a good answer does.")


def is_blank(text: Any) -> bool:
    return text is None or (isinstance(text, str) and not text.strip())


def no_answer(answer: Any) -> Score:
    """Silence claims nothing and may tie, but it must not pass."""
    return Score(False, "empty answer", "There is no text for the judge to grade.", output=answer)


def shortened(rubric: str) -> str:
    words = " ".join(rubric.split())
    return words if len(words) <= 60 else words[:60].rsplit(" ", 1)[0] + "…"
