import asyncio, net, time
async def main():
    tokens, last = 2.0, time.monotonic()
    while True:
        now = time.monotonic()
        tokens, last = min(2.0, tokens + (now - last) * 5), now
        if tokens < 1:
            await asyncio.sleep((1 - tokens) / 5)
        tokens -= 1
        await net.send()
asyncio.run(main())
