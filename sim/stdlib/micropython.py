"""Functions that the interpreter calls as soon as it can: here, before any task's next turn."""
# runtimes: ON_MICROPYTHON

from typing import Any

from ._alarms import Alarm
from ._interrupts import call_handler

_scheduled: Any = []


def _call_scheduled() -> None:
    # A function that keeps scheduling itself is polling, which takes time.
    for _ in range(100):
        if not _scheduled:
            return
        call_handler(*_scheduled[0])
        _scheduled.pop(0)
    if _scheduled:
        Alarm(_call_scheduled, 1)


def schedule(func: Any, arg: Any) -> None:
    if not _scheduled:
        Alarm(_call_scheduled, 0)
    _scheduled.append((func, arg))
