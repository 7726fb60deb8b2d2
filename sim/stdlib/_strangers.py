"""Peers that are not the program's own. They may connect, send, stall, hang up or reset."""

import sys
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._alarms import Alarm
from ._network import RESET, Endpoint, os_error

MOST_CLIENTS = 2
SOONEST = 1 if sys.implementation.name == "micropython" else 0.001


class Stranger(Endpoint):
    """It acts only while the program waits for it, for nothing else could show."""

    is_stranger = True
    _next: Any = None
    _failure: Any = None  # with which it is going to reset the connection

    def __init__(self, address: Any, peer_address: Any, label: str = "what the peer sent") -> None:
        super().__init__(address, peer_address)
        self._label = label

    def is_writable(self) -> bool:
        return True

    def expect(self, wants_end: bool = False) -> None:
        if self._next is None and not self.is_readable() and not self.is_closed:
            self._next = Alarm(self._hang_up if wants_end else self._act, soonest=SOONEST)

    def is_guessed_to_reset(self, call: str) -> bool:
        if self.is_readable() or self.is_closed or self._failure is not None:
            return False
        failure = os_error(RESET)
        if cancelsim.guess_error(call, failure):
            self._failure = failure
        return self._failure is not None

    def _take_error(self) -> OSError:
        self.error = 0
        return self._failure or super()._take_error()

    def _act(self) -> None:
        data = cancelsim.unknown(self._label)
        if self._failure is not None or not data:
            self._hang_up()
            return
        self._next = None
        self.inbox = data
        self._changed()

    def _hang_up(self) -> None:
        self._next = None
        if self._failure is None:
            self.at_end = True
        else:
            self._reset()
        self._changed()

    def send(self, data: Any) -> Any:
        if self.is_reset:
            raise self._take_error()
        cancelsim.mark("writer.write")
        return b""

    def shut_down(self) -> None:
        pass

    def close(self) -> None:
        self.is_closed = True
        self.watcher = None
        if self._next is not None:
            self._next.cancel()
            self._next = None


class Visitors:
    """The strangers who connect to a server: none in a plain run, and up to two in a search."""

    _next: Any = None

    def __init__(self, listener: Any) -> None:
        self._listener = listener
        self._left = MOST_CLIENTS
        self._is_listening = listener.is_public
        if self._is_listening:
            cancelsim.listen(1)
            self._expect()

    def _expect(self) -> None:
        self._next = None
        if self._left and cancelsim.choose(2):
            self._left -= 1
            self._next = Alarm(self._arrive, soonest=SOONEST)

    def _arrive(self) -> None:
        if self._listener.is_public:
            cancelsim.mark("a client connects")
            self._expect()
            self._listener.admit(Stranger(self._listener.address, cancelsim.unknown("peername")))

    def stop(self) -> None:
        if self._is_listening:
            self._is_listening = False
            cancelsim.listen(-1)
        if self._next is not None:
            self._next.cancel()
        self._next, self._left = None, 0
