# The server of the asyncio manual, with any two clients.
import asyncio

async def echo(reader, writer):
    try:
        while data := await reader.read(100):
            writer.write(data)
            await writer.drain()
    finally:
        writer.close()

async def main():
    server = await asyncio.start_server(echo, "127.0.0.1", 8888)
    async with server:
        await server.serve_forever()

asyncio.run(main())
