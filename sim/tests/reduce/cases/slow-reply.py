import asyncio, net, time
lock = asyncio.Lock()
async def main():
    t0 = time.monotonic()
    await net.query()
    await lock.acquire()
    if (time.monotonic() - t0) * 1000 > 250:
        await net.report()
    lock.release()
asyncio.run(main())
