import asyncio

import shop.store.shelf
from shop import Till, settings
from shop.store import shelf as rack

settings.DELAY = 0.02


async def main():
    till = Till()
    task = asyncio.create_task(till.sell("pear"))
    await asyncio.sleep(0.01)
    task.cancel()
    await till.sell("apple")
    print(shop.store.shelf.sold, rack.items, settings.DELAY)


asyncio.run(main())
