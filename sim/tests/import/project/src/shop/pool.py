import asyncio
from .wire import connect

LIMIT = 2

class Pool:
    def __init__(self):
        self.slots = asyncio.Semaphore(LIMIT)
        self.closed = False

    async def query(self, text):
        await self.slots.acquire()
        link = await connect()
        await asyncio.sleep(1)
        self.slots.release()
        return link + text

    async def safe(self, text):
        async with self.slots:
            await asyncio.sleep(1)
            if not text:
                raise ValueError("empty text")
            return text.upper()

    async def close(self):
        self.closed = True
