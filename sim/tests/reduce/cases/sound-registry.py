# What tells the clients apart is a key.
import asyncio, net

lock = asyncio.Lock()
online = set()
async def client(i):
    online.add(i)
    try:
        await net.recv()
        async with lock:
            await net.write()
    finally:
        online.discard(i)
async def main():
    await asyncio.gather(*(client(i) for i in range(10)))
    assert not online
asyncio.run(main())
