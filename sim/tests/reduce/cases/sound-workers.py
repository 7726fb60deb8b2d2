import asyncio, net
async def worker(q):
    while True:
        job = await q.get()
        if job is None:
            return
        await net.process(job)
async def main():
    q = asyncio.Queue(4)
    async with asyncio.TaskGroup() as tg:
        for _ in range(10):
            tg.create_task(worker(q))
        for i in range(20):
            await q.put(i)
        for _ in range(10):
            await q.put(None)
asyncio.run(main())
