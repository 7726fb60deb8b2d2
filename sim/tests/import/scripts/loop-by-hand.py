import asyncio


async def w(n):
    try:
        await asyncio.sleep(n)
        print("w", n)
    finally:
        print("fin", n)


async def main():
    asyncio.ensure_future(w(1))
    await w(0.02)


loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
try:
    loop.run_until_complete(main())
finally:
    pending = asyncio.all_tasks(loop)
    for t in pending:
        t.cancel()
    loop.run_until_complete(asyncio.gather(*pending, return_exceptions=True))
    loop.close()
