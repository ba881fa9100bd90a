"""Putting one question to a jury. A single judge is a jury of one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..client.llm import LLM, chat_request
from ..core.errors import EvalError, FatalModelError, JudgeError, ModelError
from ..core.usage import Spend

if TYPE_CHECKING:
    from ..core.record import Vote
    from ..providers.reply import Reply
    from ..recording.call import Call
    from ..recording.session import RecordingSession

Word = Literal["pass", "fail"]
Ask = Callable[[list[dict[str, str]]], "Reply"]  # sends messages to one juror


class Opinion(NamedTuple):
    verdict: Word
    reason: str
    findings: Any = None  # what the verdict was derived from


class Poll:
    """Jurors are asked in a fixed order, so that a replay asks the same ones.

    `interview` gets one juror's opinion. It reads each reply before it asks for the next.
    """

    def __init__(
        self,
        jury: Sequence[str],
        session: RecordingSession,
        params: dict[str, Any],
        interview: Callable[[Ask], Opinion],
    ) -> None:
        self.jury, self.session, self.params, self.interview = jury, session, params, interview
        self.votes: list[Vote] = []
        self.opinions: list[Opinion] = []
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
        juror = LLM(self.jury[len(self.votes)], self.session, "judge")
        calls: list[Call] = []

        def ask(messages: list[dict[str, str]]) -> Reply:
            calls.append(juror.ask(chat_request(messages, self.params)))
            return calls[-1].answer()

        verdict: Word | None = None
        try:
            self.opinions.append(self.interview(ask))
            verdict, reason, _ = self.opinions[-1]
        except FatalModelError:
            raise
        except (ModelError, JudgeError) as problem:
            self.failed.append((calls[-1], problem))
            calls[-1].ask_again = calls[-1].reply is not None
            reason = str(problem) if calls[-1].reply else problem.reason
        costs = [call.reply.cost for call in calls if call.reply]
        cost = Spend.of_calls(costs).whole_cost if costs else None
        self.votes.append(
            {"model": juror.model, "verdict": verdict, "reason": reason, "cost": cost}
        )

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
