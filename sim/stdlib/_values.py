"""Arguments that may be unknown, on which a model must neither fail nor make a choice."""

from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

INFINITY = float("inf")


def known(value: Any, otherwise: Any) -> Any:
    return otherwise if is_unknown(value) else value


def is_none(value: Any) -> bool:
    return not is_unknown(value) and value is None


class Counted:
    """anyio's objects, whose statistics are unknown."""

    def statistics(self) -> Any:
        return unknown("statistics()")
