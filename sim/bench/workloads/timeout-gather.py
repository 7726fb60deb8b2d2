import asyncio


async def fetch():
    await asyncio.sleep(5)


async def worker(index, rounds):
    count = 0
    limit = (index % 16 + 8) * 0.125
    for _ in range(rounds):
        try:
            await asyncio.wait_for(asyncio.gather(fetch(), fetch(), fetch()), limit)
        except asyncio.TimeoutError:
            count += 1
    return count
