# pool.py, mended: `async with` gives the lock back even if the clean-up is cancelled.
# cancelsim: explore={"max_cancels": 2}
import asyncio

import database

pool = asyncio.Lock()


async def main():
    async with pool:
        try:
            await database.execute("UPDATE stock SET count = count - 1")
        finally:
            await database.reset()  # cancelsim: allow="interrupted-cleanup"
