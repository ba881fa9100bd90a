"""A worker thread that takes a job from a `queue.Queue` works for the row that put it there."""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from collections.abc import Callable
from queue import Full, LifoQueue, Queue
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from ...scope import OWN_THREADS, Scope, inherited
from ..patching import Patches


class Jobs:
    def __init__(self) -> None:
        self.senders: defaultdict[int, deque[Scope | None]] = defaultdict(deque)  # by a job's id
        self.takers: WeakSet[threading.Thread] = WeakSet()

    def sender_of(self, job: Any) -> Scope | None:
        sender = self.senders[id(job)].popleft()
        if not self.senders[id(job)]:
            del self.senders[id(job)]
        return sender


jobs_in: WeakKeyDictionary[Queue[Any], Jobs] = WeakKeyDictionary()
lock = threading.RLock()


def install(_: Any, patches: Patches) -> None:
    patches.wrap(Queue, "put", put)
    patches.wrap(Queue, "get", get)


def put(original: Callable[..., None], queue: Any, item: Any, *args: Any, **kwargs: Any) -> None:
    scope = inherited.get()
    with lock:
        jobs = jobs_in.setdefault(queue, Jobs()) if scope else jobs_in.get(queue)
        # What a thread hands back, or what waits in a stack, is a pooled resource and no job.
        if not jobs or isinstance(queue, LifoQueue) or threading.current_thread() in jobs.takers:
            jobs = None
        else:
            jobs.senders[id(item)].append(scope)
    try:
        original(queue, item, *args, **kwargs)
    except Full:
        if jobs:
            with lock:
                jobs.sender_of(item)
        raise


def get(original: Callable[..., Any], queue: Any, *args: Any, **kwargs: Any) -> Any:
    item = original(queue, *args, **kwargs)
    thread = threading.current_thread()
    runs_rows = thread is threading.main_thread() or thread.name.startswith(OWN_THREADS)
    with lock:
        if jobs := jobs_in.setdefault(queue, Jobs()) if inherited.get() else jobs_in.get(queue):
            jobs.takers.add(thread)
            if id(item) in jobs.senders:
                sender = jobs.sender_of(item)
                if not runs_rows:
                    inherited.set(sender)
    return item
