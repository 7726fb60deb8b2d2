import asyncio, net
lock = asyncio.Lock()
async def client(i):
    await net.read()
    async with lock:
        await net.write(i)
async def main():
    tasks = [asyncio.create_task(client(i)) for i in range(10)]
    try:
        for t in tasks:
            await t
    finally:
        for t in tasks:
            t.cancel()
asyncio.run(main())
