import asyncio


class Pool:
    def __init__(self):
        self.free = [0]
        self.uses = 0

    async def __aenter__(self):
        self.uses += 1
        return self.free.pop()

    async def __aexit__(self, kind, error, traceback):
        await asyncio.sleep(1)
        self.give_back()

    def give_back(self):
        self.free.append(self.uses)


async def worker(index, rounds):
    pool = Pool()
    count = 0
    for _ in range(rounds):
        async with pool as connection:
            count += connection
    return count
