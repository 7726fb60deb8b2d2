import asyncio


async def produce(queue, rounds):
    for item in range(rounds):
        await queue.put(item)


async def worker(index, rounds):
    count = 0
    queue = asyncio.Queue(2)
    asyncio.create_task(produce(queue, rounds))
    for _ in range(rounds):
        count += await queue.get()
    return count
