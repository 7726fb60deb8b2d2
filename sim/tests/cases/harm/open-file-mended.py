# The mended form of open-file.py.
import asyncio
import net

async def download():
    with open("out", "wb") as file:
        file.write(await net.read())

async def main():
    try:
        await asyncio.wait_for(download(), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
