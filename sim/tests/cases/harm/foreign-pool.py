# Another library's connection is never given back.
import asyncio
import net

async def query(pool):
    connection = await pool.acquire()
    await connection.fetch("select 1")
    await pool.release(connection)

async def main():
    try:
        await asyncio.wait_for(query(net.pool), 1)
    except TimeoutError:
        pass
    await net.idle()

asyncio.run(main())
