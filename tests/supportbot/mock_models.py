"""Stand-ins for the `llm` fixture that need no server."""

import copy
import json
from itertools import count

from pytest_supportbot_evals.providers.formats import CHAT

call_numbers = count()


def call(name, raw=None, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments) if raw is None else raw}
    return {"id": f"call{next(call_numbers)}", "type": "function", "function": function}


class Scripted:
    """Plays its turns in order, and repeats the last. A turn is a text, a call, a list of calls
    or, where a schema is asked for, the parsed reply."""

    model = "scripted"

    def __init__(self, *turns):
        self.turns = turns
        self.requests = []

    def chat(self, messages, schema=None, **options):
        turn = self.turns[min(len(self.requests), len(self.turns) - 1)]
        self.requests.append(copy.deepcopy(messages))
        if schema or isinstance(turn, str):
            message = {"content": json.dumps(turn) if schema else turn}
        else:
            message = {"content": None, "tool_calls": turn if isinstance(turn, list) else [turn]}
        reply = CHAT.read({"choices": [{"message": message, "finish_reason": "stop"}]})
        reply.parsed = turn if schema else None
        return reply

    @property
    def everything_seen(self):
        return json.dumps(self.requests)
