# From 3.13 the writer that a handler lets go of is closed, and one that it keeps is not.
import asyncio

kept = []

async def greet(reader, writer):
    if await reader.readline() == b"keep\n":
        kept.append(writer)
    writer.write(b"hello")

async def main():
    server = await asyncio.start_server(greet, "127.0.0.1", 0)
    for request in (b"drop\n", b"keep\n"):
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(request)
        try:
            print(await asyncio.wait_for(reader.read(), 0.5))
        except asyncio.TimeoutError:
            print("still open")
        writer.close()
    server.close()

asyncio.run(main())
