"""Work in a thread, which a scope's cancel waits for unless it may be abandoned."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

from .._threads import Strand
from .._values import known
from ._locks import CapacityLimiter
from ._scopes import CancelScope

_limiter = CapacityLimiter(40)


def current_default_thread_limiter() -> CapacityLimiter:
    return _limiter


def _work(loop: Any, future: Any, func: Any, args: Any) -> None:
    try:
        settle, outcome = future.set_result, func(*args)
    except BaseException as error:
        settle, outcome = future.set_exception, error
    if not loop.is_closed():
        loop.call_soon_threadsafe(lambda: future.cancelled() or settle(outcome))


async def run_sync(
    func: Any,
    *args: Any,
    abandon_on_cancel: Any = False,
    cancellable: Any = None,
    limiter: Any = None,
) -> Any:
    await asyncio.sleep(0)
    abandons = known(cancellable, None) or abandon_on_cancel
    loop = asyncio.get_running_loop()
    async with known(limiter, None) or _limiter:
        with CancelScope(shield=not abandons) as scope:
            future = loop.create_future()
            strand = Strand(lambda: _work(loop, future, func, args))
            strand.caller = (loop, scope if abandons else scope._parent)
            strand.start()
            return await future
