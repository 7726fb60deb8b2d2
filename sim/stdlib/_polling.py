"""The place that input takes in an iteration of CPython's loop."""

from typing import Any


def when_polled(loop: Any, callback: Any, *args: Any) -> Any:
    """It comes after the callbacks that are ready as the next iteration begins, and before timers.

    A timer that is long overdue does just that, and a search tries the orders of two such.
    """
    return loop.call_later(-86400, callback, *args)
