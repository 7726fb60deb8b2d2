"""The yardstick for `explore`: explore_service.json in Python, replayed for each cancel placing.

A placing is a boundary between two callbacks and an unfinished task. There are too many pairs of
them to replay, so their number and time are estimated from random pairs (Knuth's estimator).
"""

import asyncio
import random
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop
from typing import Any

from lean_loop import LeanLoop

Placing = tuple[int, int]  # after how many callbacks, and the task's place in order of creation


class Service:
    def __init__(self) -> None:
        self.open = 0
        self.timeouts = 0
        self.tasks: list[asyncio.Task[None]] = []

    async def worker(self, index: int) -> None:
        for turn in range(5):
            await asyncio.sleep(1 + index % 3)
            self.open += 1
            try:
                async with asyncio.timeout(4):
                    await asyncio.sleep(1 + (index + turn) % 5)
            except TimeoutError:
                self.timeouts += 1
            finally:
                try:
                    await asyncio.sleep(1)
                finally:
                    self.open -= 1

    async def main(self) -> None:
        workers = [asyncio.create_task(self.worker(index)) for index in range(19)]
        self.tasks += workers
        try:
            await asyncio.gather(*workers, return_exceptions=True)
        finally:
            for task in workers:
                task.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            if self.open:
                raise AssertionError


def replay(between_callbacks: Callable[[int, Service], object]) -> tuple[Service, float]:
    """One run on the lean loop. Returns the service and the clock as they ended."""
    service, loop = Service(), LeanLoop()
    running: Any = loop
    asyncio._set_running_loop(running)
    main: Coroutine[Any, Any, None] = service.main()
    service.tasks.append(task := loop.create_task(main))
    count, timers = 0, loop.timers
    while not task.done():
        ready, loop.ready = loop.ready, []
        if not ready:
            loop.now = timers[0][0]
        while timers and timers[0][0] <= loop.now:
            if (timer := heappop(timers))[2]:
                ready.append((timer[2], timer[3]))
        for callback, args in ready:
            callback(*args)
            count += 1
            between_callbacks(count, service)
    asyncio._set_running_loop(None)
    with suppress(asyncio.CancelledError):
        task.result()
    return service, loop.now


def canceller(placings: list[Placing]) -> Callable[[int, Service], None]:
    boundaries = {boundary for boundary, _ in placings}

    def cancel(count: int, service: Service) -> None:
        if count in boundaries:
            for boundary, target in placings:
                if boundary == count:
                    service.tasks[target].cancel()

    return cancel


def placings_after(earlier: list[Placing], target_count: int) -> list[Placing]:
    found: list[Placing] = []
    cancel = canceller(earlier)

    def note(count: int, service: Service) -> None:
        cancel(count, service)
        if not earlier or count >= earlier[-1][0]:
            targets = enumerate(service.tasks[:target_count])
            found.extend((count, place) for place, task in targets if not task.done())

    replay(note)
    return found


@dataclass(frozen=True)
class Estimate:
    placings: float
    seconds: float


def estimate(target_count: int, samples: int, clock: Callable[[], float]) -> Estimate:
    """For two cancels among the first `target_count` tasks. Finding the placings is not timed."""
    dice = random.Random(1)
    firsts = placings_after([], target_count)
    placings = seconds = 0.0
    for first in dice.choices(firsts, k=samples):
        if later := placings_after([first], target_count):
            cancel = canceller([first, dice.choice(later)])
            start = clock()
            replay(cancel)
            seconds += (clock() - start) * len(later)
            placings += len(later)
    return Estimate(placings * len(firsts) / samples, seconds * len(firsts) / samples)
