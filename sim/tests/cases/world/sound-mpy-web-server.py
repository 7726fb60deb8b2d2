# Clients come at any time beside a loop that never ends.
import asyncio
async def serve(reader, writer):
    try:
        await asyncio.wait_for(reader.readline(), 5)
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n")
        await writer.drain()
    except (asyncio.TimeoutError, OSError):
        pass
    finally:
        writer.close()
        await writer.wait_closed()
async def main():
    await asyncio.start_server(serve, "0.0.0.0", 80)
    while True:
        await asyncio.sleep(5)
asyncio.run(main())
