# The flag stays up, and every later refresh is skipped.
import asyncio
import net

class Cache:
    def __init__(self):
        self.busy = False

    async def refresh(self):
        if self.busy:
            return
        self.busy = True
        self.data = await net.fetch()
        self.busy = False

cache = Cache()

async def main():
    try:
        await asyncio.wait_for(cache.refresh(), 1)
    except TimeoutError:
        pass
    await cache.refresh()

asyncio.run(main())
