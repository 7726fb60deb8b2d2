import asyncio, net
lock = asyncio.Lock()
async def client(name):
    data = await net.fetch(name)
    async with lock:
        await net.write(data)
    print(f"{name} done")
async def main():
    tasks = []
    for i in range(10):
        tasks.append(asyncio.create_task(client(f"c{i}")))
    try:
        await asyncio.gather(*tasks)
    finally:
        for t in tasks:
            t.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
asyncio.run(main())
