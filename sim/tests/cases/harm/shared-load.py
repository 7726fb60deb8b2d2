# After aio-libs/async-lru#10: one caller's timeout kills the load that another shares.
import asyncio
import net

loads = {}

async def profile(user):
    if user not in loads:
        loads[user] = asyncio.ensure_future(net.load(user))
    return await loads[user]

async def request(patience):
    try:
        await asyncio.wait_for(profile(7), patience)
    except TimeoutError:
        print("timed out")

async def main():
    await asyncio.gather(request(0.1), request(1), return_exceptions=True)

asyncio.run(main())
