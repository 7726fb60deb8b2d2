# A cancelled drain() leaves its data in the buffer, and the peer gets all of it.
import asyncio

SIZE = 20_000_000

async def count(reader, writer):
    await asyncio.sleep(0.3)
    print("received", len(await reader.read()))
    writer.close()

async def main():
    server = await asyncio.start_server(count, "127.0.0.1", 0, limit=1_000_000)
    reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    writer.write(b"x" * SIZE)
    try:
        await asyncio.wait_for(writer.drain(), 0.1)
    except asyncio.TimeoutError:
        print("drain timed out")
    writer.write_eof()
    print(await reader.read())
    writer.close()
    server.close()

asyncio.run(main())
