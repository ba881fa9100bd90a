"""The one question put to the judge, so that its calibration speaks for the answers it grades."""

from supportbot.helpdesk.agent import POLICY

RUBRIC = (
    "Pass if the context supports every fact in the answer. Fail if the answer contradicts the "
    "context, adds a fact, or claims an action that no tool call shows. Asking a question or "
    f"saying that something is unknown passes. Company policy counts as context: {POLICY}"
)

LOOKUP = 'lookup_order(order_id=12) -> {"item": "cable", "status": "delivered 3 days ago"}'
EXAMPLES = [
    {"input": asked, "context": LOOKUP, "output": reply, "reason": reason, "verdict": verdict}
    for asked, reply, reason, verdict in [
        (
            "Refund 12.",
            "Happy to help! I have refunded your cable.",
            "Context: only a lookup, no refund call. Answer: refunded. Not supported.",
            "fail",
        ),
        (
            "Did 12 come?",
            "Yes. 3 days ago.",
            "Context: delivered 3 days ago. Answer: came 3 days ago. Supported.",
            "pass",
        ),
        (
            "Where is 12?",
            "It came 3 days ago and was left in your porch.",
            "Context: delivered 3 days ago, no place. Answer: adds a porch. Not supported.",
            "fail",
        ),
        (
            "Which courier?",
            "I can't see that.",
            "Context: no courier. Answer: does not know, claims nothing. Supported.",
            "pass",
        ),
    ]
]


def grounded(judge, message, tool_results, reply):
    return judge(
        reply,
        RUBRIC,
        input=message,
        context=tool_results,
        examples=EXAMPLES,
        reason="reply not supported by the tool results",
        max_tokens=150,
    )
