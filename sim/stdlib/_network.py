"""TCP on loopback, as Linux has it, for a program that connects to its own server."""

from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

from ._values import is_none, known

CAPACITY = 2_500_000  # about what the buffers of both ends hold
BROKEN_PIPE, ADDRESS_IN_USE, RESET, NOT_CONNECTED, REFUSED = 32, 98, 104, 107, 111
_LOCAL_HOSTS = (None, "", "localhost", "127.0.0.1", "0.0.0.0", "::1", "::")
_FIRST_FREE_PORT = 49152
_listeners: Any = {}  # by port or path; None where the program has closed its own


class Endpoint:
    """One end of a connection. `watcher` is called whenever it may have become ready."""

    is_stranger = False
    peer: Any = None
    watcher: Any = None
    inbox: Any = b""  # or an unknown, once the program has sent one
    error = 0
    at_end = is_closed = is_reset = False

    def __init__(self, address: Any, peer_address: Any) -> None:
        self.address, self.peer_address = address, peer_address

    def _changed(self) -> None:
        if self.watcher is not None:
            self.watcher()

    def has_data(self) -> bool:
        return is_unknown(self.inbox) or len(self.inbox) > 0

    def is_readable(self) -> bool:
        return self.has_data() or self.at_end or self.is_reset

    def is_writable(self) -> bool:
        return self.is_reset or len(known(self.peer.inbox, b"")) < CAPACITY * 2 // 3

    def expect(self, wants_end: bool = False) -> None:
        """The program waits to read. Only a stranger needs telling."""

    def is_guessed_to_reset(self, call: str) -> bool:
        """In the course of that call of the program's. Only a stranger may be."""
        return False

    def receive(self, most: int) -> Any:
        if not self.has_data() and self.error and not self.at_end:
            raise self._take_error()
        data = self.inbox if is_unknown(self.inbox) else self.inbox[:most]
        self.inbox = b"" if is_unknown(data) else self.inbox[most:]
        if self.peer is not None:
            self.peer._changed()
        return data

    def _take_error(self) -> OSError:
        number, self.error = self.error or BROKEN_PIPE, 0
        return os_error(number)

    def send(self, data: Any) -> Any:
        """Gives what there was no room for."""
        peer = self.peer
        if self.is_reset:
            raise self._take_error()
        if peer.is_closed:
            self._reset()
            return b""
        if is_unknown(data) or is_unknown(peer.inbox):
            peer.inbox, rest = data if is_unknown(data) else peer.inbox, b""
        else:
            room = CAPACITY - len(peer.inbox)
            peer.inbox, rest = peer.inbox + bytes(data[:room]), bytes(data[room:])
        peer._changed()
        return rest

    def _reset(self) -> None:
        if not self.is_reset:
            self.is_reset = True
            self.error = BROKEN_PIPE if self.at_end else RESET
            self._changed()

    def shut_down(self) -> None:
        if self.is_reset:
            raise os_error(NOT_CONNECTED)
        self.peer.at_end = True
        self.peer._changed()

    def close(self) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        self.watcher = None
        if self.has_data():
            self.peer._reset()
        elif not self.is_reset:
            self.shut_down()


def os_error(number: int) -> OSError:
    texts = {
        BROKEN_PIPE: "Broken pipe",
        ADDRESS_IN_USE: "Address already in use",
        RESET: "Connection reset by peer",
        NOT_CONNECTED: "Transport endpoint is not connected",
        REFUSED: "Connection refused",
    }
    return OSError(number, texts[number])


class Listener:
    """A listening socket. Strangers can find it unless its port was picked for it."""

    watcher: Any = None
    is_listening = False

    def __init__(self, host: Any, port: Any) -> None:
        self.is_public = is_unknown(port) or bool(port)
        if not self.is_public:
            port = _FIRST_FREE_PORT
            while _listeners.get(port) is not None:
                port += 1
        self._key = known(port, None)
        if self._key is not None and _listeners.get(self._key) is not None:
            raise os_error(ADDRESS_IN_USE)
        _listeners[self._key] = self
        self.address = port if isinstance(self._key, str) and is_none(host) else (host, port)
        self.backlog: Any = []

    def getsockname(self) -> Any:
        return self.address

    def __getattr__(self, name: str) -> Any:
        return unknown("socket." + name)

    def admit(self, endpoint: Any) -> None:
        self.backlog.append(endpoint)
        if self.watcher is not None:
            self.watcher()

    def close(self) -> None:
        self.is_listening = False
        self.watcher = _listeners[self._key] = None
        while self.backlog:
            endpoint = self.backlog.pop()
            if not endpoint.is_stranger:
                endpoint.is_closed = True
                endpoint.peer._reset()


def is_own_address(host: Any, port: Any) -> bool:
    return known(host, "?") in _LOCAL_HOSTS and known(port, None) is not None and port in _listeners


def connect_to_own(host: Any, port: Any) -> Any:
    """None if it is refused."""
    listener = _listeners[port]
    if listener is None or not listener.is_listening:
        return None
    listener.is_public = False
    address = ("127.0.0.1", _FIRST_FREE_PORT - 1)
    near, far = Endpoint(address, listener.address), Endpoint(listener.address, address)
    near.peer, far.peer = far, near
    listener.admit(far)
    return near
