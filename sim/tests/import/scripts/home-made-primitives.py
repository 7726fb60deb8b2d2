try:
    import asyncio
except ImportError:
    import uasyncio as asyncio


class Queue:
    def __init__(self, maxsize=0):
        self.maxsize = maxsize
        self._q = []
        self._evput = asyncio.Event()
        self._evget = asyncio.Event()

    async def get(self):
        while not self._q:
            await self._evput.wait()
        self._evget.set()
        self._evget.clear()
        return self._q.pop(0)

    async def put(self, v):
        while self.maxsize and len(self) >= self.maxsize:
            await self._evget.wait()
        self._q.append(v)
        self._evput.set()
        self._evput.clear()

    def __len__(self):
        return len(self._q)


class Sem:
    def __init__(self, n=1):
        self.n = n
        self.ev = asyncio.Event()

    async def __aenter__(self):
        while not self.n:
            self.ev.clear()
            await self.ev.wait()
        self.n -= 1

    async def __aexit__(self, *a):
        self.n += 1
        self.ev.set()
        await asyncio.sleep(0)


stats = dict(ok=0)


async def prod(q):
    for i in range(3):
        await q.put(("item", i))
        print("put", i, len(q), bool(q))


async def cons(q, s):
    global total
    total = 0
    while True:
        async with s:
            _, i = await q.get()
            total += i
            stats["ok"] += 1
            await asyncio.sleep(0.02)


async def main():
    q = Queue(1)
    s = Sem()
    c = asyncio.create_task(cons(q, s))
    await prod(q)
    await asyncio.sleep(0.1)
    c.cancel()
    try:
        await c
    except BaseException as e:
        print(repr(e), type(e).__name__, isinstance(e, Exception))
    print(
        total,
        stats,
        "{:>4}|{name}".format(3, name="x"),
        "%5.1f|%-3s|%02x" % (1.25, "a", 10),
        str(1 / 3)[:5],
        divmod(7, 2),
    )
    buf = bytearray(4)
    buf[0] = 1
    print(buf, bytes(buf))


asyncio.run(main())
