# The mended form of wait-leaves-child.py.
import asyncio
import net

queue, closed = asyncio.Queue(), asyncio.Event()

async def take():
    tasks = [asyncio.create_task(queue.get()), asyncio.create_task(closed.wait())]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()

async def main():
    try:
        await asyncio.wait_for(take(), 1)
    except TimeoutError:
        pass
    queue.put_nowait(1)
    await net.idle()

asyncio.run(main())
