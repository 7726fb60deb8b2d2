"""async-timeout 5: a deadline that cancels the task inside it."""
# runtimes: ON_CPYTHON

import asyncio
import sys
from typing import Any

from cancelsim import cancel_in_scope, here, leave_scope  # type: ignore[import-not-found]

from .._deadlines import call_at, deadline_after, has_passed
from .._values import is_none


class _Expired:
    """From 3.11 `expired` is both this library's property and asyncio's method."""

    def __init__(self, answer: bool) -> None:
        self._answer = answer

    def __call__(self) -> bool:
        return self._answer

    def __bool__(self) -> bool:
        return self._answer

    def __repr__(self) -> str:
        return repr(self._answer)


class Timeout:
    def __init__(self, deadline: Any, loop: Any) -> None:
        self.deadline = deadline
        self._loop = loop
        self._task: Any = None
        self._timer: Any = None
        self._fired = self._left = False

    @property
    def expired(self) -> Any:
        return _Expired(self._fired) if sys.version_info >= (3, 11) else self._fired

    def when(self) -> Any:
        return self.deadline

    def reschedule(self, when: Any) -> None:
        too_soon = sys.version_info >= (3, 11) and self._task is None
        if too_soon or self._fired or self._left:
            raise RuntimeError("the timeout is not running")
        self.deadline = when
        if self._task is not None:
            self._arm()

    def update(self, deadline: Any) -> None:
        self.reschedule(deadline)

    def shift(self, delay: Any) -> None:
        if is_none(self.deadline):
            raise RuntimeError("cannot shift timeout if deadline is not scheduled")
        self.reschedule(self.deadline + delay)

    def reject(self) -> None:
        deadline = self.deadline
        self.reschedule(None)
        if sys.version_info < (3, 11):
            self.deadline = deadline

    def _disarm(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _arm(self) -> None:
        self._disarm()
        if has_passed(self._loop, self.deadline):
            self._timer = self._loop.call_soon(self._fire)
        elif not is_none(self.deadline):
            self._timer = call_at(self._loop, self.deadline, self._fire)

    def _fire(self) -> None:
        self._fired = True
        cancel_in_scope(self._task, None, self, self._task, self._site, True, False)

    async def __aenter__(self) -> "Timeout":
        return self._enter()

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self._exit(kind, error, traceback)

    def _enter(self) -> "Timeout":
        if self._task is not None:
            raise RuntimeError("Timeout has already been entered")
        self._task = asyncio.current_task()
        self._site = here()
        if sys.version_info >= (3, 11):
            self._earlier_cancels = self._task.cancelling()
        self._arm()
        return self

    def _exit(self, kind: Any, error: Any, traceback: Any) -> None:
        self._disarm()
        self._left = True
        if not self._fired:
            return
        leave_scope(self)
        if sys.version_info >= (3, 11) and self._task.uncancel() > self._earlier_cancels:
            return
        if kind is asyncio.CancelledError or (
            sys.version_info >= (3, 13) and isinstance(error, asyncio.CancelledError)
        ):
            raise asyncio.TimeoutError
        if sys.version_info < (3, 11):
            self._fired = False


class _AnyTimeout(Timeout):
    def __enter__(self) -> Timeout:
        return self._enter()

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self._exit(kind, error, traceback)


def _timeout_of_any_version(delay: Any = None, *, timeout: Any = None, loop: Any = None) -> Timeout:
    """A scan takes the code to work, with the keywords of version 3 or the `with` of version 4."""
    loop = asyncio.get_running_loop()
    return _AnyTimeout(deadline_after(loop, delay if timeout is None else timeout), loop)


def timeout(delay: Any) -> Timeout:
    loop = asyncio.get_running_loop()
    return Timeout(deadline_after(loop, delay), loop)


def timeout_at(deadline: Any) -> Timeout:
    return Timeout(deadline, asyncio.get_running_loop())
