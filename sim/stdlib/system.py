"""Standard output, clocks, chance, the locks of threads and the wording of errors."""

import sys
import time
from typing import Any

from cancelsim import choose, refuse  # type: ignore[import-not-found]


class Unworded:
    """The message of an error whose wording differs from runtime to runtime."""

    def __repr__(self) -> Any:
        refuse("the program looks into this runtime's wording of an error, which is not modelled")


def ignore(*_: Any) -> None:
    pass


def write(text: str) -> int:
    print(text, end="")
    return len(text)


def sleep_us(duration_us: int) -> None:
    time.sleep(duration_us / 1e6)


def choice(items: Any) -> Any:
    if len(items) == 0:
        if sys.implementation.name == "micropython":
            raise IndexError
        if sys.version_info >= (3, 11):
            raise IndexError("Cannot choose from an empty sequence")
        return items[0]
    return items[choose(len(items))]


class RLock:
    """With one thread, a lock is only ever held by its taker."""

    complaint = "cannot release un-acquired lock"
    depth = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        self.depth += 1
        return True

    def release(self) -> None:
        if not self.depth:
            raise RuntimeError(self.complaint)
        self.depth -= 1

    def locked(self) -> bool:
        return self.depth > 0

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


class Lock(RLock):
    complaint = "release unlocked lock"

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self.depth and blocking:
            refuse("a thread's lock is taken while it is held, which blocks the whole event loop")
        return not self.depth and super().acquire()
