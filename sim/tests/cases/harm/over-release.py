# A cancelled acquire is released all the same, and the semaphore gains a permit.
import asyncio
import net

permits = asyncio.Semaphore(1)

async def job():
    try:
        await permits.acquire()
        await net.write()
    finally:
        permits.release()

async def main():
    async with permits:
        try:
            await asyncio.wait_for(job(), 1)
        except TimeoutError:
            pass
    await job()

asyncio.run(main())
