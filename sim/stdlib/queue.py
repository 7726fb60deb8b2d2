"""The queues of threads."""
# runtimes: ON_CPYTHON

import heapq
from typing import Any

from ._threads import wake_all
from ._values import known
from .threading import _patience, _wait


class Empty(Exception):
    pass


class Full(Exception):
    pass


class Queue:
    unfinished_tasks = 0

    def __init__(self, maxsize: Any = 0) -> None:
        self.maxsize = known(maxsize, 0)
        self.queue: Any = []
        self._line: Any = []

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def _put(self, item: Any) -> None:
        self.queue.append(item)

    def _get(self) -> Any:
        return self.queue.pop(0)

    def qsize(self) -> int:
        return len(self.queue)

    def empty(self) -> bool:
        return not self.queue

    def full(self) -> bool:
        return 0 < self.maxsize <= len(self.queue)

    def put(self, item: Any, block: Any = True, timeout: Any = None) -> None:
        patience = _patience(block, timeout)
        if not _wait(lambda: not self.full(), self._line, patience, "room in a queue.Queue"):
            raise Full
        self._put(item)
        self._count(1)
        wake_all(self._line)

    def _count(self, change: int) -> None:
        self.unfinished_tasks += change

    def get(self, block: Any = True, timeout: Any = None) -> Any:
        patience = _patience(block, timeout)
        if not _wait(lambda: not self.empty(), self._line, patience, "an item of a queue.Queue"):
            raise Empty
        item = self._get()
        wake_all(self._line)
        return item

    def put_nowait(self, item: Any) -> None:
        self.put(item, False)

    def get_nowait(self) -> Any:
        return self.get(False)

    def task_done(self) -> None:
        if not self.unfinished_tasks:
            raise ValueError("task_done() called too many times")
        self._count(-1)
        wake_all(self._line)

    def join(self) -> None:
        _wait(lambda: not self.unfinished_tasks, self._line, None, "a queue.Queue to be done")


class SimpleQueue(Queue):
    def _count(self, change: int) -> None:
        pass


class LifoQueue(Queue):
    def _get(self) -> Any:
        return self.queue.pop()


class PriorityQueue(Queue):
    def _put(self, item: Any) -> None:
        heapq.heappush(self.queue, item)

    def _get(self) -> Any:
        return heapq.heappop(self.queue)
