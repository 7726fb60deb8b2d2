# The mended form of foreign-pool.py.
import asyncio
import net

async def query(pool):
    connection = await pool.acquire()
    try:
        await connection.fetch("select 1")
    finally:
        await pool.release(connection)

async def main():
    try:
        await asyncio.wait_for(query(net.pool), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
