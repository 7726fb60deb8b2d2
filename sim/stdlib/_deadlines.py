"""A deadline on the loop's clock, as async_timeout and anyio have one."""

from typing import Any

from cancelsim import choose, is_unknown, is_varying  # type: ignore[import-not-found]

from ._values import INFINITY, is_none, known


def _is_open(time: Any) -> bool:
    return is_unknown(time) and not is_varying(time)


def deadline_after(loop: Any, delay: Any) -> Any:
    """None if there is none."""
    if _is_open(delay):
        return delay
    return None if is_none(delay) or known(delay, 0) == INFINITY else loop.time() + delay


def has_passed(loop: Any, deadline: Any) -> bool:
    """The margin is below the clock's nanosecond, and keeps rounding from undoing a tie."""
    return not _is_open(deadline) and deadline is not None and loop.time() + 4e-10 >= deadline


def call_at(loop: Any, deadline: Any, callback: Any) -> Any:
    """An unknown deadline is an hour off in a plain run, and in a search any time from now."""
    if _is_open(deadline):
        return loop.call_later(deadline if choose(2) else 3600, callback)
    return loop.call_at(deadline, callback)
