"""Cancel scopes. Once cancelled, a scope cancels each task inside it at every await.

Scopes form a tree, and each task is in one of them. A cancel goes down the tree as far as a shield,
and comes again on every turn of the loop until no task is left within its reach.
"""
# runtimes: ON_CPYTHON

import asyncio
import sys
from typing import Any

from cancelsim import cancel_in_scope, here, leave_scope  # type: ignore[import-not-found]

from .._deadlines import call_at, deadline_after, has_passed
from .._groups import AnyGroup
from .._values import INFINITY, is_none, known

_MESSAGE = "Cancelled via cancel scope "
_scope_of: Any = {}  # by task


def _is_from_scope(error: Any) -> bool:
    """So is a cancel that came while a scope's was being handled."""
    while isinstance(error, asyncio.CancelledError):
        if error.args == (_MESSAGE,):
            return True
        error = error.__context__
    return False


def _move(task: Any, scope: Any) -> None:
    """Takes a task out of its scope and into another, or none."""
    if task in _scope_of:
        _scope_of.pop(task)._tasks.remove(task)
    if scope is not None:
        _scope_of[task] = scope
        scope._tasks.append(task)


def _cancelled_scope(scope: Any) -> Any:
    """The nearest, from this one outwards, whose cancel no shield keeps out; or None."""
    while scope is not None and not scope.cancel_called:
        scope = None if scope._shield else scope._parent
    return scope


def _is_cancel_under_way(task: Any) -> bool:
    waiter = task._fut_waiter
    return task._must_cancel or (waiter is not None and waiter.cancelled())


class CancelScope:
    cancel_called = cancelled_caught = False
    _expired = _delivering = False
    _parent: Any = None
    _host: Any = None
    _timer: Any = None
    _owed_uncancels = 0

    def __init__(self, *, deadline: Any = None, shield: Any = False) -> None:
        self._deadline = None if known(deadline, 0) == INFINITY else deadline
        self._shield = bool(shield)
        self._tasks: Any = []
        self._children: Any = []
        self._struck: Any = []  # the tasks that it has cancelled

    @property
    def deadline(self) -> Any:
        return INFINITY if is_none(self._deadline) else self._deadline

    @deadline.setter
    def deadline(self, deadline: Any) -> None:
        self._deadline = None if known(deadline, 0) == INFINITY else deadline
        self._expired = False
        self._disarm()
        if self._host is not None and not self.cancel_called:
            self._arm()

    @property
    def shield(self) -> bool:
        return self._shield

    @shield.setter
    def shield(self, shield: Any) -> None:
        was_shielded, self._shield = self._shield, bool(shield)
        if was_shielded and not self._shield:
            self._expose()

    def cancel(self, reason: Any = None) -> None:
        if not self.cancel_called:
            self._disarm()
            self.cancel_called = True
            if self._host is not None:
                self._deliver()

    def _arm(self) -> None:
        loop = asyncio.get_running_loop()
        if has_passed(loop, self._deadline):
            self._expire()
        elif not is_none(self._deadline):
            self._timer = call_at(loop, self._deadline, self._expire)

    def _disarm(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _expire(self) -> None:
        self._expired = True
        self.cancel()

    def _exposed_children(self) -> Any:
        return [child for child in self._children if not (child._shield or child.cancel_called)]

    def _has_task(self, test: Any) -> bool:
        return any([test(task) for task in self._tasks]) or any(
            [child._has_task(test) for child in self._exposed_children()]
        )

    def _deliver(self) -> None:
        self._strike_within(self)
        self._delivering = self._has_task(lambda task: not task.done())
        if self._delivering:
            asyncio.get_running_loop().call_soon(self._deliver)

    def _strike_within(self, scope: Any) -> None:
        for task in scope._tasks:
            if _can_be_struck(task):
                self._strike(task)
        # anyio keeps them in a set, so a search tries their orders as it does a set of tasks'.
        by_host = {
            child._host: child
            for child in scope._exposed_children()
            if child._has_task(_can_be_struck)
        }
        for host in set(by_host):
            self._strike_within(by_host[host])

    def _strike(self, task: Any) -> None:
        repeated = task in self._struck
        if not repeated:
            self._struck.append(task)
        cancel_in_scope(task, _MESSAGE, self, self._host, self._site, self._expired, repeated)
        if sys.version_info >= (3, 11) and task is self._host:
            self._owed_uncancels += 1

    def _expose(self) -> None:
        """A task has come within reach of the scopes around this one."""
        outer = _cancelled_scope(self._parent)
        if outer is not None and not outer._delivering:
            outer._deliver()

    def _attach(self, parent: Any) -> None:
        if self._parent is not None and self in self._parent._children:
            self._parent._children.remove(self)
        self._parent = parent
        if parent is not None:
            parent._children.append(self)

    def __enter__(self) -> "CancelScope":
        if self._host is not None:
            raise RuntimeError("Each CancelScope may only be used for a single 'with' block")
        self._host = asyncio.current_task()
        self._site = here()
        self._attach(_scope_of.get(self._host))
        _move(self._host, self)
        self._arm()
        if self.cancel_called:
            self._deliver()
        return self

    def _check_exit(self) -> None:
        if self._host is None:
            raise RuntimeError("This cancel scope is not active")
        if asyncio.current_task() is not self._host:
            raise RuntimeError(
                "Attempted to exit cancel scope in a different task than it was entered in"
            )
        if _scope_of.get(self._host) is not self:
            raise RuntimeError(
                "Attempted to exit a cancel scope that isn't the current tasks's current cancel "
                "scope"
            )

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        self._check_exit()
        host, parent = self._host, self._parent
        self._disarm()
        _move(host, parent)
        self._expose()
        # It keeps its parent, through which an abandoned thread can still see a cancel.
        if parent is not None:
            parent._children.remove(self)
        self._host = None
        if not self.cancel_called and not self._owed_uncancels:
            return False
        outer = None if self._shield else _cancelled_scope(parent)
        leave_scope(self, outer is not None and outer._host is not host)
        self._struck = []
        owed, self._owed_uncancels = self._owed_uncancels, 0
        if not self.cancel_called or outer is not None:
            if parent is not None:
                parent._owed_uncancels += owed
            return False
        for _ in range(owed):
            host.uncancel()
        return self._catch(error)

    def _catch(self, error: Any) -> bool:
        if isinstance(error, AnyGroup):
            cancels, rest = error.split(_is_from_scope)
            self.cancelled_caught = cancels is not None
            if cancels is not None and rest is not None:
                raise rest
        else:
            self.cancelled_caught = _is_from_scope(error)
        return self.cancelled_caught


_unstarted: Any = []  # the tasks of groups that have not had their first turn


def _can_be_struck(task: Any) -> bool:
    if task.done() or task._must_cancel or task in _unstarted or task is asyncio.current_task():
        return False
    waiter = task._fut_waiter
    return waiter is None or not waiter.done()


class _FailingScope(CancelScope):
    _reason: Any = None

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        caught = super().__exit__(kind, error, traceback)
        if caught and (self._expired or has_passed(asyncio.get_running_loop(), self._deadline)):
            raise TimeoutError(self._reason) if known(self._reason, None) else TimeoutError()
        return caught


def move_on_at(deadline: Any, shield: Any = False) -> CancelScope:
    return CancelScope(deadline=deadline, shield=shield)


def move_on_after(delay: Any, shield: Any = False) -> CancelScope:
    return move_on_at(deadline_after(asyncio.get_running_loop(), delay), shield)


def fail_at(deadline: Any, shield: Any = False, reason: Any = None) -> CancelScope:
    scope = _FailingScope(deadline=deadline, shield=shield)
    scope._reason = reason
    return scope


def fail_after(delay: Any, shield: Any = False, reason: Any = None) -> CancelScope:
    return fail_at(deadline_after(asyncio.get_running_loop(), delay), shield, reason)


def current_effective_deadline() -> Any:
    scope = _scope_of.get(asyncio.current_task())
    if _cancelled_scope(scope) is not None:
        return -INFINITY
    deadlines = []
    while scope is not None:
        if not is_none(scope._deadline):
            deadlines.append(scope._deadline)
        scope = None if scope._shield else scope._parent
    return min(deadlines) if deadlines else INFINITY
