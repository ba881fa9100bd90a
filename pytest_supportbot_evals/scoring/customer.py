"""The `customer` fixture: a model plays a customer, and talks with the bot under test."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ..client.fences import fenced
from ..client.llm import LLM, chat_request, in_thread
from ..client.schemas import response_format
from ..core.errors import EvalError, FatalModelError, ModelError, ScoreError
from ..core.plain import as_text
from ..providers.reply import Reply
from .excerpts import shown
from .replies import final_text, object_schema, split_json
from .score import current_sheet, turn
from .verdicts import as_word

if TYPE_CHECKING:
    from ..recording.session import RecordingSession

INSTRUCTIONS = """\
You play a customer who is writing to a company's support agent. Write only the customer's next \
message, in one or two short sentences, and never the agent's part.

- Start by saying what you want, with none of your facts.
- Your facts are private. Give a fact only when the agent asks for it, and give it exactly.
- Never invent a fact. If you are asked for one that you lack, say that you do not know.
- If the agent misunderstands you, say again what you want.
- Set "done" to true only when the agent has met your goal or has clearly refused. While you are \
answering a question, asking one or agreeing to something, it is false.

Reply with JSON: {"message": "what you write", "done": true or false}"""
GREETING = "Hello, how can I help?"  # most providers want the first message to be a user's
NO_REPLY = "(The agent did not reply.)"
SCHEMA = object_schema(message={"type": "string"}, done={"type": "boolean"})
PARAMS = {"temperature": 0.7, "max_tokens": 2000}  # sampled, so that repeats differ


@dataclass
class Conversation:
    """In `messages` the customer is the "user", and the bot is the "assistant"."""

    messages: list[dict[str, str]]
    ended: Literal["done", "max_turns"]

    def __bool__(self) -> bool:
        raise ScoreError(
            "A conversation is neither a pass nor a miss. Assert something about its `messages`, "
            "its `ended`, or what your bot did."
        )


class Customer:
    def __init__(self, model: str, session: RecordingSession) -> None:
        self.llm = LLM(model, session, "customer")

    def __repr__(self) -> str:
        return f"Customer({self.llm.model!r})"

    def __call__(self, bot: Callable[[str], Any], goal: str, **options: Any) -> Conversation:
        """`bot` takes a message and returns its reply. The options are those of `Dialogue`."""
        dialogue = Dialogue(self.llm, goal, **options)
        while message := dialogue.next_message():
            dialogue.hear(bot(message))
        return dialogue.finish()

    async def acall(self, bot: Callable[[str], Any], goal: str, **options: Any) -> Conversation:
        """`bot` may be async or not."""
        dialogue = Dialogue(self.llm, goal, **options)
        while message := await in_thread(dialogue.next_message):
            reply = bot(message)
            dialogue.hear(await reply if inspect.isawaitable(reply) else reply)
        return dialogue.finish()


class Dialogue:
    """One conversation while it runs. The model sees these arguments and the bot's words only."""

    def __init__(
        self,
        llm: LLM,
        goal: str,
        *,
        facts: Any = None,
        persona: str | None = None,
        opening: str | None = None,
        max_turns: int = 8,
        **params: Any,
    ) -> None:
        if not isinstance(goal, str) or not goal.strip():
            raise ScoreError("customer(bot, goal) needs a goal: say what the customer wants.")
        if not isinstance(max_turns, int) or max_turns < 1:
            raise ScoreError(f"max_turns must be a whole number from 1 up, not {max_turns!r}.")
        self.llm, self.max_turns = llm, max_turns
        self.opening = "" if opening is None else as_text(opening).strip()
        self.params = {**PARAMS, "response_format": response_format(SCHEMA), **params}
        brief = {"persona": persona, "goal": goal, "facts": facts}
        brief = {tag: value for tag, value in brief.items() if value is not None and value != ""}
        self.prompt = [
            {"role": "system", "content": f"{INSTRUCTIONS}\n\n{fenced(brief)}"},
            {"role": "user", "content": GREETING},
        ]
        self.messages: list[dict[str, str]] = []
        self.done = False

    def next_message(self) -> str:
        """What the customer says now, even as it leaves. Empty when the conversation is over."""
        if self.done or len(self.messages) == 2 * self.max_turns:
            return ""
        if self.opening and not self.messages:
            message = self.opening
        else:
            message, self.done = self.ask_model()
        if message:
            self.messages.append({"role": "user", "content": message})
            said = json.dumps({"message": message, "done": False}, ensure_ascii=False)
            self.prompt.append({"role": "assistant", "content": said})
        return message

    def hear(self, reply: Any) -> None:
        text = reply_text(reply)
        turn(self.messages[-1]["content"], text)
        self.messages.append({"role": "assistant", "content": text})
        self.prompt.append({"role": "user", "content": text if text.strip() else NO_REPLY})

    def finish(self) -> Conversation:
        if sheet := current_sheet():
            sheet.turn = 0  # later scores are about the whole conversation, whose length varies
        return Conversation(self.messages, "done" if self.done else "max_turns")

    def ask_model(self) -> tuple[str, bool]:
        """The customer's failure is no fault of the bot, so it is an error even if it is caught."""
        call = self.llm.ask(chat_request(self.prompt, self.params))
        try:
            return read_message(call.answer(), may_be_silent=bool(self.messages))
        except FatalModelError:
            raise
        except EvalError as problem:
            call.ask_again = call.reply is not None
            session = self.llm.session
            text = f"The simulated customer ({self.llm.model}) failed. {problem}"
            if session.mode == "replay":
                text += f"\nTo ask again, run:\n  {session.command('record')}"
            reason = problem.reason if call.reply else f"customer: {problem.reason}"
            session.faults.append(error := ModelError(text, reason=reason))
            raise error from None


def read_message(reply: Reply, *, may_be_silent: bool) -> tuple[str, bool]:
    text = final_text(reply, "customer", EvalError)
    objects, _ = split_json(text)
    if len(objects) == 1:
        match objects[0].all("message"), [as_word(each) for each in objects[0].all("done")]:
            case [str(message)], ([] | ["false"] | ["true"]) as done if message.strip():
                return message.strip(), done == ["true"]
            case (([] | [None] | [str()]), ["true"]) if may_be_silent:
                return "", True
    raise EvalError(
        f'Its reply is not one {{"message": "...", "done": false}}: {shown(text)}',
        reason="customer gave no message",
    )


def reply_text(reply: Any) -> str:
    text = "" if reply is None else getattr(reply, "text", reply)
    if isinstance(text, str):
        return str(text)
    if inspect.iscoroutine(reply):
        reply.close()
        raise ScoreError("The bot is async. Write `await customer.acall(bot, ...)`.")
    raise ScoreError(
        f"The bot returned a {type(reply).__name__}, which the customer cannot read. "
        "Wrap it in a function that returns the text of its reply."
    )
