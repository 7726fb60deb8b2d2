# The clean-up is for errors, and a cancel passes it by.
import asyncio
import net

async def connect():
    link = await net.dial()
    try:
        await link.handshake()
    except Exception:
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
