# The order of those who hold a permit has no bearing.
import asyncio, net

sem = asyncio.Semaphore(5)
async def client():
    await net.recv()
    async with sem:
        await net.open()
        await net.query()
        await net.log()
async def main():
    await asyncio.gather(*(client() for _ in range(10)))
asyncio.run(main())
