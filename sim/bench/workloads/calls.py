import asyncio


async def mix(a, b):
    return (a * 31 + b) % 1009


async def worker(index, rounds):
    count = 0
    for _ in range(rounds):
        count = await mix(count, index)
        if count % 16 == 0:
            await asyncio.sleep(0)
    return count
