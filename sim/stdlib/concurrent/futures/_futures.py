"""The futures of threads, and the pools that run their work."""
# runtimes: ON_CPYTHON

import builtins
import sys
from typing import Any

from ..._threads import Strand, current_strand, wait_until, wake_all
from ..._values import known
from ...threading import _wait


class CancelledError(Exception):
    pass


class InvalidStateError(Exception):
    pass


if sys.version_info >= (3, 11):
    TimeoutError = builtins.TimeoutError
else:

    class TimeoutError(Exception):
        pass


class Future:
    _state = "pending"
    _result: Any = None
    _error: Any = None
    _locks: Any = ()  # those that its work took and still held at its end

    def __init__(self) -> None:
        self._line: Any = []
        self._callbacks: Any = []

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def cancelled(self) -> bool:
        return self._state == "cancelled"

    def running(self) -> bool:
        return self._state == "running"

    def done(self) -> bool:
        return self._state in ("cancelled", "finished")

    def _end(self, state: str) -> None:
        if self.done():
            raise InvalidStateError(self._state.upper())
        self._state = state
        wake_all(self._line)
        callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            self.add_done_callback(callback)

    def cancel(self) -> bool:
        if self._state == "pending":
            self._end("cancelled")
        return self.cancelled()

    def set_running_or_notify_cancel(self) -> bool:
        if not self.cancelled():
            self._state = "running"
        return self.running()

    def set_result(self, result: Any) -> None:
        if not self.done():
            self._result = result
        self._end("finished")

    def set_exception(self, exception: Any) -> None:
        if not self.done():
            self._error = exception
        self._end("finished")

    def _settle_by(self, function: Any, args: Any, options: Any) -> None:
        settle: Any
        try:
            settle, outcome = self.set_result, function(*args, **options)
        except BaseException as error:
            settle, outcome = self.set_exception, error
        self._locks = list(current_strand().locks)
        settle(outcome)

    def add_done_callback(self, fn: Any) -> None:
        if not self.done():
            self._callbacks.append(fn)
            return
        try:
            fn(self)
        except Exception:
            pass

    def exception(self, timeout: Any = None) -> Any:
        if not _wait(self.done, self._line, timeout, "a concurrent.futures.Future"):
            raise TimeoutError
        if self.cancelled():
            raise CancelledError
        return self._error

    def result(self, timeout: Any = None) -> Any:
        if self.exception(timeout) is not None:
            raise self._error
        return self._result


class ThreadPoolExecutor:
    """Work that finds a free thread is running at once, and can no longer be cancelled."""

    _is_shut = False
    _busy = 0

    def __init__(
        self,
        max_workers: Any = None,
        thread_name_prefix: Any = "",
        initializer: Any = None,
        initargs: Any = (),
    ) -> None:
        self._max_workers = known(max_workers, None) or 32
        self._backlog: Any = []
        self._line: Any = []
        self._when_idle: Any = []

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> Future:
        if self._is_shut:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future = Future()
        self._backlog.append((future, fn, args, kwargs))
        self._dispatch()
        return future

    def _dispatch(self) -> None:
        while self._backlog and self._busy < self._max_workers:
            work = self._backlog.pop(0)
            if work[0].set_running_or_notify_cancel():
                self._start(*work)
        if not self._busy:
            wake_all(self._line)
            while self._when_idle:
                self._when_idle.pop()()

    def _start(self, future: Future, function: Any, args: Any, options: Any) -> None:
        def work() -> None:
            future._settle_by(function, args, options)
            self._busy -= 1
            self._dispatch()

        self._busy += 1
        Strand(work).start()

    def map(self, fn: Any, *iterables: Any, timeout: Any = None, chunksize: Any = 1) -> Any:
        futures = [self.submit(fn, *args) for args in zip(*iterables, strict=False)]
        return (future.result(timeout) for future in futures)

    def shutdown(self, wait: Any = True, *, cancel_futures: Any = False) -> None:
        self._is_shut = True
        while self._backlog and cancel_futures:
            self._backlog.pop(0)[0].cancel()
        if self._busy and wait:
            wait_until(lambda: not self._busy, self._line, None, "an executor's work")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
