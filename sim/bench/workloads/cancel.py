import asyncio


async def serve():
    try:
        await asyncio.sleep(60)
    finally:
        await asyncio.sleep(0.25)


async def worker(index, rounds):
    count = 0
    for _ in range(rounds):
        server = asyncio.create_task(serve())
        await asyncio.sleep(1)
        server.cancel()
        try:
            await server
        except asyncio.CancelledError:
            count += 1
    return count
