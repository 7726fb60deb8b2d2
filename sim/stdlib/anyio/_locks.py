"""Events, locks, semaphores, conditions and limiters. Taking a free one still gives way."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._values import Counted, is_none, known
from ._errors import BusyResourceError, WouldBlock
from ._scopes import CancelScope
from .lowlevel import cancel_shielded_checkpoint, checkpoint_if_cancelled


class Event(Counted):
    def __init__(self) -> None:
        self._event = asyncio.Event()

    def set(self) -> None:
        self._event.set()

    def is_set(self) -> bool:
        return self._event.is_set()

    async def wait(self) -> None:
        await (asyncio.sleep(0) if self._event.is_set() else self._event.wait())


class _Held(Counted):
    """What is taken is marked for the leak check as it reaches the program."""

    async def __aenter__(self: Any) -> Any:
        await self.acquire()

    async def __aexit__(self: Any, *_: object) -> None:
        self.release()


async def _give_way_holding(give_back: Any) -> None:
    try:
        await cancel_shielded_checkpoint()
    except asyncio.CancelledError:
        give_back()
        raise


class _Permits(_Held):
    """A released permit goes straight to the first waiter."""

    def __init__(self, free: int, fast_acquire: Any) -> None:
        self._free = free
        self._is_fast = known(fast_acquire, False)
        self._waiters: Any = []  # each a future and its task
        self._owner: Any = None

    async def _take(self) -> None:
        if self._free > 0 and not self._waiters:
            await checkpoint_if_cancelled()
            self._free -= 1
            self._owner = asyncio.current_task()
            if not self._is_fast:
                await _give_way_holding(self._give_back)
            return
        waiter = (asyncio.get_running_loop().create_future(), asyncio.current_task())
        self._waiters.append(waiter)
        try:
            await waiter[0]
        except asyncio.CancelledError:
            if not waiter[0].cancelled():
                self._give_back()
            elif waiter in self._waiters:
                self._waiters.remove(waiter)
            raise

    def _give_back(self) -> None:
        while self._waiters:
            future, self._owner = self._waiters.pop(0)
            if not future.cancelled():
                future.set_result(None)
                return
        self._owner = None
        self._free += 1


class Lock(_Permits):
    def __init__(self, *, fast_acquire: Any = False) -> None:
        super().__init__(1, fast_acquire)

    def _refuse_own(self) -> None:
        if self._owner is asyncio.current_task():
            raise RuntimeError("Attempted to acquire an already held Lock")

    async def acquire(self) -> None:
        self._refuse_own()
        await self._take()
        cancelsim.open("an anyio.Lock")

    def acquire_nowait(self) -> None:
        self._refuse_own()
        if not self._free or self._waiters:
            raise WouldBlock
        self._free, self._owner = 0, asyncio.current_task()
        cancelsim.open("an anyio.Lock")

    def locked(self) -> bool:
        return not self._free

    def release(self) -> None:
        if self._owner is not asyncio.current_task():
            raise RuntimeError("The current task is not holding this lock")
        cancelsim.close("an anyio.Lock")
        self._give_back()


class Semaphore(_Permits):
    _held = 0  # below zero, it counts signals: releases of what nobody took

    def __init__(
        self, initial_value: Any, *, max_value: Any = None, fast_acquire: Any = False
    ) -> None:
        if known(initial_value, 1) < 0:
            raise ValueError("initial_value must be >= 0")
        super().__init__(known(initial_value, 1), fast_acquire)
        self.max_value = max_value

    @property
    def value(self) -> int:
        return self._free

    def _note_taken(self) -> None:
        self._owner = None
        self._held += 1
        if self._held > 0:
            cancelsim.open("a permit of an anyio.Semaphore")

    async def __aenter__(self) -> Any:
        await self.acquire()
        return self

    async def acquire(self) -> None:
        await self._take()
        self._note_taken()

    def acquire_nowait(self) -> None:
        if not self._free:
            raise WouldBlock
        self._free -= 1
        self._note_taken()

    def release(self) -> None:
        if self._free == known(self.max_value, None):
            raise ValueError("semaphore released too many times")
        if self._held > 0:
            cancelsim.close("a permit of an anyio.Semaphore")
        self._held -= 1
        self._give_back()


class CapacityLimiter(_Held):
    def __init__(self, total_tokens: Any) -> None:
        self._borrowers: Any = []
        self._waiters: Any = []  # each a borrower and its event
        self.total_tokens = total_tokens

    @property
    def total_tokens(self) -> Any:
        return self._total

    @total_tokens.setter
    def total_tokens(self, total: Any) -> None:
        if known(total, 1) < 0:
            raise ValueError("total_tokens must be >= 0")
        self._total = known(total, 1)
        self._admit()

    @property
    def borrowed_tokens(self) -> int:
        return len(self._borrowers)

    @property
    def available_tokens(self) -> Any:
        return self._total - len(self._borrowers)

    def _admit(self) -> None:
        while self._waiters and self.available_tokens > 0:
            borrower, event = self._waiters.pop(0)
            self._borrowers.append(borrower)
            event.set()

    def _has_lent_to(self, borrower: Any) -> bool:
        return any(
            [other is borrower or known(other == borrower, False) for other in self._borrowers]
        )

    def _lend(self, borrower: Any) -> bool:
        if self._has_lent_to(borrower):
            raise RuntimeError(
                "this borrower is already holding one of this CapacityLimiter's tokens"
            )
        if self._waiters or self.available_tokens <= 0:
            return False
        self._borrowers.append(borrower)
        return True

    def _give_back(self, borrower: Any) -> None:
        self._borrowers.remove(borrower)
        self._admit()

    async def _wait_in_line(self, borrower: Any) -> None:
        waiter = (borrower, asyncio.Event())
        self._waiters.append(waiter)
        try:
            await waiter[1].wait()
        except asyncio.CancelledError:
            if waiter[1].is_set():
                self._give_back(borrower)
            else:
                self._waiters.remove(waiter)
            raise

    async def acquire_on_behalf_of(self, borrower: Any) -> None:
        await checkpoint_if_cancelled()
        if self._lend(borrower):
            await _give_way_holding(lambda: self._give_back(borrower))
        else:
            await self._wait_in_line(borrower)
        cancelsim.open("a token of an anyio.CapacityLimiter")

    def acquire_on_behalf_of_nowait(self, borrower: Any) -> None:
        if not self._lend(borrower):
            raise WouldBlock
        cancelsim.open("a token of an anyio.CapacityLimiter")

    def release_on_behalf_of(self, borrower: Any) -> None:
        if not self._has_lent_to(borrower):
            raise RuntimeError("this borrower isn't holding any of this CapacityLimiter's tokens")
        cancelsim.close("a token of an anyio.CapacityLimiter")
        self._give_back(borrower)

    async def acquire(self) -> None:
        await self.acquire_on_behalf_of(asyncio.current_task())

    def acquire_nowait(self) -> None:
        self.acquire_on_behalf_of_nowait(asyncio.current_task())

    def release(self) -> None:
        self.release_on_behalf_of(asyncio.current_task())


class Condition(_Held):
    _last_taker: Any = None

    def __init__(self, lock: Any = None) -> None:
        self._lock = Lock() if is_none(known(lock, None)) else lock
        self._waiters: Any = []

    async def acquire(self) -> None:
        await self._lock.acquire()
        self._last_taker = asyncio.current_task()

    def acquire_nowait(self) -> None:
        self._lock.acquire_nowait()
        self._last_taker = asyncio.current_task()

    def release(self) -> None:
        self._lock.release()

    def locked(self) -> bool:
        return self._lock.locked()

    def _require_lock(self) -> None:
        if self._last_taker is not asyncio.current_task():
            raise RuntimeError("The current task is not holding the underlying lock")

    def notify(self, n: Any = 1) -> None:
        self._require_lock()
        for _ in range(min(known(n, 1), len(self._waiters))):
            self._waiters.pop(0).set()

    def notify_all(self) -> None:
        self.notify(len(self._waiters))

    async def wait(self) -> None:
        await checkpoint_if_cancelled()
        self._require_lock()
        event = asyncio.Event()
        self._waiters.append(event)
        self.release()
        try:
            await event.wait()
        except asyncio.CancelledError:
            if not event.is_set():
                self._waiters.remove(event)
            elif self._waiters:
                self._waiters.pop(0).set()
            raise
        finally:
            with CancelScope(shield=True):
                await self.acquire()

    async def wait_for(self, predicate: Any) -> Any:
        while not (result := predicate()):
            await self.wait()
        return result


class ResourceGuard:
    _is_taken = False

    def __init__(self, action: Any = "using") -> None:
        self.action = action

    def __enter__(self) -> None:
        if self._is_taken:
            raise BusyResourceError(self.action)
        self._is_taken = True

    def __exit__(self, *_: object) -> None:
        self._is_taken = False
