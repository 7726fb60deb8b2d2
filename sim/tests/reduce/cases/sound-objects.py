# Each client is an object, which a list still has at the end.
import asyncio, net

class Client:
    def __init__(self, name, lock):
        self.name = name
        self.lock = lock
        self.sent = 0
    async def run(self):
        await net.recv(self.name)
        async with self.lock:
            await net.write()
            self.sent += 1
async def main():
    lock = asyncio.Lock()
    clients = [Client(f"c{i}", lock) for i in range(10)]
    await asyncio.gather(*(c.run() for c in clients))
    print(sum(c.sent for c in clients))
asyncio.run(main())
