# The mended form of hang-behind-heartbeat.py.
import asyncio
import net

async def worker(queue):
    while True:
        item = await queue.get()
        try:
            await asyncio.wait_for(net.write(item), 1)
        except TimeoutError:
            print("slow")
        finally:
            queue.task_done()

async def heartbeat():
    while True:
        await asyncio.sleep(1)

async def main():
    queue = asyncio.Queue()
    queue.put_nowait(1)
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(worker(queue)), group.create_task(heartbeat())]
        await queue.join()
        for task in tasks:
            task.cancel()

asyncio.run(main())
