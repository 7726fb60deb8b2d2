"""The three kinds of checkpoint."""
# runtimes: ON_CPYTHON

import asyncio

from ._scopes import CancelScope, _cancelled_scope, _scope_of


async def checkpoint() -> None:
    await asyncio.sleep(0)


async def checkpoint_if_cancelled() -> None:
    if _cancelled_scope(_scope_of.get(asyncio.current_task())) is not None:
        while True:
            await asyncio.sleep(0)


async def cancel_shielded_checkpoint() -> None:
    with CancelScope(shield=True):
        await asyncio.sleep(0)
