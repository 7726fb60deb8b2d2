import asyncio


async def signal(ready, rounds):
    for _ in range(rounds):
        await asyncio.sleep(0.5)
        ready.set()


async def worker(index, rounds):
    count = 0
    ready = asyncio.Event()
    asyncio.create_task(signal(ready, rounds))
    for _ in range(rounds):
        await ready.wait()
        ready.clear()
        count += 1
    return count
