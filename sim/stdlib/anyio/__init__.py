"""anyio 4 on asyncio. Its sockets, files and processes are unknown."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

from ._scopes import CancelScope


def run(func: Any, *args: Any, backend: Any = "asyncio", backend_options: Any = None) -> Any:
    return asyncio.run(func(*args))


async def sleep(delay: Any) -> None:
    await asyncio.sleep(delay)


async def sleep_forever() -> None:
    await asyncio.Event().wait()


async def sleep_until(deadline: Any) -> None:
    await asyncio.sleep(deadline - current_time())


def current_time() -> Any:
    return asyncio.get_running_loop().time()


def get_cancelled_exc_class() -> Any:
    return asyncio.CancelledError


async def aclose_forcefully(resource: Any) -> None:
    with CancelScope() as scope:
        scope.cancel()
        await resource.aclose()
