# A client is orphaned only if its reply comes as another's fails.
import asyncio, net

sem = asyncio.Semaphore(3)
async def client(i):
    await net.recv()
    async with sem:
        return await net.get(i)
async def main():
    try:
        async with asyncio.timeout(10):
            results = await asyncio.gather(*(client(i) for i in range(10)))
        for r in results:
            print(r)
    except TimeoutError:
        print("late")
asyncio.run(main())
