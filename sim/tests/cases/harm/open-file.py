# A file stays open.
import asyncio
import net

async def download():
    file = open("out", "wb")
    file.write(await net.read())
    file.close()

async def main():
    try:
        await asyncio.wait_for(download(), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
