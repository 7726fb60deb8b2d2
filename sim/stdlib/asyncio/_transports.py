"""A transport over one end of a connection, with the callbacks of CPython's own, turn for turn."""

import asyncio
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._claims import Claim
from .._network import connect_to_own, is_own_address
from .._polling import when_polled
from .._strangers import Stranger
from .._values import known
from ._protocols import BufferedProtocol, Transport

_MOST_READ = 256 * 1024
_MOST_UNASKED = 2  # messages in a row from a stranger to a protocol


def resolve_unless_cancelled(future: Any) -> None:
    if not future.cancelled():
        future.set_result(None)


class SocketTransport(Transport):
    _server: Any = None
    _poll: Any = None
    _unsent = b""
    _unasked = 0
    _is_link_ = True
    _high_water, _low_water = 65536, 16384
    _is_reading = _is_paused = _is_closing = _is_lost = False
    _has_written_eof = _has_paused_protocol = _is_listening = False

    def __init__(self, loop: Any, endpoint: Any, protocol: Any) -> None:
        self._loop, self._endpoint, self._protocol = loop, endpoint, protocol
        self._claim = Claim("a connection")
        endpoint.watcher = self._watch
        loop.call_soon(protocol.connection_made, self)
        loop.call_soon(self._start_reading)

    def get_extra_info(self, name: Any, default: Any = None) -> Any:
        name = known(name, "socket")
        if name in ("peername", "sockname"):
            return self._endpoint.peer_address if name == "peername" else self._endpoint.address
        return (
            cancelsim.unknown(name) if name == "socket" or self._endpoint.is_stranger else default
        )

    def get_protocol(self) -> Any:
        return self._protocol

    def set_protocol(self, protocol: Any) -> None:
        self._protocol = protocol

    def claim(self) -> None:
        if not self._is_closing:
            self._claim.use()

    def expect(self, wants_end: bool) -> None:
        self._endpoint.expect(wants_end)

    def _is_driven_by_stranger(self) -> bool:
        return self._endpoint.is_stranger and not hasattr(self._protocol, "_asks_for_data")

    def _listen(self, is_listening: bool) -> None:
        if is_listening != self._is_listening:
            self._is_listening = is_listening
            cancelsim.listen(1 if is_listening else -1)

    def _start_reading(self) -> None:
        if self.is_reading():
            self._is_reading = True
            self._watch()
            if self._is_driven_by_stranger():
                self._listen(True)
                self._endpoint.expect()

    def _stop_reading(self) -> None:
        self._is_reading = False
        self._listen(False)

    def _can_read(self) -> bool:
        return self._is_reading and self._endpoint.is_readable()

    def _can_write(self) -> bool:
        return len(self._unsent) > 0 and self._endpoint.is_writable()

    def _watch(self, again: bool = False) -> None:
        if self._poll is None and (self._can_read() or self._can_write()):
            self._poll = when_polled(self._loop, self._on_polled, again=again)

    def _on_polled(self) -> None:
        try:
            if self._can_read():
                self._read()
            if self._can_write():
                self._flush()
        except (Exception, asyncio.CancelledError) as error:
            self._fail(error)
        self._poll = None
        self._watch(again=True)

    def _fail(self, error: Any) -> None:
        if not isinstance(error, OSError):
            self._loop.call_exception_handler(
                {"message": "Fatal error on transport", "exception": error}
            )
        self._drop(error)

    def _read(self) -> None:
        protocol = self._protocol
        is_buffered = not cancelsim.is_unknown(protocol) and isinstance(protocol, BufferedProtocol)
        buffer: Any = protocol.get_buffer(-1) if is_buffered else None
        data = self._endpoint.receive(known(len(buffer), 1) if is_buffered else _MOST_READ)
        if not known(data, True):
            if known(protocol.eof_received(), False):
                self._stop_reading()
            else:
                self.close()
            return
        if not is_buffered:
            protocol.data_received(data)
        else:
            if not cancelsim.is_unknown(data):
                buffer[: len(data)] = data
            protocol.buffer_updated(len(data))
        if self._is_driven_by_stranger() and cancelsim.choose(2):
            self._unasked += 1
            self._endpoint.expect(self._unasked >= _MOST_UNASKED)

    def is_reading(self) -> bool:
        return not self._is_closing and not self._is_paused

    def pause_reading(self) -> None:
        if self.is_reading():
            self._is_paused = True
            self._stop_reading()

    def resume_reading(self) -> None:
        if self._is_paused and not self._is_closing:
            self._is_paused = False
            self._start_reading()

    def write(self, data: Any) -> None:
        if isinstance(known(data, b""), str):
            raise TypeError("data argument must be a bytes-like object, not 'str'")
        if self._has_written_eof:
            raise RuntimeError("Cannot call write() after write_eof()")
        if self._is_lost or not len(known(data, b"?")):
            return
        if self._unsent:
            self._unsent += bytes(known(data, b""))
        else:
            try:
                self._unsent = self._endpoint.send(data)
            except OSError as error:
                self._drop(error)
        if self._is_driven_by_stranger():
            self._unasked = 0
            self._endpoint.expect()
        self._pause_protocol_if_full()

    def _pause_protocol_if_full(self) -> None:
        if len(self._unsent) > self._high_water and not self._has_paused_protocol:
            self._has_paused_protocol = True
            self._protocol.pause_writing()

    def _flush(self) -> None:
        self._unsent = self._endpoint.send(self._unsent)
        if self._has_paused_protocol and len(self._unsent) <= self._low_water:
            self._has_paused_protocol = False
            self._protocol.resume_writing()
        if not self._unsent and self._is_closing:
            self._is_lost = True
            self._end(None)
        elif not self._unsent and self._has_written_eof:
            self._endpoint.shut_down()

    def get_write_buffer_size(self) -> int:
        return len(self._unsent)

    def get_write_buffer_limits(self) -> Any:
        return (self._low_water, self._high_water)

    def set_write_buffer_limits(self, high: Any = None, low: Any = None) -> None:
        high, low = known(high, None), known(low, None)
        self._high_water = high if high is not None else 65536 if low is None else 4 * low
        self._low_water = self._high_water // 4 if low is None else low
        self._pause_protocol_if_full()

    def can_write_eof(self) -> bool:
        return True

    def write_eof(self) -> None:
        if not self._is_closing and not self._has_written_eof:
            self._has_written_eof = True
            if not self._unsent:
                self._endpoint.shut_down()

    def is_closing(self) -> bool:
        return self._is_closing

    def _begin_closing(self) -> None:
        self._is_closing = True
        self._stop_reading()
        self._claim.close()

    def close(self) -> None:
        if not self._is_closing:
            self._begin_closing()
            if not self._unsent:
                self._drop(None)

    def abort(self) -> None:
        self._drop(None)

    def _drop(self, error: Any) -> None:
        if not self._is_lost:
            self._is_lost = True
            self._unsent = b""
            self._begin_closing()
            self._loop.call_soon(self._end, error)

    def _end(self, error: Any) -> None:
        try:
            self._protocol.connection_lost(error)
        finally:
            self._endpoint.close()
            if self._server is not None:
                self._server._detach(self)


async def _reach(loop: Any, host: Any, port: Any) -> Any:
    if not is_own_address(host, port):
        await cancelsim.awaited(cancelsim.unknown("connect"))()
        return Stranger(cancelsim.unknown("sockname"), (host, port))
    endpoint = connect_to_own(host, port)
    # A Unix socket connects at once.
    if not isinstance(port, str):
        connected = loop.create_future()
        when_polled(loop, resolve_unless_cancelled, connected)
        try:
            await connected
        except asyncio.CancelledError:
            if endpoint is not None:
                endpoint.close()
            raise
    if endpoint is None:
        raise OSError(111, f"Connect call failed {(host, port)}")
    return endpoint


async def connect(loop: Any, make_protocol: Any, host: Any, port: Any) -> Any:
    endpoint = await _reach(loop, host, port)
    protocol = make_protocol()
    transport = SocketTransport(loop, endpoint, protocol)
    ready = loop.create_future()
    loop.call_soon(resolve_unless_cancelled, ready)
    try:
        await ready
    except asyncio.CancelledError:
        transport.close()
        raise
    if not transport.is_closing():
        transport._claim.open()
    return transport, protocol
