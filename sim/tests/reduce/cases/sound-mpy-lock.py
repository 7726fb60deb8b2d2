import asyncio, net
lock = asyncio.Lock()
async def client():
    await net.request()
    async with lock:
        await net.write()
async def main():
    await asyncio.gather(*(client() for _ in range(10)))
asyncio.run(main())
