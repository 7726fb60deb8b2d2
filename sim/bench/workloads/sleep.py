import asyncio


async def worker(index, rounds):
    count = 0
    delay = (index * 37 % 997 + 500) * 0.125
    for _ in range(rounds):
        await asyncio.sleep(delay)
        count += 1
    return count
