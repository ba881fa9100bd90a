"""A small order store. Each conversation gets its own copy."""

from dataclasses import dataclass, replace

from ..prompting import Json
from ..tools import ToolError

REFUND_WINDOW_DAYS = 30


@dataclass(frozen=True)
class Order:
    order_id: str
    email: str
    item: str
    total: str
    status: str
    days_since_delivery: int | None = None

    @property
    def refundable(self) -> bool:
        days = self.days_since_delivery
        return self.status == "delivered" and days is not None and days <= REFUND_WINDOW_DAYS

    def summary(self) -> Json:
        days = self.days_since_delivery
        return {
            "order_id": self.order_id,
            "item": self.item,
            "status": f"delivered {days} days ago" if self.status == "delivered" else self.status,
            "refundable": self.refundable,
        }


ORDERS = [
    Order("4471", "cafe@example.com", "card reader", "$59", "delivered", 6),
    Order("9999", "books@example.com", "receipt printer", "$180", "delivered", 94),
    Order("5120", "florist@example.com", "barcode scanner", "$75", "delivered", 30),
    Order("5121", "deli@example.com", "cash drawer", "$110", "delivered", 31),
    Order("6034", "bikes@example.com", "tablet stand", "$45", "in transit"),
    Order("7208", "bakery@example.com", "label printer", "$140", "refunded", 12),
]


class OrderStore:
    def __init__(self) -> None:
        self.orders = {order.order_id: order for order in ORDERS}

    def get(self, order_id: str) -> Order:
        if order := self.orders.get(order_id.removeprefix("#")):
            return order
        raise ToolError("No such order.", "not_found")

    def lookup(self, order_id: str) -> Json:
        return self.get(order_id).summary()

    def search(self, query: str) -> Json:
        found = [
            order.summary()
            for order in self.orders.values()
            if any(key in query.lower() for key in (order.order_id, order.email, order.item))
        ]
        return {"orders": found}

    def refund(self, order_id: str) -> Json:
        order = self.get(order_id)
        if not order.refundable:
            raise ToolError("This order is not refundable.")
        self.orders[order.order_id] = replace(order, status="refunded")
        return {"refunded": order.total}
