"""Threads and their locks. A thread is never interrupted between two of its own statements."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._threads import MAIN, Strand, current_strand, wait_until, wake_all
from ._values import is_none, known


def _patience(blocking: Any, timeout: Any) -> Any:
    if not known(blocking, True):
        return 0
    return None if known(timeout, 0) == -1 else timeout


def _wait(is_ready: Any, line: Any, timeout: Any, what: str) -> bool:
    return is_ready() if known(timeout, 1) == 0 else wait_until(is_ready, line, timeout, what)


class _Entered:
    def __enter__(self: Any) -> Any:
        return self.acquire()

    def __exit__(self: Any, *_: object) -> None:
        self.release()


class Lock(_Entered):
    _holder: Any = None
    _is_marked = False

    def __init__(self) -> None:
        self._line: Any = []

    def acquire(self, blocking: Any = True, timeout: Any = -1) -> bool:
        if self._holder is not None and not _wait(
            lambda: self._holder is None,
            self._line,
            _patience(blocking, timeout),
            "a threading.Lock",
        ):
            return False
        self._holder = current_strand()
        self._holder.locks.append(self)
        return True

    def _mark(self) -> None:
        """A thread has taken it for the running task, whose it now is to give back."""
        self._is_marked = True
        cancelsim.open("a threading.Lock")

    def release(self) -> None:
        if self._holder is None:
            raise RuntimeError("release unlocked lock")
        if self._is_marked:
            self._is_marked = False
            cancelsim.close("a threading.Lock")
        self._holder.locks.remove(self)
        self._holder = None
        wake_all(self._line)

    def locked(self) -> bool:
        return self._holder is not None


class RLock(Lock):
    _depth = 0

    def acquire(self, blocking: Any = True, timeout: Any = -1) -> bool:
        if self._holder is not current_strand() and not super().acquire(blocking, timeout):
            return False
        self._depth += 1
        return True

    def release(self) -> None:
        if self._holder is not current_strand():
            raise RuntimeError("cannot release un-acquired lock")
        self._depth -= 1
        if not self._depth:
            super().release()


class Semaphore(_Entered):
    def __init__(self, value: Any = 1) -> None:
        self._value = self._initial = known(value, 1)
        self._line: Any = []

    def acquire(self, blocking: Any = True, timeout: Any = None) -> bool:
        patience = _patience(blocking, timeout)
        if not _wait(lambda: self._value > 0, self._line, patience, "a threading.Semaphore"):
            return False
        self._value -= 1
        return True

    def release(self, n: Any = 1) -> None:
        self._value += known(n, 1)
        wake_all(self._line)


class BoundedSemaphore(Semaphore):
    def release(self, n: Any = 1) -> None:
        if self._value + known(n, 1) > self._initial:
            raise ValueError("Semaphore released too many times")
        super().release(n)


class Event:
    _is_set = False

    def __init__(self) -> None:
        self._line: Any = []
        self._tickets: Any = []  # a waiter that was woken goes on, even after clear()

    def is_set(self) -> bool:
        return self._is_set

    def set(self) -> None:
        self._is_set = True
        self._tickets.append(True)
        self._tickets = []
        wake_all(self._line)

    def clear(self) -> None:
        self._is_set = False

    def wait(self, timeout: Any = None) -> bool:
        tickets = self._tickets
        return self._is_set or _wait(
            lambda: bool(tickets), self._line, timeout, "a threading.Event"
        )


class Condition(_Entered):
    def __init__(self, lock: Any = None) -> None:
        self._lock = RLock() if is_none(known(lock, None)) else lock
        self._waiters: Any = []

    def acquire(self, *args: Any, **options: Any) -> Any:
        return self._lock.acquire(*args, **options)

    def release(self) -> None:
        self._lock.release()

    def wait(self, timeout: Any = None) -> bool:
        if not self._lock.locked():
            raise RuntimeError("cannot wait on un-acquired lock")
        notified = Event()
        self._waiters.append(notified)
        depth = getattr(self._lock, "_depth", 1)
        for _ in range(depth):
            self._lock.release()
        in_time = notified.wait(timeout)
        if not in_time:
            self._waiters.remove(notified)
        for _ in range(depth):
            self._lock.acquire()
        return in_time

    def wait_for(self, predicate: Any, timeout: Any = None) -> Any:
        while not (result := predicate()):
            if not self.wait(timeout):
                return predicate()
        return result

    def notify(self, n: Any = 1) -> None:
        if not self._lock.locked():
            raise RuntimeError("cannot notify on un-acquired lock")
        for _ in range(min(known(n, 1), len(self._waiters))):
            self._waiters.pop(0).set()

    def notify_all(self) -> None:
        self.notify(len(self._waiters))


class Thread:
    _strand: Any = None

    def __init__(
        self,
        group: Any = None,
        target: Any = None,
        name: Any = None,
        args: Any = (),
        kwargs: Any = None,
        *,
        daemon: Any = None,
    ) -> None:
        self._target, self._args, self._kwargs = target, known(args, ()), known(kwargs, None) or {}
        self.name = "Thread" if is_none(name) else name
        self.daemon = current_strand().daemon if is_none(daemon) else daemon

    @property
    def ident(self) -> Any:
        return self._strand

    @property
    def native_id(self) -> Any:
        return self._strand

    def setDaemon(self, daemonic: Any) -> None:
        self.daemon = daemonic

    def getName(self) -> Any:
        return self.name

    def setName(self, name: Any) -> None:
        self.name = name

    def run(self) -> None:
        if not is_none(self._target):
            self._target(*self._args, **self._kwargs)

    def _bootstrap(self) -> None:
        # What a thread raises goes to standard error, and no further.
        try:
            self.run()
        except (Exception, SystemExit, asyncio.CancelledError):
            pass

    def start(self) -> None:
        if self._strand is not None:
            raise RuntimeError("threads can only be started once")
        self._strand = Strand(lambda: self._bootstrap())
        self._strand.thread = self
        self._strand.daemon = known(self.daemon, True)
        self._strand.start()

    def is_alive(self) -> bool:
        return self._strand is MAIN or (self._strand is not None and self._strand.place is not None)

    def join(self, timeout: Any = None) -> None:
        if self._strand is None:
            raise RuntimeError("cannot join thread before it is started")
        if self._strand is current_strand():
            raise RuntimeError("cannot join current thread")
        _wait(lambda: not self.is_alive(), self._strand.joiners, timeout, "a thread to end")


class Timer(Thread):
    def __init__(self, interval: Any, function: Any, args: Any = None, kwargs: Any = None) -> None:
        super().__init__(target=function, args=known(args, None) or (), kwargs=kwargs)
        self.interval = interval
        self.finished = Event()

    def cancel(self) -> None:
        self.finished.set()

    def run(self) -> None:
        if not self.finished.wait(self.interval):
            super().run()
        self.finished.set()


def _thread_of(strand: Any) -> Any:
    if strand.thread is None:
        strand.thread = Thread(name="MainThread" if strand is MAIN else None)
        strand.thread._strand = strand
    return strand.thread


def current_thread() -> Any:
    return _thread_of(current_strand())


def main_thread() -> Any:
    return _thread_of(MAIN)


def get_ident() -> Any:
    """Good for comparing, and as a key."""
    return current_strand()
