# The mended form of flag.py.
import asyncio
import net

class Cache:
    def __init__(self):
        self.busy = False

    async def refresh(self):
        if self.busy:
            return
        self.busy = True
        try:
            self.data = await net.fetch()
        finally:
            self.busy = False

cache = Cache()

async def main():
    try:
        await asyncio.wait_for(cache.refresh(), 1)
    except TimeoutError:
        pass
    await cache.refresh()

asyncio.run(main())
