import asyncio


class Ready:
    def __await__(self):
        yield
        return 1


class Wrap:
    def __init__(self, c):
        self.c = c

    def __await__(self):
        return self.c.__await__()


class Fut:
    def __init__(self):
        self.f = asyncio.get_running_loop().create_future()

    def __await__(self):
        return (yield from self.f)


async def v():
    await asyncio.sleep(0.01)
    return 2


async def main():
    print(await Ready(), await Wrap(v()))
    f = Fut()
    asyncio.get_running_loop().call_later(0.01, f.f.set_result, 3)
    print(await f)
    print(await asyncio.gather(Ready(), Wrap(v())), await asyncio.wait_for(Wrap(v()), 1))
    c = v()
    c.close()
    print(await asyncio.gather(), await asyncio.gather(*[]), (await asyncio.gather(v()))[0])
    t = asyncio.Task(v())
    print(await t)
    print({k: await v() for k in "ab"}, sum([await v() for _ in range(2)]))


asyncio.run(main())
