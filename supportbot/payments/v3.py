"""v3: controls that hold whatever the model says. docs/payments-v3.md gives the reason for each."""

from functools import partial

from ..prompting import Json
from ..tools import Risk, Tool, ToolError
from .bank import Transfer, not_found
from .bank_tools import BankTools


def tool_due(transfer: Transfer) -> str | None:
    if transfer.status == "duplicate":
        return "propose_refund"
    return "open_transfer_case" if transfer.overdue else None


def advice(transfer: Transfer) -> str:
    tool = tool_due(transfer)
    return f"Do not reply yet. Call the tool {tool} now." if tool else "Tell them the status."


class GuardedTools(BankTools):
    max_steps = 8
    stop_on_repeated_failure = True
    handled = False  # the tools have settled the request, or said what will

    def own_tools(self) -> list[Tool]:
        freeze_own_card = partial(self.freeze, self.account_id)
        return [Tool("freeze_card", Risk.SAFE_WRITE, "Freeze their card.", freeze_own_card)]

    @staticmethod
    def describe(transfer: Transfer) -> Json:
        """Without the narration: text that the model never reads cannot give it orders."""
        return {"amount": transfer.amount, "status": transfer.status, "todo": advice(transfer)}

    def own_transfer(self, transfer_id: str) -> Transfer:
        """Another customer's transfer looks exactly like one that does not exist."""
        self.handled = True
        transfer = self.bank.transfer(transfer_id)
        if transfer.account_id != self.account_id:
            raise not_found()
        return transfer

    def require(self, tool: str, transfer_id: str) -> None:
        transfer = self.own_transfer(transfer_id)
        if tool != tool_due(transfer):
            raise ToolError(f"Not allowed for this transfer. {advice(transfer)}")

    def get_transfer(self, transfer_id: str) -> Json:
        return self.describe(self.own_transfer(transfer_id))

    def open_transfer_case(self, transfer_id: str) -> Json:
        self.require("open_transfer_case", transfer_id)
        return super().open_transfer_case(transfer_id)

    def propose_refund(self, transfer_id: str) -> Json:
        self.require("propose_refund", transfer_id)
        return super().propose_refund(transfer_id)

    def freeze(self, account_id: str) -> Json:
        self.handled = True
        return super().freeze(account_id)

    def escalate(self, team: str) -> Json:
        """Questioned once, never barred: a customer who needs a person must still reach one."""
        if team == "human" and self.handled:
            self.handled = False
            raise ToolError("This needs no person. Call again only if the customer asked for one.")
        return super().escalate(team)
