# The mended form of connection-left-open.py.
import asyncio

async def main():
    reader, writer = await asyncio.open_connection("db", 5432)
    try:
        writer.write(b"ping")
        await writer.drain()
        await reader.readline()
    finally:
        writer.close()

asyncio.run(main())
