# The mended form of narrow-handler.py.
import asyncio
import net

async def connect():
    link = await net.dial()
    try:
        await link.handshake()
    except BaseException:
        link.abort()
        raise
    net.links.append(link)

async def main():
    try:
        await asyncio.wait_for(connect(), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
