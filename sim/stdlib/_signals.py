"""Which handler each signal has, and how one is delivered."""

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._alarms import Source
from ._polling import when_polled
from ._values import known

# One signal is an order to stop. A second would be another cancel, and those have their own bound.
_outside = Source(1)
handlers: Any = {}  # by number
_on_loop: Any = {}  # by number: a loop, its callback and the arguments
_pipe: Any = []  # the signals that the loop has yet to read
DEFAULT, IGNORED = 0, 1
INTERRUPT = 2
_IGNORED_BY_DEFAULT = (13, 17, 18, 23, 28)  # PIPE (by Python), CHLD, CONT, URG and WINCH


def number_of(signal: Any) -> int:
    return int(known(signal, 15))


def set_handler(signal: Any, handler: Any) -> None:
    number = number_of(signal)
    handlers[number] = handler
    _on_loop.pop(number, None)
    is_called = not cancelsim.is_unknown(handler) and callable(handler)
    if is_called:
        _outside.set(number, lambda: _send_from_outside(signal))
    else:
        _outside.remove(number)
    if number == INTERRUPT:
        is_handled = is_called or known(handler, IGNORED) == IGNORED
        cancelsim.hook("interrupt", (lambda: deliver(signal)) if is_handled else None)


def _send_from_outside(signal: Any) -> None:
    cancelsim.mark("signal " + getattr(known(signal, None), "name", str(number_of(signal))))
    deliver(signal)


def deliver(signal: Any) -> None:
    number = number_of(signal)
    handler = known(handlers.get(number, DEFAULT), IGNORED)
    if callable(handler):
        for loop, _, _ in list(_on_loop.values())[:1]:
            _wake(loop, number)
        handler(number, None)
    elif handler == DEFAULT and number == INTERRUPT:
        cancelsim.interrupt()
    elif handler == DEFAULT and number not in _IGNORED_BY_DEFAULT:
        cancelsim.halt("running", f"signal {number} killed it")


def _wake(loop: Any, number: int) -> None:
    if not _pipe:
        when_polled(loop, _read_pipe, loop)
    _pipe.append(number)


def _read_pipe(loop: Any) -> None:
    numbers = list(_pipe)
    _pipe.clear()
    for number in numbers:
        if number in _on_loop:
            loop.call_soon(_on_loop[number][1], *_on_loop[number][2])


def add_loop_handler(loop: Any, signal: Any, callback: Any, *args: Any) -> None:
    """The signal wakes the loop through a pipe, and the callback comes a turn later."""
    set_handler(signal, lambda number, frame: None)
    _on_loop[number_of(signal)] = (loop, callback, args)
    cancelsim.extend_loop("_on_close", _forget_loop)


def _forget_loop(loop: Any) -> None:
    for number in [number for number in _on_loop if _on_loop[number][0] is loop]:
        remove_loop_handler(number)
    if not _on_loop:
        _pipe.clear()


def remove_loop_handler(signal: Any) -> bool:
    was_set = number_of(signal) in _on_loop
    if was_set:
        set_handler(signal, DEFAULT)
    return was_set
