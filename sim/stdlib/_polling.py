"""The place that input takes in an iteration of CPython's loop."""

from typing import Any


def when_polled(loop: Any, callback: Any, *args: Any, again: bool = False) -> Any:
    """It comes after the callbacks that are ready as the next iteration begins, and before timers.

    A timer that is long overdue does just that, and a search tries the orders of two such. What
    is still ready after its turn keeps its place in epoll's list, ahead of what is newly ready.
    """
    return loop.call_later(-2 * 86400 if again else -86400, callback, *args)
