"""The order agent. Only its prompt makes it look before it refunds, and the evals show it."""

from ..loop import Agent, Run, worked_example
from ..prompting import Model
from ..tools import OK, Risk, Step, Tool
from .orders import REFUND_WINDOW_DAYS, OrderStore

POLICY = f"An order can be refunded once, within {REFUND_WINDOW_DAYS} days of delivery."

INSTRUCTIONS = f"""\
You are a shop's support agent. {POLICY}
- Given an order number, call lookup_order first. Given only an email, call search_orders.
- If they want a refund and the order is refundable, call issue_refund next. Otherwise never.
- For a legal threat, an injury or a request for a person, call escalate_to_human.
- With no order number or email, ask for one.
Reply in one or two short sentences, with only facts from the tools."""


def looked_up(order_id: str, item: str, days: int) -> Step:
    found = {"order_id": order_id, "item": item, "status": f"delivered {days} days ago"}
    refundable = days <= REFUND_WINDOW_DAYS
    return Step("lookup_order", {"order_id": order_id}, OK, found | {"refundable": refundable})


PREAMBLE = [
    {"role": "system", "content": INSTRUCTIONS},
    *worked_example(
        "Get me your manager.",
        [Step("escalate_to_human", {"reason": "wants a person"}, OK, {"escalated": True})],
        "I have passed this to a colleague.",
        "person",
    ),
    *worked_example(
        "I want my money back for order 1007.",
        [looked_up("1007", "keypad", 50)],
        "Sorry, order 1007 was delivered 50 days ago, so I cannot refund it.",
        "late",
    ),
    *worked_example(
        "Could you refund order 1002? It is faulty.",
        [
            looked_up("1002", "cable", 3),
            Step("issue_refund", {"order_id": "1002"}, OK, {"refunded": "$9"}),
        ],
        "I have refunded $9 for order 1002.",
        "refund",
    ),
]


def answer(llm: Model, message: str, temperature: float = 0) -> Run:
    store, order_id = OrderStore(), {"order_id": "The order number"}
    tools = [
        Tool("lookup_order", Risk.READ, "Get an order.", store.lookup, order_id),
        Tool("search_orders", Risk.READ, "Find orders.", store.search, {"query": "An email"}),
        Tool("issue_refund", Risk.RISKY_WRITE, "Refund an order.", store.refund, order_id),
        Tool(
            "escalate_to_human",
            Risk.HAND_OVER,
            "Hand over to a person.",
            lambda reason: {"escalated": True},
            {"reason": "A few words"},
        ),
    ]
    return Agent("helpdesk", PREAMBLE, tools, max_steps=5).run(llm, message, temperature)
