import asyncio, net, time
lock = asyncio.Lock()
async def main():
    t0 = time.monotonic()
    await net.query()
    await lock.acquire()
    if int((time.monotonic() - t0) * 1000) // 100 > 7:
        await net.report()
    lock.release()
asyncio.run(main())
