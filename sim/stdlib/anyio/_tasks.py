"""Task groups, and the handles of their tasks."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

from cancelsim import awaited, is_unknown, unknown  # type: ignore[import-not-found]

from .._groups import group_of
from .._values import known
from ._errors import TaskCancelled, TaskFailed, TaskNotFinished
from ._scopes import CancelScope, _cancelled_scope, _is_from_scope, _move, _scope_of, _unstarted
from .lowlevel import cancel_shielded_checkpoint


class _IgnoredStatus:
    def started(self, value: Any = None) -> None:
        pass


TASK_STATUS_IGNORED = _IgnoredStatus()


class _Status:
    """Until it has started, a task belongs to the scope of whoever waits for that."""

    def __init__(self, group: Any) -> None:
        self._group = group
        self._scope = CancelScope()
        self._future = asyncio.get_running_loop().create_future()

    def started(self, value: Any = None) -> None:
        if self._future.cancelled():
            return
        if self._future.done():
            raise RuntimeError("called 'started' twice on the same task status")
        self._future.set_result(value)
        if self._scope._parent is not self._group.cancel_scope:
            self._scope._attach(self._group.cancel_scope)
            self._scope._expose()


class TaskHandle:
    _error: Any = None
    _result: Any = None
    start_value: Any = None
    status = Status = unknown("TaskHandle.status")

    def __init__(self, coro: Any, name: Any, cancel_scope: Any) -> None:
        self.coro, self.name = coro, name
        self._scope = cancel_scope
        self._finished = asyncio.Event()

    async def _run(self) -> None:
        if asyncio.current_task() in _unstarted:
            _unstarted.remove(asyncio.current_task())
        with self._scope:
            try:
                self._result = await self.coro
            except BaseException as error:
                self._error = error
                raise
            finally:
                self._finished.set()

    def cancel(self) -> None:
        if not self._finished.is_set():
            self._scope.cancel()

    async def wait(self) -> None:
        await (asyncio.sleep(0) if self._finished.is_set() else self._finished.wait())

    @property
    def exception(self) -> Any:
        if not self._finished.is_set() and not self._scope.cancel_called:
            raise TaskNotFinished("the task has not finished yet")
        if not self._finished.is_set() or isinstance(self._error, asyncio.CancelledError):
            raise TaskCancelled("the task was cancelled")
        return self._error

    @property
    def return_value(self) -> Any:
        if self.exception is not None:
            raise TaskFailed("the task raised an exception") from self._error
        return self._result

    async def _value(self) -> Any:
        await self.wait()
        return self.return_value

    def __await__(self) -> Any:
        return self._value().__await__()


def _name_for(func: Any, name: Any) -> Any:
    return known(name, None) or ("task" if is_unknown(func) else getattr(func, "__name__", "task"))


def _first_cancel(cancel: Any) -> Any:
    """Of those that came while another was being handled."""
    while isinstance(cancel.__context__, asyncio.CancelledError):
        cancel = cancel.__context__
    return cancel


class _TaskGroup:
    _entered = False
    _emptied: Any = None

    def __init__(self) -> None:
        self.cancel_scope = CancelScope()
        self._running = 0
        self._errors: Any = []

    def cancel(self, reason: Any = None) -> None:
        self.cancel_scope.cancel()

    async def __aenter__(self) -> "_TaskGroup":
        if self._entered:
            raise RuntimeError("TaskGroup cannot be entered more than once")
        self._entered = True
        self.cancel_scope.__enter__()
        return self

    async def _wait_for_tasks(self, error: Any) -> Any:
        """Gives the exception to leave with. A cancel from outside outranks a scope's."""
        with CancelScope() as waiting:
            while self._running:
                self._emptied = asyncio.get_running_loop().create_future()
                try:
                    await self._emptied
                except asyncio.CancelledError as cancel:
                    waiting.shield = True
                    self.cancel_scope.cancel()
                    if error is None or (
                        isinstance(error, asyncio.CancelledError) and not _is_from_scope(cancel)
                    ):
                        error = cancel
                self._emptied = None
        return error

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        if error is not None:
            self.cancel_scope.cancel()
            if not isinstance(error, asyncio.CancelledError):
                self._errors.append(error)
        try:
            if self._running:
                error = await self._wait_for_tasks(error)
            else:
                await cancel_shielded_checkpoint()
            if self._errors:
                error = group_of("unhandled errors in a TaskGroup", self._errors)
            elif isinstance(error, asyncio.CancelledError):
                raise error  # for its __context__, by which the scope may take it for its own
        except asyncio.CancelledError as cancel:
            error = cancel
        if not self.cancel_scope.__exit__(None, error, None) and error is not None:
            raise error
        return True

    def _require_active(self) -> None:
        if self.cancel_scope._host is None:
            raise RuntimeError("This task group is not active; no new tasks can be started.")

    def _spawn(self, coro: Any, name: Any, status: Any = None) -> TaskHandle:
        handle = TaskHandle(coro, name, CancelScope() if status is None else status._scope)
        home = None if status is None else _scope_of.get(asyncio.current_task())
        task = asyncio.get_running_loop().create_task(handle._run(), name=name)
        _unstarted.append(task)
        _move(task, home or self.cancel_scope)
        self._running += 1
        task.add_done_callback(lambda _: self._on_done(task, status))
        return handle

    def _on_done(self, task: Any, status: Any) -> None:
        if task in _unstarted:
            _unstarted.remove(task)
        _move(task, None)
        self._running -= 1
        if not self._running and self._emptied is not None and not self._emptied.done():
            self._emptied.set_result(None)
        try:
            error = task.exception()
        except asyncio.CancelledError as cancel:
            error = _first_cancel(cancel)
        if status is not None and not status._future.done():
            unstarted = RuntimeError("Child exited without calling task_status.started()")
            status._future.set_exception(unstarted if error is None else error)
        elif error is not None and (status is None or not status._future.cancelled()):
            if not isinstance(error, asyncio.CancelledError):
                self._errors.append(error)
            if _cancelled_scope(self.cancel_scope) is None:
                self.cancel_scope.cancel()

    def create_task(self, coro: Any, *, name: Any = None, context: Any = None) -> TaskHandle:
        self._require_active()
        if context is None:
            return self._spawn(coro, _name_for(coro, name))
        return context.run(self._spawn, coro, _name_for(coro, name))

    def start_soon(self, func: Any, *args: Any, name: Any = None) -> TaskHandle:
        self._require_active()
        return self._spawn(awaited(func)(*args), _name_for(func, name))

    async def start(
        self, func: Any, *args: Any, name: Any = None, return_handle: Any = False
    ) -> Any:
        self._require_active()
        if is_unknown(func):
            return await awaited(func)(*args)
        status = _Status(self)
        handle = self._spawn(func(*args, task_status=status), _name_for(func, name), status)
        try:
            handle.start_value = await status._future
        except BaseException:
            if not handle._finished.is_set() and not handle._scope.cancel_called:
                handle.cancel()
                with CancelScope(shield=True):
                    await handle.wait()
            raise
        return handle if return_handle else handle.start_value


def create_task_group() -> _TaskGroup:
    return _TaskGroup()
