"""One budget for all xdist workers: the controller keeps the total, and they ask it."""

from __future__ import annotations

import threading
from typing import Any


def serve_total(channel: Any, spent_by_worker: dict[str, float], worker: str) -> None:
    def answer(spent: float) -> None:
        spent_by_worker[worker] = spent
        channel.send(sum(list(spent_by_worker.values())))

    channel.setcallback(answer)


class TotalFromController:
    def __init__(self, channel: Any) -> None:
        self.channel, self.lock = channel, threading.Lock()

    def __call__(self, spent_here: float) -> float:
        with self.lock:
            self.channel.send(spent_here)
            return float(self.channel.receive())
