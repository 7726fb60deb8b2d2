"""What happens beside the program at its own time: a thread's turn, a signal, an interrupt.

An alarm is a timer of the loop while that runs. But it also goes off while the program is blocked,
in time.sleep or on a thread's lock, when no timer of the loop would.
"""

import asyncio
import sys
import time
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._values import known

_pending: Any = []

# MicroPython counts whole milliseconds, and CPython seconds.
if sys.implementation.name == "micropython":
    _board_time: Any = time
    _board_asyncio: Any = asyncio

    def _now() -> Any:
        return _board_time.ticks_ms()

    def _really_sleep(duration: Any) -> None:
        _board_time.sleep_ms(duration)

    async def hardware(alarm: Any) -> None:
        # A variable that held the delay would keep a search from ever meeting a state again.
        if alarm.deadline is None:
            await _board_asyncio.sleep_ms(cancelsim.between(alarm.soonest, None))
        elif alarm.deadline > _now():
            await _board_asyncio.sleep_ms(alarm.deadline - _now())
        alarm.timer = None
        alarm.ring()

    def _set_timer(alarm: Any) -> None:
        alarm.timer = cancelsim.spawn(hardware(alarm))

else:

    def _now() -> Any:
        return time.monotonic()

    def _really_sleep(duration: Any) -> None:
        time.sleep(duration)

    def _set_timer(alarm: Any) -> None:
        loop = asyncio._get_running_loop()
        if loop is None or loop is alarm.loop:
            return
        if alarm.timer is not None:
            alarm.timer.cancel()
        alarm.loop = loop
        if alarm.deadline is None:
            alarm.timer = loop.call_later(cancelsim.between(alarm.soonest, None), alarm.ring)
        else:
            alarm.timer = loop.call_at(alarm.deadline, alarm.ring)

    def _set_timers() -> None:
        for alarm in _pending:
            _set_timer(alarm)

    cancelsim.hook("run", _set_timers)


class Alarm:
    """It rings after `delay`. If that is None or unknown, at any time from `soonest` on."""

    timer: Any = None
    loop: Any = None

    def __init__(self, callback: Any, delay: Any = None, soonest: Any = 0) -> None:
        self.callback = callback
        self.soonest = soonest
        self.deadline = None if cancelsim.is_unknown(delay) or delay is None else _now() + delay
        _pending.append(self)
        cancelsim.hook("sleep", _sleep_hook[0])
        _set_timer(self)

    def cancel(self) -> None:
        if self in _pending:
            _pending.remove(self)
            if self.timer is not None:
                self.timer.cancel()
            self.timer = self.deadline = None

    def ring(self) -> None:
        self.cancel()
        self.callback()


def _next_alarm() -> Any:
    """A thread that is ready, else the earliest deadline, else an event from outside."""
    timed = None
    for alarm in _pending:
        if alarm.deadline is None:
            if not alarm.soonest:
                return alarm
        elif timed is None or alarm.deadline < timed.deadline:
            timed = alarm
    return timed or (_pending[0] if _pending else None)


def ring_next() -> bool:
    """Blocks until the next alarm has rung. False if there is none."""
    alarm = _next_alarm()
    if alarm is None:
        return False
    if alarm.deadline is not None and alarm.deadline > _now():
        _sleep_unhooked(alarm.deadline - _now())
    alarm.ring()
    return True


def _sleep_unhooked(duration: Any) -> None:
    cancelsim.hook("sleep", None)
    try:
        _really_sleep(duration)
    finally:
        cancelsim.hook("sleep", _sleep_hook[0])


def sleep_through_alarms(duration: Any, in_milliseconds: bool) -> None:
    if sys.implementation.name == "micropython" and not in_milliseconds:
        duration = int(duration * 1000)
    if not _pending or cancelsim.is_unknown(duration) or duration < 0:
        _sleep_unhooked(duration)
        return
    over: Any = []
    alarm = Alarm(lambda: over.append(True), duration)
    try:
        while not over:
            ring_next()
    finally:
        alarm.cancel()


_sleep_hook: Any = [sleep_through_alarms]


class Source:
    """Handlers that the outside world may call: never in a plain run, up to `budget` times in all
    in a search. While there is one, a loop that idles is not stuck."""

    _has_begun = False

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._handlers: Any = []  # each with its key

    def remove(self, key: Any) -> bool:
        for entry in self._handlers:
            if known(entry[0] == key, False):
                self._handlers.remove(entry)
                cancelsim.listen(-1)
                return True
        return False

    def set(self, key: Any, handler: Any) -> None:
        self.remove(key)
        self._handlers.append((key, handler))
        cancelsim.listen(1)
        if not self._has_begun:
            self._has_begun = True
            self._expect()

    def _expect(self) -> None:
        if self._budget and cancelsim.choose(2):
            self._budget -= 1
            Alarm(self._call, soonest=1 if sys.implementation.name == "micropython" else 1e-6)

    def _call(self) -> None:
        count = len(self._handlers)
        if count:
            self._expect()
            self._handlers[cancelsim.choose(count) if count > 1 else 0][1]()
