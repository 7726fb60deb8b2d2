# close() is called from the task that it cancels, and dies half way.
import asyncio
import net

class Client:
    async def read_loop(self):
        await net.read()
        await self.close()

    async def close(self):
        self.reader.cancel()
        await asyncio.sleep(0)
        net.transport.close()

async def main():
    client = Client()
    client.reader = asyncio.create_task(client.read_loop())
    await asyncio.wait([client.reader])

# cancelsim: explore={"max_cancels": 0}
asyncio.run(main())
