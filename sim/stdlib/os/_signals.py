"""A signal that the program sends to itself."""
# runtimes: ON_CPYTHON

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._signals import deliver

_PID = cancelsim.unknown("os.getpid()")


def getpid() -> Any:
    return _PID


def kill(pid: Any, signal: Any) -> None:
    if pid is _PID:
        deliver(signal)
    else:
        cancelsim.mark("os.kill")
