"""Threads that take turns. One runs until it blocks, and goes on at any time after it is woken."""

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._alarms import Alarm, _sleep_hook, ring_next, sleep_through_alarms
from ._values import known


class Strand:
    """One thread's place in its work. `place` is None for the main thread, and once it is over."""

    caller: Any = None  # of anyio's worker: the loop and the cancel scope
    thread: Any = None  # its threading.Thread, once anybody has asked
    turn: Any = None
    daemon = False

    def __init__(self, function: Any) -> None:
        self.place = function
        self.joiners: Any = []
        self.locks: Any = []

    def start(self) -> None:
        _sleep_hook[0] = _sleep
        cancelsim.hook("exit", _join_all)
        alive.append(self)
        self.wake()

    def wake(self) -> None:
        if self.place is not None and self.turn is None:
            self.turn = Alarm(self.run)

    def run(self) -> None:
        if self.turn is not None:
            self.turn.cancel()
            self.turn = None
        _running.append(self)
        try:
            self.place = cancelsim.run_thread(self.place)
        finally:
            _running.pop()
        if self.place is None:
            alive.remove(self)
            wake_all(self.joiners)


MAIN = Strand(None)
alive: Any = []
_running = [MAIN]


def current_strand() -> Strand:
    return _running[-1]


def wake_all(line: Any) -> None:
    for strand in line:
        strand.wake()


def wait_until(is_ready: Any, line: Any, timeout: Any = None, what: str = "a thread") -> bool:
    """Blocks this thread. Whoever may make it ready wakes the line. False if time ran out."""
    if is_ready():
        return True
    strand = current_strand()
    timeout = known(timeout, 0.001)
    expired: Any = []

    def expire() -> None:
        expired.append(True)
        if strand is not MAIN:
            strand.run()

    alarm = None if timeout is None else Alarm(expire, timeout)
    line.append(strand)
    try:
        while not expired and not is_ready():
            if strand is not MAIN:
                cancelsim.park()
            elif not ring_next():
                cancelsim.halt("deadlock", "the main thread waits for ever for " + what)
    finally:
        line.remove(strand)
        if alarm is not None:
            alarm.cancel()
    return is_ready()


def _sleep(duration: Any, in_milliseconds: bool) -> bool:
    """True has the machine park the thread."""
    if current_strand() is MAIN:
        sleep_through_alarms(duration, in_milliseconds)
        return False
    # A thread that polls must not keep the clock from moving.
    delay = 0.001 if known(duration, 1) == 0 else duration
    current_strand().turn = Alarm(current_strand().run, delay)
    return True


def _join_all() -> None:
    wait_until(
        lambda: all([strand.daemon for strand in alive]), [], None, "a thread to end, at exit"
    )
