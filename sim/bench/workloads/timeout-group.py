import asyncio


async def fetch():
    await asyncio.sleep(5)


async def worker(index, rounds):
    count = 0
    limit = (index % 16 + 8) * 0.125
    for _ in range(rounds):
        try:
            async with asyncio.timeout(limit):
                async with asyncio.TaskGroup() as group:
                    group.create_task(fetch())
                    group.create_task(fetch())
                    group.create_task(fetch())
        except TimeoutError:
            count += 1
    return count
