"""Signals, numbered as on Linux."""
# runtimes: ON_CPYTHON

import sys
from typing import Any

from ._signals import DEFAULT, IGNORED, deliver, handlers, number_of, set_handler

_NAMES = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH"  # noqa: E501
_made: Any = {}


class Signals:
    """It acts as the IntEnum, whose members would all weigh on every state of a search."""

    value: int

    def __new__(cls, value: Any) -> Any:
        number = number_of(value)
        if number not in _made:
            _made[number] = object.__new__(cls)
            _made[number].value = number
        return _made[number]

    @property
    def name(self) -> str:
        return "SIG" + _NAMES.split()[self.value - 1]

    def __int__(self) -> int:
        return self.value

    def __index__(self) -> int:
        return self.value

    def __eq__(self, other: Any) -> Any:
        return self.value == (other.value if isinstance(other, Signals) else other)

    def __hash__(self) -> int:
        return self.value

    def __neg__(self) -> int:
        return -self.value

    def __add__(self, other: Any) -> Any:
        return self.value + other

    def __radd__(self, other: Any) -> Any:
        return other + self.value

    def __repr__(self) -> str:
        return f"<Signals.{self.name}: {self.value}>"

    def __str__(self) -> str:
        return str(self.value) if sys.version_info >= (3, 11) else "Signals." + self.name

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)


SIGHUP = Signals(1)
SIGINT = Signals(2)
SIGQUIT = Signals(3)
SIGABRT = Signals(6)
SIGKILL = Signals(9)
SIGUSR1 = Signals(10)
SIGUSR2 = Signals(12)
SIGPIPE = Signals(13)
SIGALRM = Signals(14)
SIGTERM = Signals(15)
SIGCHLD = Signals(17)
SIGCONT = Signals(18)
SIGSTOP = Signals(19)
SIGTSTP = Signals(20)
SIGWINCH = Signals(28)
SIG_DFL = DEFAULT
SIG_IGN = IGNORED


def getsignal(signalnum: Any) -> Any:
    return handlers.get(number_of(signalnum), DEFAULT)


def signal(signalnum: Any, handler: Any) -> Any:
    previous = getsignal(signalnum)
    set_handler(signalnum, handler)
    return previous


def raise_signal(signalnum: Any) -> None:
    deliver(signalnum)
