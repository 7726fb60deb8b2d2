"""Calls back into the loop from a worker of to_thread."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

from .._threads import current_strand
from ..asyncio._threads import run_coroutine_threadsafe
from ..concurrent.futures._futures import CancelledError, Future
from ._scopes import _MESSAGE, _cancelled_scope, _move


def _caller() -> Any:
    if current_strand().caller is None:
        raise RuntimeError("This function can only be run from an AnyIO worker thread")
    return current_strand().caller


def check_cancelled() -> None:
    if _cancelled_scope(_caller()[1]) is not None:
        raise asyncio.CancelledError(_MESSAGE)


async def _run_in_scope(scope: Any, func: Any, args: Any) -> Any:
    _move(asyncio.current_task(), scope)
    try:
        return await func(*args)
    except asyncio.CancelledError as cancel:
        raise CancelledError(*cancel.args) from None
    finally:
        _move(asyncio.current_task(), None)


def run(func: Any, *args: Any) -> Any:
    loop, scope = _caller()
    return run_coroutine_threadsafe(_run_in_scope(scope, func, args), loop).result()


def run_sync(func: Any, *args: Any) -> Any:
    future = Future()
    _caller()[0].call_soon_threadsafe(future._settle_by, func, args, {})
    return future.result()
