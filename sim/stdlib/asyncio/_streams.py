"""Streams. A read takes nothing from the buffer until it can finish, unless it reads to the end."""
# runtimes: ON_CPYTHON

import asyncio
import sys
import weakref
from typing import Any

import cancelsim  # type: ignore[import-not-found]
from cancelsim import is_unknown

from .._values import known
from ._protocols import Protocol
from ._servers import _serve
from ._transports import SocketTransport, connect

_LIMIT = 65536
_SPIN = 10_000


class IncompleteReadError(EOFError):
    def __init__(self, partial: Any, expected: Any) -> None:
        total = "undefined" if known(expected, None) is None else repr(expected)
        super().__init__(
            f"{len(known(partial, b''))} bytes read on a total of {total} expected bytes"
        )
        self.partial, self.expected = partial, expected


class LimitOverrunError(Exception):
    def __init__(self, message: str, consumed: int) -> None:
        super().__init__(message)
        self.consumed = consumed


class StreamReader:
    _transport: Any = None
    _waiter: Any = None
    _exception: Any = None
    _buffer: Any = b""  # or an unknown, which is taken to be just what the next read wants
    _eof = _paused = False
    _empty_reads = 0
    _is_link_ = True

    def __init__(self, limit: Any = _LIMIT, loop: Any = None) -> None:
        self._limit = known(limit, _LIMIT)
        self._loop = asyncio._get_running_loop()

    def exception(self) -> Any:
        return self._exception

    def set_exception(self, exc: Any) -> None:
        self._exception = exc
        self._wake(exc)

    def set_transport(self, transport: Any) -> None:
        self._transport = transport

    def _wake(self, error: Any = None) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter is not None and not waiter.cancelled():
            if error is None:
                waiter.set_result(None)
            else:
                waiter.set_exception(error)

    def feed_eof(self) -> None:
        self._eof = True
        self._wake()

    def at_eof(self) -> bool:
        return self._eof and not known(self._buffer, True)

    def feed_data(self, data: Any) -> None:
        if not known(data, True):
            return
        if not is_unknown(self._buffer):
            self._buffer = data if is_unknown(data) else self._buffer + bytes(data)
        self._wake()
        is_full = len(known(self._buffer, b"")) > 2 * self._limit
        if is_full and self._transport is not None and not self._paused:
            self._paused = True
            self._transport.pause_reading()

    def _resume(self) -> None:
        if self._paused:
            self._paused = False
            self._transport.resume_reading()

    def _take(self, count: Any) -> Any:
        data = self._buffer
        if is_unknown(data) or is_unknown(count):
            self._buffer = b""
            return data if is_unknown(data) else cancelsim.unknown("part of what the peer sent")
        self._buffer = data[count:]
        if len(self._buffer) <= self._limit:
            self._resume()
        return data[:count]

    def _begin_read(self, call: str) -> None:
        if self._exception is not None:
            raise self._exception
        if isinstance(known(self._transport, None), SocketTransport):
            self._transport.claim()
            if not self._eof and not known(self._buffer, True):
                self._transport._endpoint.is_guessed_to_reset(call)
        if self.at_eof():
            self._count_empty_read()

    def _count_empty_read(self) -> None:
        """It ends a spin long before the limit on steps would."""
        self._empty_reads += 1
        if self._empty_reads == 4:
            asyncio.get_running_loop().call_soon(setattr, self, "_empty_reads", 0)
        if self._empty_reads == _SPIN:
            cancelsim.halt(
                "limit",
                "the stream has ended, so its reads never give way: no other task, timeout or "
                "cancel can stop this loop",
            )

    def _await_data(self, caller: str, wants_end: bool = False) -> Any:
        if self._waiter is not None:
            raise RuntimeError(
                f"{caller}() called while another coroutine is already waiting for incoming data"
            )
        self._resume()
        self._waiter = asyncio.get_running_loop().create_future()
        if isinstance(known(self._transport, None), SocketTransport):
            self._transport.expect(wants_end)
        return self._waiter

    async def _wait(self, caller: str, wants_end: bool = False) -> None:
        waiter = self._await_data(caller, wants_end)
        try:
            await waiter
        finally:
            self._waiter = None

    async def read(self, n: Any = -1) -> Any:
        self._begin_read("read")
        if known(n, 1) < 0:
            return await self._read_to_end([])
        if known(n, 1) and not known(self._buffer, True) and not self._eof:
            await self._wait("read")
        return self._take(n) if known(n, 1) and known(self._buffer, True) else b""

    async def _read_to_end(self, blocks: Any) -> Any:
        while not self.at_eof():
            if known(self._buffer, True):
                blocks.append(self._take(self._limit))
            else:
                await self._wait("read", len(blocks) > 0)
            self._begin_read("read")
        vague = [block for block in blocks if is_unknown(block)]
        return vague[0] if vague else b"".join(blocks)

    async def readexactly(self, n: Any) -> Any:
        wanted = known(n, 1)
        if wanted < 0:
            raise ValueError("readexactly size can not be less than zero")
        self._begin_read("readexactly")
        while not is_unknown(self._buffer) and len(self._buffer) < wanted:
            if self._eof:
                raise IncompleteReadError(self._take(wanted), n)
            await self._wait("readexactly")
        return self._take(n) if wanted else b""

    def _find(self, separators: Any) -> Any:
        """Where the first to end starts and ends, or None."""
        places = [(self._buffer.find(text), len(text)) for text in separators]
        found = [(start + length, -start) for start, length in places if start >= 0]
        return (-min(found)[1], min(found)[0]) if found else None

    async def _wait_for_separator(self, separators: Any) -> Any:
        """Gives how much to take, or None at the end of the stream."""
        while not is_unknown(self._buffer):
            place = self._find(separators)
            if place is not None and place[0] > self._limit:
                raise LimitOverrunError(
                    "Separator is found, but chunk is longer than limit", place[0]
                )
            if place is not None:
                return place[1]
            searched = len(self._buffer) + 1 - max([len(text) for text in separators])
            if searched > self._limit:
                raise LimitOverrunError(
                    "Separator is not found, and chunk exceed the limit", searched
                )
            if self._eof:
                return None
            await self._wait("readuntil")
        return 1

    async def readuntil(self, separator: Any = b"\n") -> Any:
        separator = known(separator, b"\n")
        is_many = sys.version_info >= (3, 13) and isinstance(separator, tuple)
        separators = separator if is_many else (separator,)
        if not all(separators):
            raise ValueError("Separator should be at least one-byte string")
        self._begin_read("readuntil")
        count = await self._wait_for_separator(separators)
        if count is None:
            raise IncompleteReadError(self._take(len(self._buffer)), None)
        return self._take(count)

    async def readline(self) -> Any:
        self._begin_read("readline")
        try:
            count = await self._wait_for_separator((b"\n",))
        except LimitOverrunError as error:
            self._take(self._buffer.find(b"\n") + 1 or len(self._buffer))
            raise ValueError(error.args[0]) from None
        return self._take(len(self._buffer) if count is None else count)

    def __aiter__(self) -> Any:
        return self

    async def __anext__(self) -> Any:
        line = await self.readline()
        if not known(line, True):
            raise StopAsyncIteration
        return line


class FlowControlMixin(Protocol):
    _paused = _connection_lost = False

    def __init__(self, loop: Any = None) -> None:
        self._loop = asyncio._get_running_loop()
        self._drain_waiters: Any = []

    def pause_writing(self) -> None:
        self._paused = True

    def _wake_drainers(self, error: Any) -> None:
        for waiter in self._drain_waiters:
            if waiter.done():
                continue
            if error is None:
                waiter.set_result(None)
            else:
                waiter.set_exception(error)

    def resume_writing(self) -> None:
        self._paused = False
        self._wake_drainers(None)

    def connection_lost(self, exc: Any) -> None:
        self._connection_lost = True
        self._wake_drainers(exc)

    async def _drain_helper(self) -> None:
        if self._connection_lost:
            raise ConnectionResetError("Connection lost")
        if self._paused:
            waiter = asyncio.get_running_loop().create_future()
            self._drain_waiters.append(waiter)
            try:
                await waiter
            finally:
                self._drain_waiters.remove(waiter)


class StreamReaderProtocol(FlowControlMixin):
    _asks_for_data = True
    _site = 0
    _transport: Any = None

    def __init__(
        self, stream_reader: Any, client_connected_cb: Any = None, loop: Any = None
    ) -> None:
        super().__init__()
        self._stream_reader = stream_reader
        self._on_client = client_connected_cb
        self._closed = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._stream_reader.set_transport(transport)
        if known(self._on_client, None) is None:
            return
        writer = StreamWriter(transport, self, self._stream_reader, None)
        try:
            work = self._on_client(self._stream_reader, writer)
        except Exception:
            if sys.version_info >= (3, 14):
                transport.close()
            raise
        if not is_unknown(work) and asyncio.iscoroutine(work):
            self._task = asyncio.create_task(work)
            self._writer = weakref.ref(writer)
            self._task.add_done_callback(self._after_handler)

    def _after_handler(self, task: Any) -> None:
        """A handler that ends with the error of its lost connection has nothing left to do."""
        error = None if task.cancelled() else task.exception()
        is_lost = isinstance(error, (OSError, IncompleteReadError))
        if error is not None and (not is_lost or isinstance(error, TimeoutError)):
            cancelsim.report(
                "unretrieved-exception",
                f"the server's handler failed with {type(error).__name__}, which is only logged",
                self._site,
            )
        if sys.version_info >= (3, 11) and (task.cancelled() or error is not None):
            self._transport.close()
        elif sys.version_info >= (3, 13) and not self._transport.is_closing():
            if self._writer() is None:
                # The writer's finaliser closes it with a warning, so it still counts as leaked.
                self._transport._claim.abandon()
                self._transport.close()

    def connection_lost(self, exc: Any) -> None:
        if known(exc, None) is None:
            self._stream_reader.feed_eof()
        else:
            self._stream_reader.set_exception(exc)
        if not self._closed.done():
            self._closed.set_result(known(exc, None))
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        self._stream_reader.feed_data(data)

    def eof_received(self) -> Any:
        self._stream_reader.feed_eof()
        return True


class StreamWriter:
    _is_link_ = True

    def __init__(self, transport: Any, protocol: Any, reader: Any, loop: Any) -> None:
        self.transport = self._transport = transport
        self._protocol, self._reader = protocol, reader
        self._loop = asyncio._get_running_loop()

    def _is_modelled(self) -> bool:
        return isinstance(known(self.transport, None), SocketTransport)

    def write(self, data: Any) -> None:
        if self._is_modelled():
            self.transport.claim()
        self.transport.write(data)

    def writelines(self, data: Any) -> None:
        for line in [data] if is_unknown(data) else data:
            self.write(line)

    def write_eof(self) -> None:
        self.transport.write_eof()

    def can_write_eof(self) -> Any:
        return self.transport.can_write_eof()

    def close(self) -> None:
        self.transport.close()

    def is_closing(self) -> Any:
        return self.transport.is_closing()

    def get_extra_info(self, name: Any, default: Any = None) -> Any:
        return self.transport.get_extra_info(name, default)

    async def wait_closed(self) -> None:
        error = known(await self._protocol._closed, None)
        if error is not None:
            raise error

    async def drain(self) -> None:
        if known(self._reader, None) is not None and self._reader.exception() is not None:
            raise self._reader.exception()
        if known(self.transport.is_closing(), False):
            await asyncio.sleep(0)
        elif self._is_modelled() and self.transport._endpoint.is_stranger:
            if self.transport._endpoint.is_guessed_to_reset("drain"):
                await cancelsim.io("writer.drain", 0.001, None)
                self.transport._drop(self.transport._endpoint._failure)
                raise self.transport._endpoint._failure
            if cancelsim.choose(2):
                await cancelsim.io("writer.drain", 0.001, None)
                return
        await cancelsim.awaited(self._protocol._drain_helper)()

    if sys.version_info >= (3, 11):

        async def start_tls(self, sslcontext: Any, **options: Any) -> None:
            await cancelsim.io("writer.start_tls", 0.001, None)


async def open_connection(
    host: Any = None, port: Any = None, *, limit: Any = _LIMIT, **kwds: Any
) -> Any:
    reader = StreamReader(limit)
    protocol = StreamReaderProtocol(reader)
    transport, _ = await connect(asyncio.get_running_loop(), lambda: protocol, host, port)
    return reader, StreamWriter(transport, protocol, reader, None)


async def open_unix_connection(path: Any = None, *, limit: Any = _LIMIT, **kwds: Any) -> Any:
    return await open_connection(None, path, limit=limit)


async def start_server(
    client_connected_cb: Any,
    host: Any = None,
    port: Any = None,
    *,
    limit: Any = _LIMIT,
    **kwds: Any,
) -> Any:
    site = cancelsim.here()

    def make_protocol() -> StreamReaderProtocol:
        protocol = StreamReaderProtocol(StreamReader(limit), client_connected_cb)
        protocol._site = site
        return protocol

    return await _serve(asyncio.get_running_loop(), make_protocol, host, port, kwds)


async def start_unix_server(client_connected_cb: Any, path: Any = None, **kwds: Any) -> Any:
    return await start_server(client_connected_cb, path=path, **kwds)
