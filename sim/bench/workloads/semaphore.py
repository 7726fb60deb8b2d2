import asyncio

permits = asyncio.Semaphore(4)


async def worker(index, rounds):
    count = 0
    for _ in range(rounds):
        async with permits:
            await asyncio.sleep(0.125)
        count += 1
    return count
