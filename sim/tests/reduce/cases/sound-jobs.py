# Workers do each job under a deadline.
import asyncio, net

async def worker(name, q):
    while True:
        job = await q.get()
        try:
            await asyncio.wait_for(net.do(job), 5)
        except TimeoutError:
            print(name, "gave up", job)
        finally:
            q.task_done()
async def main():
    q = asyncio.Queue()
    for j in range(20):
        q.put_nowait(j)
    ws = [asyncio.create_task(worker(f"w{i}", q)) for i in range(10)]
    try:
        await q.join()
    finally:
        for w in ws:
            w.cancel()
        await asyncio.gather(*ws, return_exceptions=True)
asyncio.run(main())
