# Each client tests which attempt it is at.
import asyncio, net

sem = asyncio.Semaphore(2)
async def client():
    for attempt in range(3):
        try:
            async with asyncio.timeout(2):
                async with sem:
                    return await net.get()
        except TimeoutError:
            if attempt == 2:
                return None
async def main():
    await asyncio.gather(*(client() for _ in range(10)))
asyncio.run(main())
