"""The loop's dealings with the world, each added if the program names it. Others are unknown."""
# runtimes: ON_CPYTHON

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._signals import add_loop_handler, remove_loop_handler
from .._values import known
from ..asyncio._servers import _serve
from ..asyncio._threads import _set_executor, _submit, wrap_future
from ..asyncio._transports import connect
from ..asyncio._watchers import unwatch, watch


def _method(function: Any) -> Any:
    cancelsim.extend_loop(function.__name__, function)
    return function


@_method
def run_in_executor(loop: Any, executor: Any, func: Any, *args: Any) -> Any:
    return wrap_future(_submit(loop, executor, func, args, {}), loop=loop)


@_method
def set_default_executor(loop: Any, executor: Any) -> None:
    _set_executor(loop, known(executor, None))


@_method
def add_signal_handler(loop: Any, sig: Any, callback: Any, *args: Any) -> None:
    add_loop_handler(loop, sig, callback, *args)


@_method
def remove_signal_handler(loop: Any, sig: Any) -> bool:
    return remove_loop_handler(sig)


@_method
async def create_connection(
    loop: Any, protocol_factory: Any, host: Any = None, port: Any = None, **options: Any
) -> Any:
    return await connect(loop, protocol_factory, host, port)


@_method
async def create_unix_connection(
    loop: Any, protocol_factory: Any, path: Any = None, **options: Any
) -> Any:
    return await connect(loop, protocol_factory, None, path)


@_method
async def create_server(
    loop: Any, protocol_factory: Any, host: Any = None, port: Any = None, **options: Any
) -> Any:
    return await _serve(loop, protocol_factory, host, port, options)


@_method
async def create_unix_server(
    loop: Any, protocol_factory: Any, path: Any = None, **options: Any
) -> Any:
    return await _serve(loop, protocol_factory, None, None, {**options, "path": path})


@_method
async def create_datagram_endpoint(
    loop: Any, protocol_factory: Any, *args: Any, **options: Any
) -> Any:
    transport = await cancelsim.awaited(cancelsim.unknown("loop.create_datagram_endpoint"))()
    protocol = protocol_factory()
    protocol.connection_made(transport)
    watch(
        transport,
        lambda: protocol.datagram_received(
            cancelsim.unknown("a datagram"), cancelsim.unknown("its sender")
        ),
    )
    return transport, protocol


@_method
def add_reader(loop: Any, fd: Any, callback: Any, *args: Any) -> None:
    watch(("read", known(fd, None)), lambda: callback(*args))


@_method
def remove_reader(loop: Any, fd: Any) -> bool:
    return unwatch(("read", known(fd, None)))


@_method
def add_writer(loop: Any, fd: Any, callback: Any, *args: Any) -> None:
    watch(("write", known(fd, None)), lambda: callback(*args))


@_method
def remove_writer(loop: Any, fd: Any) -> bool:
    return unwatch(("write", known(fd, None)))
