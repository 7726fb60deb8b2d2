import asyncio
from contextlib import aclosing


async def feed(name):
    try:
        print("sent", (yield 1))
        await asyncio.sleep(0.01)
        yield 2
    except ValueError:
        yield "caught"
    finally:
        print(name, "closing")
        await asyncio.sleep(0)
        print(name, "closed")


async def ticks():
    try:
        yield
    except asyncio.CancelledError:
        print("cancelled before it could be closed")
        raise


async def outcome(awaitable):
    try:
        print(repr(await awaitable))
    except BaseException as error:
        print(repr(error))


async def main():
    stepped = feed("stepped")
    for step in (stepped.asend(1), anext(stepped), stepped.asend(3), anext(stepped, "default")):
        await outcome(step)
    await outcome(anext(stepped))

    async with aclosing(feed("thrown")) as thrown:
        await anext(thrown)
        await outcome(thrown.athrow(ValueError))

    timed = feed("timed")
    await anext(timed)
    waiting = asyncio.ensure_future(anext(timed))
    await asyncio.sleep(0)
    await outcome(timed.aclose())
    waiting.cancel()
    await outcome(waiting)

    async for _ in feed("dropped"):
        break
    print("after the loop")
    await asyncio.sleep(0.01)
    await anext(KEPT)
    async for _ in ticks():
        break


KEPT = feed("kept")
asyncio.run(main())
