from asyncio import Lock, sleep

from . import settings


class Till:
    def __init__(self):
        self.lock = Lock()

    async def sell(self, item):
        from .store.shelf import take

        async with self.lock:
            try:
                await sleep(settings.DELAY)
                take(item)
            finally:
                print("till closed after", item)
