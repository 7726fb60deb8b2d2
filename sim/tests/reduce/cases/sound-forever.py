import asyncio, net
sem = asyncio.Semaphore(2)
async def client(i):
    while True:
        async with sem:
            await net.poll(i)
        await asyncio.sleep(1)
async def main():
    await asyncio.gather(*(client(i) for i in range(10)))
asyncio.run(main())
