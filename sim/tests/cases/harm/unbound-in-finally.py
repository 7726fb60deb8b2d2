# An error that only a cancel brings about takes its place.
import asyncio
import net

async def query():
    try:
        connection = await net.connect()
        await connection.execute()
    finally:
        connection.close()

async def main():
    try:
        await asyncio.wait_for(query(), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
