import asyncio

import database

pool = asyncio.Lock()


async def main():
    await pool.acquire()
    try:
        await database.execute("UPDATE stock SET count = count - 1")
    finally:
        await database.reset()
        pool.release()
