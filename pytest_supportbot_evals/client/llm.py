"""`LLM`: what the `llm` fixture and the judge call models with."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from ..core.errors import EvalError
from ..core.plain import plain
from ..core.usage import Spend, add_tokens
from ..providers.fields import Json
from ..providers.formats import CHAT, DECISIONS
from ..providers.reply import Reply, Tokens
from ..recording.call import KIND_OF_ROLE
from ..recording.scope import current

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ..core.record import Role
    from ..providers.wire_format import WireFormat
    from ..recording.call import Call
    from ..recording.session import RecordingSession
    from .decisions import Decision, Question

T = TypeVar("T")
Messages = str | Sequence[Any]
Examples = Sequence[tuple[Any, Mapping[str, Any]]]

DECISION_MODELS = ("typesafe/*", "jev-*")
NOT_UNDER_TEST = ("temperature", "max_tokens", "response_format")  # for a judge or a customer


class LLM:
    """Calls one model through the cassette of the row that is running."""

    def __init__(
        self, model: str, session: RecordingSession | None = None, role: Role = "application"
    ) -> None:
        self.model, self.role = model, role
        self._session = session

    def __repr__(self) -> str:
        return f"LLM({self.model!r})"

    @property
    def session(self) -> RecordingSession:
        if self._session:
            return self._session
        if scope := current():
            return scope.session
        raise EvalError("LLM calls belong in a golden test, or in a `with use_cassette()` block.")

    def chat(
        self,
        messages: Messages,
        *,
        tools: Sequence[Json] | None = None,
        schema: Any = None,
        **params: Any,
    ) -> Reply:
        """A reply that breaks `schema` raises `SchemaMismatch`, which makes the row a miss."""
        if schema is not None:
            from .schemas import parse, response_format

            params["response_format"] = response_format(schema)
        if tools:
            params["tools"] = tools
        reply = self.ask(chat_request(messages, params)).answer()
        if schema is not None and not reply.tool_calls:
            reply.parsed = parse(reply, schema)
        return reply

    def decide(
        self, state: Any, questions: Mapping[str, Question], *, examples: Examples = ()
    ) -> Decision:
        """Answer typed questions. A chat model is shown `examples`: (state, answers) pairs."""
        from .decisions import Decision, options_of, read_answer
        from .logprobs import PARAMS, ChatQuestion

        state, answers, calls = plain(state), {}, []
        patterns = (*DECISION_MODELS, *self.session.settings.decision_models)
        if any(fnmatchcase(self.model, pattern) for pattern in patterns):
            order = {name: options_of(name, question) for name, question in questions.items()}
            request = {"state": state, "questions": plain(questions)}
            call = self.ask(request, DECISIONS, matched_too={"option_order": order})
            body = call.answer().body
            answers = {name: read_answer(name, asked, body) for name, asked in questions.items()}
            call.ask_again = not all(answer.answered for answer in answers.values())
            calls.append(call.answer())
        else:
            for name, question in questions.items():
                asked = ChatQuestion(name, question)
                shown = [(plain(seen), given[name]) for seen, given in examples if name in given]
                request = chat_request(asked.messages(state, shown), PARAMS)
                call = self.ask(request, optional=tuple(PARAMS))
                answers[name] = asked.read(call.answer())
                call.ask_again = not answers[name].answered
                calls.append(call.answer())
        usage = Tokens(
            add_tokens([reply.usage.input_tokens for reply in calls]),
            add_tokens([reply.usage.output_tokens for reply in calls]),
        )
        return Decision(answers, usage, Spend.of_calls([r.cost for r in calls]).whole_cost)

    async def achat(self, messages: Messages, **options: Any) -> Reply:
        return await in_thread(partial(self.chat, messages, **options))

    async def adecide(
        self, state: Any, questions: Mapping[str, Question], *, examples: Examples = ()
    ) -> Decision:
        return await in_thread(partial(self.decide, state, questions, examples=examples))

    def ask(
        self,
        request: Json,
        api: WireFormat = CHAT,
        *,
        matched_too: Json | None = None,
        optional: tuple[str, ...] = (),
    ) -> Call:
        """One call, replayed or live. A failure is noted on the call, and `answer()` raises it.

        The parameters in `optional` are ours, and may change if the model refuses them.
        """
        matched = {"model": self.model, **request, **(matched_too or {})}
        session, kind = self.session, KIND_OF_ROLE[self.role]
        if session.outages and self.role == "application":
            from ..recording.outages import failed_call
            from .routes import route_for

            url = route_for(self.model, session.settings.base_url).url(api)
            if failed := failed_call(session, kind, matched, self.model, url):
                return failed
        call = session.begin(kind, matched, model=self.model)
        if call.live:
            from .transport import send

            send(call, api, request, optional if self.role == "application" else NOT_UNDER_TEST)
        else:
            call.replay(api.read)
        return call


def chat_request(messages: Messages, params: Mapping[str, Any]) -> Json:
    if params.get("stream") or "model" in params:
        raise EvalError(
            "llm.chat takes neither `stream` nor `model`. Stream with your own SDK, which is "
            "recorded too, and choose the model with --eval-model or LLM(model)."
        )
    turns = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    return dict(plain({"messages": turns, **params}))


@cache
def call_threads() -> Executor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1024, "eval-call")  # asyncio's own would cap the concurrency


async def in_thread(function: Callable[[], T]) -> T:
    """The async twins share the one blocking implementation."""
    import asyncio

    return await asyncio.wrap_future(call_threads().submit(copy_context().run, function))
