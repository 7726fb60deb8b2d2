# A cancel in the clean-up skips the rest of it.
import asyncio
import net

async def upload():
    link = await net.dial()
    try:
        await link.send()
    finally:
        await link.flush()
        link.close()

async def main():
    try:
        await asyncio.wait_for(upload(), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
