import asyncio


async def worker(index, rounds):
    seen = {}
    for number in range(rounds):
        key = f"job-{number % 20}"
        seen[key] = seen.get(key, 0) + 1
        await asyncio.sleep(1)
    return len(seen)
