"""The yardstick: real asyncio on as little event loop as can run the workloads.

Usage: lean_loop.py REPEATS FILE...
Runs each file REPEATS times, then prints the last run's virtual clock, and the wall and processor
seconds of them all. The loop has no selector, contexts, debug mode, handles for ready callbacks or
checks of its arguments, and does not cancel the tasks that are left when `main` returns.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Coroutine
from functools import partial
from heapq import heappop, heappush
from typing import Any

Callback = Callable[..., object]


class Timer(list[Any]):
    """Deadline, serial number, callback and arguments: a list, so that the heap compares in C."""

    __slots__ = ()

    def cancel(self) -> None:
        self[2] = None


class LeanLoop:
    get_debug = bool
    is_closed = bool

    def __init__(self) -> None:
        self.now = 0.0
        self.serial = 0
        self.ready: list[Any] = []
        self.timers: list[Timer] = []
        loop: Any = self
        self.create_future = partial(asyncio.Future, loop=loop)
        self.create_task = partial(asyncio.Task, loop=loop)

    def time(self) -> float:
        return self.now

    def call_soon(self, callback: Callback, *args: object, context: object = None) -> None:
        self.ready.append((callback, args))

    def call_at(self, when: float, callback: Callback, *args: object) -> Timer:
        self.serial = serial = self.serial + 1
        timer = Timer((when, serial, callback, args))
        heappush(self.timers, timer)
        return timer

    # Not by way of call_at, to spare every sleep a call.
    def call_later(self, delay: float, callback: Callback, *args: object) -> Timer:
        self.serial = serial = self.serial + 1
        timer = Timer((self.now + delay, serial, callback, args))
        heappush(self.timers, timer)
        return timer

    def call_exception_handler(self, context: dict[str, object]) -> None:
        print(context, file=sys.stderr)

    def run(self, main: Coroutine[Any, Any, object]) -> None:
        loop: Any = self
        asyncio._set_running_loop(loop)
        task = self.create_task(main)
        timers = self.timers
        while True:
            while ready := self.ready:
                self.ready = []
                for callback, args in ready:
                    callback(*args)
            if task.done():
                break
            self.now = now = timers[0][0]
            while timers and timers[0][0] == now:
                _, _, callback, args = heappop(timers)
                if callback:
                    callback(*args)
        asyncio._set_running_loop(None)
        task.result()


def run_files(repeats: int, paths: list[str]) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    for path in paths:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec")
        for _ in range(repeats):
            loop = LeanLoop()
            vars(asyncio)["run"] = loop.run
            exec(code, {})
    print(loop.now, time.perf_counter() - wall, time.process_time() - processor)


if __name__ == "__main__":
    run_files(int(sys.argv[1]), sys.argv[2:])
