"""The `judge` fixture: one model, or a jury, grades an answer against a rubric."""

from __future__ import annotations

import json
from collections.abc import Coroutine, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ..client.llm import LLM, chat_request, in_thread
from ..client.schemas import response_format
from ..core.errors import EvalError, FatalModelError, JudgeError, ScoreError
from ..core.files import digest
from ..core.plain import plain
from .judge_prompt import VERDICT_SCHEMA, fixed_messages, question
from .score import Score
from .verdicts import Word, read_verdict

if TYPE_CHECKING:
    from ..core.record import Judgement, Vote
    from ..recording.call import Call
    from ..recording.session import RecordingSession

PARAMS = {"temperature": 0, "max_tokens": 2000}  # room for a model that thinks first


class Judge:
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
        """`reason` labels a miss; by default the start of the rubric does."""
        if not isinstance(rubric, str) or not rubric.strip():
            raise ScoreError(
                "judge(output, rubric) needs a rubric: say what passes and what fails."
            )
        fixed = fixed_messages(rubric, examples or ())
        params = {**PARAMS, "response_format": response_format(VERDICT_SCHEMA), **params}
        poll = Poll(self, chat_request([*fixed, question(output, input, context)], params))
        judgement: Judgement = {
            "jury": self.jury,
            "rubric": rubric,
            "prompt_digest": digest(json.dumps(fixed)),
            "output": plain(output),
            "input": plain(input),
            "context": plain(context),
            "verdict": poll.decide(),
            "votes": poll.votes,
        }
        return Verdict(poll, judgement, reason or f"judge: {shortened(rubric)}")

    def acall(self, output: Any, rubric: str, **options: Any) -> Coroutine[Any, Any, Verdict]:
        return Unawaited(in_thread(partial(self, output, rubric, **options)))


class Unawaited(Coroutine[Any, Any, Any]):
    """A bare coroutine is truthy, so `assert judge.acall(...)` would always pass."""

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
        raise ScoreError("Write `assert await judge.acall(...)`.", reason="judge not awaited")


class Poll:
    """Jurors are asked in a fixed order, so that a replay asks the same ones."""

    def __init__(self, judge: Judge, request: dict[str, Any]) -> None:
        self.jury, self.session, self.request = judge.jury, judge.session, request
        self.votes: list[Vote] = []
        self.failed: list[tuple[Call, EvalError]] = []

    def decide(self) -> Word:
        majority = len(self.jury) // 2 + 1
        while True:
            cast = [vote["verdict"] for vote in self.votes]
            leader: Word = "pass" if cast.count("pass") >= cast.count("fail") else "fail"
            if cast.count(leader) >= majority:
                self.excuse_failures()
                return leader
            if cast.count(leader) + len(self.jury) - len(cast) < majority:
                raise self.no_verdict()
            self.ask_next()

    def hear_everyone(self) -> None:
        while len(self.votes) < len(self.jury):
            self.ask_next()
        self.excuse_failures()

    def ask_next(self) -> None:
        model = self.jury[len(self.votes)]
        call = LLM(model, self.session, "judge").ask(self.request)
        verdict: Word | None = None
        try:
            verdict, reason = read_verdict(call.answer())
        except FatalModelError:
            raise
        except EvalError as problem:
            self.failed.append((call, problem))
            call.ask_again = call.reply is not None
            reason = str(problem) if call.reply else problem.reason
        cost = call.reply.cost if call.reply else None
        self.votes.append({"model": model, "verdict": verdict, "reason": reason, "cost": cost})

    def excuse_failures(self) -> None:
        for call, _ in self.failed:
            call.excused = True

    def no_verdict(self) -> JudgeError:
        lines = [f"{vote['model']}: {vote['verdict']}" for vote in self.votes if vote["verdict"]]
        lines += [f"{call.model}: {problem}" for call, problem in self.failed]
        reason = "jury has no majority"
        if len(self.jury) == 1:
            problem = self.failed[0][1]
            reason = (
                problem.reason if isinstance(problem, JudgeError) else f"judge: {problem.reason}"
            )
        if self.session.mode == "replay" and self.failed:
            lines.append(f"To ask again, run:\n  {self.session.command('record')}")
        error = JudgeError("The judge gave no verdict.\n" + "\n".join(lines), reason=reason)
        self.session.faults.append(error)
        return error


class Verdict(Score):
    def __init__(self, poll: Poll, judgement: Judgement, reason: str) -> None:
        passed = judgement["verdict"] == "pass"
        deciding = [vote for vote in poll.votes if vote["verdict"] == judgement["verdict"]]
        super().__init__(
            passed,
            None if passed else reason,
            "\n".join(f"{vote['model']}: {vote['reason']}" for vote in deciding),
            output=judgement["output"],
            evidence={"judgement": judgement},
        )
        self.poll = poll


def shortened(rubric: str) -> str:
    words = " ".join(rubric.split())
    return words if len(words) <= 60 else words[:60].rsplit(" ", 1)[0] + "…"
