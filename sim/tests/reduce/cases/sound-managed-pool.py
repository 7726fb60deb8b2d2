# cancelsim: explore={"cancel": ["client#*"]}
import asyncio, contextlib, net
class Pool:
    def __init__(self, size):
        self.sem = asyncio.Semaphore(size)
        self.idle = []
    @contextlib.asynccontextmanager
    async def connection(self):
        async with self.sem:
            conn = self.idle.pop() if self.idle else await net.connect()
            try:
                yield conn
            finally:
                self.idle.append(conn)
async def client(pool):
    await net.recv()
    async with pool.connection() as conn:
        await conn.query()
async def main():
    pool = Pool(2)
    await asyncio.gather(*(client(pool) for _ in range(10)), return_exceptions=True)
asyncio.run(main())
