# The mended form of late-reply.py.
import asyncio
import net

waiters = []

async def request():
    waiters.append(asyncio.get_running_loop().create_future())
    return await waiters[-1]

def on_reply(reply):
    future = waiters.pop()
    if not future.done():
        future.set_result(reply)

async def main():
    try:
        await asyncio.wait_for(request(), 1)
    except TimeoutError:
        pass
    on_reply(await net.receive())

asyncio.run(main())
