from __future__ import annotations

import asyncio
import contextlib
import functools
from contextlib import asynccontextmanager, suppress
from typing import AsyncIterator, Generic, Optional, TypeVar

T = TypeVar("T")
Maybe = Optional[int]


@asynccontextmanager
async def session(name: str) -> AsyncIterator[str]:
    print("begin", name)
    try:
        yield name.upper()
    except ValueError as error:
        print("rolled back:", error)
    finally:
        await asyncio.sleep(0.02)
        print("end", name)


@contextlib.contextmanager
def timing():
    loop = asyncio.get_running_loop()
    started = loop.time()
    yield
    print(f"took {loop.time() - started:.1f}")


async def ticks(count):
    try:
        for n in range(count):
            await asyncio.sleep(0.1)
            yield n
    finally:
        print("ticks closed")


class Later(Generic[T]):
    def __init__(self, value: T):
        self.value = value

    def __await__(self):
        yield from asyncio.sleep(0.1).__await__()
        return self.value


def traced(function):
    @functools.wraps(function)
    async def wrapper(*args):
        print("calling", function.__name__)
        return await function(*args)

    return wrapper


@traced
async def hold():
    async with session("a") as a, session("b") as b:
        print(a, b)
        await asyncio.sleep(5)


async def main() -> None:
    task = asyncio.create_task(hold(), name="holder")
    await asyncio.sleep(0.02)
    task.cancel("enough")
    with suppress(asyncio.CancelledError):
        await task
    print(task.get_name(), task.cancelled())
    async with session("c"):
        raise ValueError("bad")
    with timing():
        print([n async for n in ticks(2)], [await Later(n) for n in "xy"], await Later[int](3))
    async with contextlib.aclosing(ticks(5)) as stream:
        async for n in stream:
            break
    async with contextlib.AsyncExitStack() as stack:
        for name in "de":
            await stack.enter_async_context(session(name))
        stack.callback(functools.partial(print, "callback"))
    done, pending = await asyncio.wait(
        {asyncio.create_task(asyncio.sleep(d, d)) for d in (0.02, 1)},
        return_when=asyncio.FIRST_COMPLETED,
    )
    for late in pending:
        late.cancel()
    print([t.result() for t in done], len(pending))


asyncio.run(main())
