# The mended form of skipped-close.py.
import asyncio
import net

async def upload():
    link = await net.dial()
    try:
        await link.send()
    finally:
        try:
            await link.flush()
        finally:
            link.close()

async def main():
    try:
        await asyncio.wait_for(upload(), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
