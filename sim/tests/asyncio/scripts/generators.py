import asyncio
import types


@types.coroutine
def nap():
    yield
    return (yield from asyncio.sleep(0, "napped"))


class Iterating:
    def __init__(self, future):
        self.future = future

    def __await__(self):
        for item in self.future.__await__():
            yield item
        return (yield from nap()), self.future.result()


class Yielding:
    def __init__(self, item):
        self.item = item

    def __await__(self):
        yield self.item


async def at_once():
    return 3


async def main():
    loop = asyncio.get_running_loop()
    future = loop.create_future()
    loop.call_later(delay=0.01, callback=lambda: future.set_result(1))
    print(await nap(), await Iterating(future), await asyncio.wait_for(nap(), 1))
    for item in (None, 5, loop.create_future()):
        try:
            print(await Yielding(item))
        except RuntimeError as error:
            print(error if item == 5 else "not awaited")
    try:
        at_once().send(None)
    except StopIteration as stop:
        print(stop.value)


asyncio.run(main())
