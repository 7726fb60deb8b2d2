import asyncio, time, net
async def main():
    await net.x()
    t = time.monotonic()
    for _ in range(3):
        await asyncio.sleep(0.1)
    assert time.monotonic() < t + 0.1 + 0.1 + 0.1
asyncio.run(main())
