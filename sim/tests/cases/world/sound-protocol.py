# A protocol whose peer may answer, stall or hang up.
import asyncio

class Client(asyncio.Protocol):
    def __init__(self, reply):
        self.reply = reply

    def data_received(self, data):
        if not self.reply.done():
            self.reply.set_result(data)

    def connection_lost(self, error):
        self.data_received(b"")

async def main():
    loop = asyncio.get_running_loop()
    reply = loop.create_future()
    transport, _ = await loop.create_connection(lambda: Client(reply), "db", 5432)
    try:
        transport.write(b"ping")
        await reply
    finally:
        transport.close()

asyncio.run(main())
