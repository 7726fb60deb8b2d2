import asyncio, functools, sys, traceback
from collections import OrderedDict, deque
from contextlib import asynccontextmanager


class Cache:
    def __init__(self):
        self._inflight = {}
        self._d = OrderedDict()

    async def get(self, key, fetch):
        if key in self._d:
            self._d.move_to_end(key)
            return self._d[key]
        if key not in self._inflight:
            self._inflight[key] = t = asyncio.create_task(fetch(key))
            t.add_done_callback(functools.partial(self._done, key))
        return await asyncio.shield(self._inflight[key])

    def _done(self, key, t):
        del self._inflight[key]
        if not t.cancelled() and t.exception() is None:
            self._d[key] = t.result()

    @asynccontextmanager
    async def locked(self, lock):
        await lock.acquire()
        try:
            yield self
        finally:
            lock.release()

    def on_hit(self):
        return "hit"

    def on_miss(self):
        return "miss"

    def dispatch(self, k):
        return getattr(self, f"on_{k}")()


async def fetch(k):
    await asyncio.sleep(0.1)
    return k.upper()


async def agen():
    try:
        for i in range(10):
            x = yield i
            print("sent", x)
    except GeneratorExit:
        print("exit")
        raise


def gen():
    r = yield from range(2)
    return 5


async def main():
    c = Cache()
    async with c.locked(asyncio.Lock()) as cc:
        r = await asyncio.gather(
            asyncio.wait_for(cc.get("a", fetch), 0.05), c.get("a", fetch), return_exceptions=True
        )
    print(r, list(c._d.items()), c.dispatch("hit"), c.dispatch("miss"))
    g = agen()
    print(await g.__anext__(), await g.asend("v"), await anext(g))
    await g.aclose()
    async for i in agen():
        if i:
            break
    await asyncio.sleep(0.01)
    print(
        list(gen()),
        next(iter({1: 2})),
        deque([1, 2, 3], maxlen=2),
        sorted({3, 1, 2}),
        {1, 2} | {3},
        frozenset([1]),
    )
    sys.stdout.write("direct\n")
    print(*[1, 2], sep=", ", end="!\n", flush=True)
    x = 5
    print(f"{x=} {x:03d} {x / 3:.3f} {'a' if x else 'b'} {x:{'>'}{4}}")
    print(
        isinstance(x, (int, float)),
        isinstance(x, int | None),
        type(x) is int,
        callable(main),
        x.bit_length(),
    )
    print()
    print("a\nb")


asyncio.run(main())
