"""Callbacks for files and sockets that are unknown. A search calls them, twice in all."""

from typing import Any

from .._alarms import Source

_outside = Source(2)


def watch(key: Any, callback: Any) -> None:
    _outside.set(key, callback)


def unwatch(key: Any) -> bool:
    return _outside.remove(key)
