"""Standard output, the platform, clocks, chance and the wording of errors."""

import sys
import time
from typing import Any

from cancelsim import choose, presumed, refuse  # type: ignore[import-not-found]

platform = presumed("platform", "sys.platform", "linux")
os_name = presumed("platform", "os.name", "posix")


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
