# The mended form of mpy-server.py.
# cancelsim: explore={"max_cancels": 0}
import asyncio

async def handle(reader, writer):
    try:
        await asyncio.wait_for(reader.readline(), 2)
    except asyncio.TimeoutError:
        pass
    finally:
        await writer.wait_closed()

async def main():
    server = await asyncio.start_server(handle, "0.0.0.0", 80)
    await server.wait_closed()

asyncio.run(main())
