# A cancel leaves the connection open.
import asyncio

async def main():
    reader, writer = await asyncio.open_connection("db", 5432)
    writer.write(b"ping")
    await writer.drain()
    await reader.readline()
    writer.close()

asyncio.run(main())
