"""A board's interrupt handlers. A search calls them, twice in all, at any time."""

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._alarms import Source
from ._values import known

_outside = Source(2)


def call_handler(handler: Any, *args: Any) -> None:
    """What it raises is printed, and goes no further."""
    try:
        handler(*args)
    except Exception:
        pass


def set_handler(owner: Any, name: str, handler: Any, make_arguments: Any) -> None:
    def interrupt() -> None:
        cancelsim.mark("an interrupt of " + name)
        call_handler(handler, *make_arguments())

    if known(handler, None) is None:
        _outside.remove(owner)
    else:
        _outside.set(owner, interrupt)


class Peripheral:
    """Whatever its model lacks is unknown."""

    _name = ""

    def __getattr__(self, attribute: str) -> Any:
        return cancelsim.unknown(self._name + "." + attribute)
