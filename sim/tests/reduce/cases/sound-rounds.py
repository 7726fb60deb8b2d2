# Each client goes round five times.
import asyncio, net

lock = asyncio.Lock()
async def client(i):
    for n in range(5):
        await net.think()
        async with lock:
            await net.write(i, n)
async def main():
    await asyncio.gather(*(client(i) for i in range(10)))
asyncio.run(main())
