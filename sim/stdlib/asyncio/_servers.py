"""Servers, which close differently from version to version."""
# runtimes: ON_CPYTHON

import asyncio
import sys
from typing import Any

from .._network import Listener
from .._polling import when_polled
from .._strangers import Visitors
from ._transports import SocketTransport


class AbstractServer:
    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self: Any, *_: object) -> None:
        self.close()
        await self.wait_closed()


class Server(AbstractServer):
    _forever: Any = None
    _visitors: Any = None
    _poll: Any = None

    def __init__(self, loop: Any, listener: Listener, make_protocol: Any) -> None:
        self._loop, self._make_protocol = loop, make_protocol
        self.sockets: Any = (listener,)
        self._clients: Any = []
        self._waiters: Any = []  # None once it is closed and has no client

    def get_loop(self) -> Any:
        return self._loop

    def is_serving(self) -> bool:
        return self._visitors is not None

    def _listen(self) -> None:
        if not self.is_serving():
            listener = self.sockets[0]
            listener.is_listening = True
            listener.watcher = self._watch
            self._visitors = Visitors(listener)

    def _watch(self) -> None:
        if self._poll is None:
            self._poll = when_polled(self._loop, self._accept)

    def _accept(self) -> None:
        self._poll = None
        while self.sockets and self.sockets[0].backlog:
            self._loop.call_soon(self._attach, self.sockets[0].backlog.pop(0))

    def _attach(self, endpoint: Any) -> None:
        if not self.sockets:
            endpoint.close()
            return
        transport = SocketTransport(self._loop, endpoint, self._make_protocol())
        transport._server = self
        self._clients.append(transport)

    def _detach(self, transport: Any) -> None:
        self._clients.remove(transport)
        self._wake_if_over()

    def _wake_if_over(self) -> None:
        if not self.sockets and not self._clients:
            waiters, self._waiters = self._waiters, None
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(None)

    def close(self) -> None:
        if not self.sockets:
            return
        self.sockets[0].close()
        self.sockets = ()
        if self._visitors is not None:
            self._visitors.stop()
            self._visitors = None
        if self._forever is not None:
            self._forever.cancel()
        self._wake_if_over()

    if sys.version_info >= (3, 13):

        def close_clients(self) -> None:
            for transport in self._clients:
                transport.close()

        def abort_clients(self) -> None:
            for transport in self._clients:
                transport.abort()

    async def start_serving(self) -> None:
        self._listen()
        await asyncio.sleep(0)

    async def serve_forever(self) -> None:
        if self._forever is not None or not self.sockets:
            raise RuntimeError("the server is closed, or is being served already")
        self._listen()
        self._forever = self._loop.create_future()
        try:
            await self._forever
        except asyncio.CancelledError:
            self.close()
            if sys.version_info >= (3, 13):
                self.close_clients()
            await self.wait_closed()
            raise
        finally:
            self._forever = None

    async def wait_closed(self) -> None:
        if self._waiters is None or (sys.version_info < (3, 12) and not self.sockets):
            return
        self._waiters.append(self._loop.create_future())
        await self._waiters[-1]


async def _serve(loop: Any, make_protocol: Any, host: Any, port: Any, options: Any) -> Server:
    # Resolving even a numeric address takes a task, and so three turns of the loop.
    for _ in range(0 if "path" in options or "sock" in options else 3):
        await asyncio.sleep(0)
    port = options.get("path", options.get("sock", port))
    server = Server(loop, Listener(host, port), make_protocol)
    if options.get("start_serving", True):
        await server.start_serving()
    return server
