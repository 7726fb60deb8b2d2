import asyncio, net
sem = asyncio.Semaphore(3)
async def fetch(url):
    async with sem:
        return await net.get(url)
async def main():
    urls = [f"http://x/{i}" for i in range(10)]
    results = await asyncio.gather(*[fetch(u) for u in urls], return_exceptions=True)
    for r in results:
        if isinstance(r, Exception):
            print("failed", r)
    print(len(results))
asyncio.run(main())
