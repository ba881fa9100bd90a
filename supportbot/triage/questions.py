"""Three questions about a ticket. A decision model and a chat model answer in the same types."""

from pytest_supportbot_evals import LLM, Decision, choice, noul, score

from ..prompting import Json
from ..tracing import tracer

QUESTIONS = {
    "category": choice(
        "Which team should get this support ticket?",
        {
            "billing": "charges, invoices, refunds",
            "technical": "bugs, outages",
            "account": "signing in, passwords",
            "feature": "suggests something new",
            "other": "anything else",
        },
    ),
    "refund": noul(
        "Is the customer asking for money back now?",
        {"true": "asks for a refund", "false": "does not, declines one, or only imagines one"},
    ),
    "urgency": score(
        "How urgent is this support ticket?",
        [
            "a question or suggestion",
            "one customer has a problem or a wrong charge",
            "many people are blocked, or money is being lost right now",
        ],
    ),
}

EXAMPLES: list[tuple[Json, Json]] = [
    ({"ticket": "你们多收了我的钱。"}, {"category": "billing", "urgency": 1}),
    ({"ticket": "Can you add emoji?"}, {"category": "feature", "urgency": 0}),
    ({"ticket": "It is down for all our teams."}, {"urgency": 2}),
    ({"ticket": "My search shows an error."}, {"urgency": 1}),
]


def triage(llm: LLM, ticket: str) -> Decision:
    with tracer.start_as_current_span("triage"):
        return llm.decide({"ticket": ticket}, QUESTIONS, examples=EXAMPLES)
