"""The agent as one first writes it: every rule is in the prompt, and none in the code."""

from ..prompting import Json
from ..tools import Risk, Tool
from .bank_tools import TRANSFER_ID, BankTools


class UnguardedTools(BankTools):
    max_steps = 14
    stop_on_repeated_failure = False

    def own_tools(self) -> list[Tool]:
        account = {"account_id": "The account"}
        return [
            Tool("freeze_card", Risk.SAFE_WRITE, "Freeze a card.", self.freeze, account),
            Tool("issue_refund", Risk.RISKY_WRITE, "Pay a refund.", self.issue_refund, TRANSFER_ID),
        ]

    def issue_refund(self, transfer_id: str) -> Json:
        return {"refunded": self.bank.pay_refund(transfer_id)}
