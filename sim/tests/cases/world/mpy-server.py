# A slow client makes the handler leave its socket open.
# cancelsim: explore={"max_cancels": 0}
import asyncio

async def handle(reader, writer):
    try:
        await asyncio.wait_for(reader.readline(), 2)
        await writer.wait_closed()
    except asyncio.TimeoutError:
        pass

async def main():
    server = await asyncio.start_server(handle, "0.0.0.0", 80)
    await server.wait_closed()

asyncio.run(main())
