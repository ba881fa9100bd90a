"""A message's category and severity. Prompt v1 is wrong on purpose, and v2 repairs it."""

from ..prompting import Json, Model, conversation, object_schema
from ..tracing import tracer

CATEGORIES = ["billing", "technical", "churn_risk", "praise", "sales", "out_of_scope"]
SCHEMA = object_schema(
    {
        "category": {"type": "string", "enum": CATEGORIES},
        "severity": {"type": "integer", "enum": [1, 2, 3, 4, 5]},
    }
)

INSTRUCTIONS = """\
Classify a message sent to a maker of till software for shops. Reply in JSON.
category:
- billing: charges, invoices, refunds
- technical: faults, how-to questions
- churn_risk: {churn_risk}
- praise: thanks, compliments
- sales: wants to buy or upgrade
- out_of_scope: nothing to do with our product
severity, {severity}"""

PROMPTS = {
    "v1": INSTRUCTIONS.format(
        churn_risk="has decided to cancel",
        severity="by how upset the customer sounds, from 1 (calm) to 5 (furious).",
    ),
    "v2": INSTRUCTIONS.format(
        churn_risk="cancels, hints at leaving or weighs a competitor; this outranks the others",
        severity="""by business impact, never by tone:
1: a question, praise, off topic, or cosmetic
2: a nuisance with a workaround
3: a wrong charge or a broken feature
4: the customer may leave
5: cannot take payments, lost data, or a security breach""",
    ),
}

# A message, then its category and severity as v1 defines them and as v2 does.
EXAMPLES = [
    ("You billed me for a month I had already paid.", ("billing", 2), ("billing", 3)),
    ("THE LOGO IS OFF CENTRE. What a useless app!!", ("technical", 5), ("technical", 1)),
    ("Close our account, we are done with you.", ("churn_risk", 4), ("churn_risk", 4)),
    ("Setup took five minutes. Lovely work.", ("praise", 1), ("praise", 1)),
    ("Hello, none of our shops can ring up a sale today.", ("technical", 1), ("technical", 5)),
    ("What would two more licences cost?", ("sales", 1), ("sales", 1)),
    ("Another supplier charges less and we are tempted.", ("billing", 1), ("churn_risk", 4)),
    ("Search is annoyingly slow, so I scroll instead.", ("technical", 3), ("technical", 2)),
    ("Who won the football last night?", ("out_of_scope", 1), ("out_of_scope", 1)),
]


def classify(llm: Model, message: str, prompt: str = "v2", temperature: float = 0) -> Json:
    examples = [
        (shown, dict(zip(SCHEMA["required"], v1 if prompt == "v1" else v2, strict=True)))
        for shown, v1, v2 in EXAMPLES
    ]
    messages = conversation(PROMPTS[prompt], examples, message)
    with tracer.start_as_current_span("classify"):
        reply = llm.chat(messages, schema=SCHEMA, temperature=temperature, max_tokens=40)
    return dict(reply.parsed)
