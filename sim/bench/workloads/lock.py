import asyncio

lock = asyncio.Lock()


async def worker(index, rounds):
    count = 0
    for _ in range(rounds):
        async with lock:
            await asyncio.sleep(0.125)
        count += 1
    return count
