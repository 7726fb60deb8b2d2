# The mended form of unbound-in-finally.py.
import asyncio
import net

async def query():
    connection = await net.connect()
    try:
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
