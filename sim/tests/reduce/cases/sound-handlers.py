# In the plain run each handler ends before the next begins.
import asyncio, net

tasks = set()
lock = asyncio.Lock()
async def handle(i):
    async with lock:
        await net.write(i)
async def main():
    try:
        for i in range(10):
            await net.accept()
            t = asyncio.create_task(handle(i))
            tasks.add(t)
            t.add_done_callback(tasks.discard)
        await asyncio.gather(*tasks)
    finally:
        for t in tasks:
            t.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
asyncio.run(main())
