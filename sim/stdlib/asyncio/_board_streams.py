"""MicroPython's streams. They keep no buffer, so a cancelled read loses what it has gathered."""
# runtimes: ON_MICROPYTHON

import asyncio
from typing import Any

import cancelsim  # type: ignore[import-not-found]
from cancelsim import is_unknown

from .._claims import Claim
from .._network import REFUSED, Listener, connect_to_own, is_own_address
from .._strangers import Stranger, Visitors
from .._values import known

_board: Any = asyncio
_POLL, _READABLE, _WRITABLE = 3, 1, 4  # of a stream's ioctl


async def _set(flag: Any) -> None:
    flag.set()


async def _poll(is_ready: Any, flag: Any) -> None:
    """It gives way even if it is ready. A flag goes through the same poller as a socket."""
    if is_ready():
        cancelsim.spawn(_set(flag))
    flag.clear()
    await flag.wait()


class _Socket:
    def __init__(self, endpoint: Any) -> None:
        self.endpoint = endpoint
        self._claim = Claim("a connection")
        self.readable, self.writable = _board.ThreadSafeFlag(), _board.ThreadSafeFlag()
        endpoint.watcher = self._on_change

    def _on_change(self) -> None:
        if self.endpoint.is_readable() or self.endpoint.is_closed:
            self.readable.set()
        if self.endpoint.is_closed or self.endpoint.is_writable():
            self.writable.set()

    def claim(self) -> None:
        if not self.endpoint.is_closed:
            self._claim.use()

    async def wait(self, event: int, wants_end: bool) -> None:
        endpoint = self.endpoint
        self.claim()
        if event == _READABLE:
            endpoint.expect(wants_end)
        is_ready = endpoint.is_readable if event == _READABLE else endpoint.is_writable
        flag = self.readable if event == _READABLE else self.writable
        await _poll(lambda: endpoint.is_closed or is_ready(), flag)

    def _require_open(self) -> None:
        if self.endpoint.is_closed:
            raise OSError(9)

    def read(self, n: Any = -1) -> Any:
        self._require_open()
        if not self.endpoint.is_readable():
            return None
        most = 1 << 30 if known(n, 1) < 0 else known(n, 1)
        data = self.endpoint.receive(most)
        # It reads on until it has enough, and so meets an error that lies behind the data.
        if 0 < len(known(data, b"")) < most:
            self.endpoint.receive(0)
        return data

    def setsockopt(self, *_: object) -> None:
        pass

    def readline(self) -> Any:
        return self.read(known(self.endpoint.inbox, b"").find(b"\n") + 1 or -1)

    def readinto(self, buffer: Any) -> Any:
        data = self.read(len(buffer))
        if not is_unknown(data) and data is not None:
            buffer[: len(data)] = data
        return None if known(data, b"") is None else len(data)

    def write(self, data: Any) -> Any:
        self._require_open()
        self.claim()
        rest = self.endpoint.send(data.encode() if isinstance(known(data, b""), str) else data)
        return len(known(data, b"")) - len(rest)

    def close(self) -> None:
        self.endpoint.close()
        self._on_change()
        self._claim.close()


class Stream:
    """It is over one of these models' sockets, an unknown such as a UART, or the program's own
    object with an ioctl."""

    _is_link_ = True

    def __init__(self, s: Any, e: Any = None) -> None:
        self.s = s
        self.e = {} if known(e, None) is None else e
        self.out_buf = b""

    def get_extra_info(self, v: Any) -> Any:
        return self.e[v]

    def close(self) -> None:
        pass

    async def wait_closed(self) -> None:
        self.s.close()

    async def aclose(self) -> None:
        self.s.close()

    async def _wait(self, event: int, wants_end: bool = False) -> None:
        if is_unknown(self.s):
            await cancelsim.io("stream.read" if event == _READABLE else "stream.drain", 0.001, None)
        elif isinstance(self.s, _Socket):
            await self.s.wait(event, wants_end)
        else:
            await _board.sleep_ms(0)
            while not self.s.ioctl(_POLL, event):
                await _board.sleep_ms(1)

    def _is_guessed_to_reset(self, call: str) -> bool:
        return isinstance(known(self.s, None), _Socket) and self.s.endpoint.is_guessed_to_reset(
            call
        )

    async def _gather(self, call: str, read: Any, is_whole: Any, at_end: Any = None) -> Any:
        self._is_guessed_to_reset(call)
        gathered = b""
        while True:
            await self._wait(_READABLE)
            piece = read(gathered)
            if is_unknown(piece):
                return piece
            if piece is None:
                continue
            if not piece and at_end is not None:
                raise at_end
            gathered += piece
            if not piece or is_whole(gathered):
                return gathered

    async def read(self, n: Any = -1) -> Any:
        return await self._gather("read", lambda _: self.s.read(n), lambda _: known(n, 1) >= 0)

    async def readexactly(self, n: Any) -> Any:
        if not known(n, 1):
            return b""
        return await self._gather(
            "readexactly",
            lambda got: self.s.read(n - len(got)),
            lambda got: len(got) >= known(n, 1),
            EOFError,
        )

    async def readline(self) -> Any:
        return await self._gather(
            "readline", lambda _: self.s.readline(), lambda got: got[-1] == 10
        )

    async def readinto(self, buf: Any) -> Any:
        self._is_guessed_to_reset("readinto")
        await self._wait(_READABLE)
        return self.s.readinto(buf)

    def write(self, buf: Any) -> None:
        if is_unknown(self.s) or is_unknown(buf):
            self.s.write(buf)
            return
        written = 0 if self.out_buf else known(self.s.write(buf), len(buf)) or 0
        if written < len(buf):
            self.out_buf += buf[written:]

    async def drain(self) -> None:
        is_remote = isinstance(known(self.s, None), _Socket) and self.s.endpoint.is_stranger
        if self._is_guessed_to_reset("drain"):
            await cancelsim.io("stream.drain", 0.001, None)
            self.s.endpoint._reset()
            raise self.s.endpoint._failure
        if (is_remote or is_unknown(self.s)) and cancelsim.choose(2):
            await cancelsim.io("stream.drain", 0.001, None)
        elif not self.out_buf:
            await _board.sleep_ms(0)
        # What was sent before a cancel stays in the buffer, and is sent again.
        rest = self.out_buf
        while rest:
            await self._wait(_WRITABLE)
            rest = rest[self.s.write(rest) or 0 :]
        self.out_buf = b""

    async def awrite(self, buf: Any, off: Any = 0, sz: Any = -1) -> None:
        if known(off, 0) or known(sz, -1) != -1:
            buf = buf[off:] if known(sz, -1) == -1 else buf[off : off + sz]
        self.write(buf)
        await self.drain()

    async def awritestr(self, buf: Any) -> None:
        await self.awrite(buf)


StreamReader = Stream
StreamWriter = Stream


async def open_connection(
    host: Any, port: Any, ssl: Any = None, server_hostname: Any = None
) -> Any:
    if is_own_address(host, port):
        endpoint = connect_to_own(host, port)
        await _poll(lambda: True, _board.ThreadSafeFlag())
        if endpoint is None:
            endpoint = Stranger(None, None)
            endpoint.is_reset, endpoint.error = True, REFUSED
    else:
        await cancelsim.awaited(cancelsim.unknown("connect"))()
        endpoint = Stranger(None, (host, port))
    stream = Stream(_Socket(endpoint))
    stream.s._claim.open()
    return stream, stream


class _Server:
    """Waiting for it to close waits for its task alone, and not for its clients."""

    state = False
    task: Any = None

    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
        await self.wait_closed()

    def close(self) -> None:
        self.state = True
        self.task.cancel()

    async def wait_closed(self) -> None:
        await self.task

    async def _serve(self, listener: Listener, callback: Any) -> None:
        called = _board.ThreadSafeFlag()
        listener.watcher = called.set
        visitors = Visitors(listener)
        try:
            while True:
                await _poll(lambda: len(listener.backlog) > 0, called)
                if not listener.backlog:
                    continue
                endpoint = listener.backlog.pop(0)
                stream = Stream(_Socket(endpoint), {"peername": endpoint.peer_address})
                asyncio.create_task(cancelsim.awaited(callback)(stream, stream))
        except asyncio.CancelledError:
            visitors.stop()
            listener.close()
            if not self.state:
                raise


async def start_server(cb: Any, host: Any, port: Any, backlog: Any = 5, ssl: Any = None) -> Any:
    listener = Listener(host, port)
    listener.is_listening = True
    server = _Server()
    server.task = asyncio.create_task(server._serve(listener, cb))
    try:
        await _board.sleep_ms(0)
    except asyncio.CancelledError:
        server.task.cancel()
        raise
    return server
