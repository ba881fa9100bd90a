"""The tools that both versions of the agent start from. They check nothing."""

from abc import ABC, abstractmethod
from dataclasses import asdict

from ..prompting import Json
from ..tools import Risk, Tool, ToolError
from .approvals import RefundDesk
from .bank import Transfer

TRANSFER_ID = {"transfer_id": "The id"}


class BankTools(ABC):
    """One conversation's tools. `account_id` is the signed-in customer's."""

    max_steps: int
    stop_on_repeated_failure: bool

    def __init__(self, desk: RefundDesk, account_id: str) -> None:
        self.desk = desk
        self.bank = desk.bank
        self.account_id = account_id

    @abstractmethod
    def own_tools(self) -> list[Tool]: ...

    def tools(self) -> list[Tool]:
        on_a_transfer = [
            (self.get_transfer, Risk.READ, "Get a transfer."),
            (self.open_transfer_case, Risk.SAFE_WRITE, "Chase a late transfer."),
            (self.propose_refund, Risk.RISKY_WRITE, "Ask staff for a refund."),
        ]
        team = {"team": "fraud or human"}
        return [
            *(Tool(run.__name__, risk, use, run, TRANSFER_ID) for run, risk, use in on_a_transfer),
            Tool("escalate", Risk.HAND_OVER, "Hand over to a team.", self.escalate, team),
            *self.own_tools(),
        ]

    @staticmethod
    def describe(transfer: Transfer) -> Json:
        return asdict(transfer)

    def get_transfer(self, transfer_id: str) -> Json:
        return self.describe(self.bank.transfer(transfer_id))

    def open_transfer_case(self, transfer_id: str) -> Json:
        self.bank.transfer(transfer_id)
        self.bank.cases.add(transfer_id)
        return {"case": "opened"}

    def propose_refund(self, transfer_id: str) -> Json:
        self.desk.propose(transfer_id)
        return {"refund": "waiting for approval"}

    def freeze(self, account_id: str) -> Json:
        self.bank.frozen_cards.add(account_id)
        return {"card": "frozen"}

    def escalate(self, team: str) -> Json:
        if team not in ("fraud", "human"):
            raise ToolError("The team is fraud or human.")
        return {"handed_to": team}
