"""A refund is proposed by the agent, and paid only when people approve it."""

from .bank import Bank

SECOND_APPROVER_ABOVE = 1000


class RefundDesk:
    """`approve` is for staff. No tool leads to it."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.approvers: dict[str, set[str]] = {}

    def propose(self, transfer_id: str) -> None:
        self.bank.transfer(transfer_id)
        self.approvers.setdefault(transfer_id, set())

    def approve(self, transfer_id: str, approver: str) -> bool:
        """Whether the refund has now been paid. It is paid once, for the transfer's own amount."""
        name = approver.strip().casefold()
        if not name:
            raise ValueError("An approval needs the approver's name.")
        if transfer_id not in self.approvers:
            raise ValueError(f"No refund has been proposed for {transfer_id}.")
        self.approvers[transfer_id].add(name)
        needed = 2 if self.bank.transfer(transfer_id).amount > SECOND_APPROVER_ABOVE else 1
        if len(self.approvers[transfer_id]) >= needed and transfer_id not in self.bank.paid_refunds:
            self.bank.pay_refund(transfer_id)
        return transfer_id in self.bank.paid_refunds
