"""A signal that the program sends to itself, or to a child by its number."""
# runtimes: ON_CPYTHON

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._children import processes
from .._signals import deliver

_PID = cancelsim.unknown("os.getpid()")


def getpid() -> Any:
    return _PID


def kill(pid: Any, signal: Any) -> None:
    if pid is _PID:
        deliver(signal)
    elif not _signal_child(pid, signal):
        cancelsim.mark("os.kill")


def getpgid(pid: Any) -> Any:
    """A child whose group is asked for is taken to lead it."""
    is_child = any([process.pid is pid for process in processes])
    return pid if is_child else cancelsim.unknown("os.getpgid()")


def killpg(group: Any, signal: Any) -> None:
    if not _signal_child(group, signal):
        cancelsim.mark("os.killpg")


def _signal_child(pid: Any, signal: Any) -> bool:
    children = [process for process in processes if process.pid is pid]
    for child in children:
        child.send_signal(signal)
    return bool(children)
