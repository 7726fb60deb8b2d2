import asyncio


async def reply(delay):
    await asyncio.sleep(delay)
    return 1


async def worker(index, rounds):
    count = 0
    for _ in range(rounds):
        fast = asyncio.create_task(reply(1))
        slow = asyncio.create_task(reply(2))
        await asyncio.wait([fast, slow], return_when=asyncio.FIRST_COMPLETED)
        count += await asyncio.shield(slow)
    return count
