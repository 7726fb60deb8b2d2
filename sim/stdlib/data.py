"""What the models of libraries that compute do with their arguments."""

import sys
from typing import Any

from cancelsim import Unworded, is_unknown, unknown  # type: ignore[import-not-found]


def any_unknown(*values: Any) -> bool:
    for value in values:
        if is_unknown(value):
            return True
    return False


def left_open(name: str, *changed: Any) -> Any:
    """The call is one of unknown code, which gives anything and may raise what is handled."""
    return unknown(name)(*changed)


def bytes_of(value: Any) -> Any:
    """What a buffer holds. MicroPython's text is one too."""
    if is_unknown(value):
        return value
    if sys.implementation.name == "micropython":
        if isinstance(value, str):
            return value.encode()
    if value is None or isinstance(value, (str, bool, int, float, list, tuple, dict)):
        raise TypeError(Unworded())
    return bytes(value)


def is_integer(value: Any) -> bool:
    return isinstance(value, (bool, int))


def integer_of(value: Any) -> Any:
    if not is_unknown(value) and not is_integer(value):
        raise TypeError(Unworded())
    return int(value)
