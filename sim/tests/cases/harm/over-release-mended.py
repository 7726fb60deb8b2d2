# The mended form of over-release.py.
import asyncio
import net

permits = asyncio.Semaphore(1)

async def job():
    await permits.acquire()
    try:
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
