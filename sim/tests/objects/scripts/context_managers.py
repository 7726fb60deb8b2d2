import asyncio
from contextlib import (
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from functools import partial, wraps


@contextmanager
def held(name, swallow=False):
    try:
        yield name
    except ValueError as error:
        print(name, "saw", repr(error))
        if not swallow:
            raise
    finally:
        print(name, "released")


@asynccontextmanager
async def connected(name):
    await asyncio.sleep(0)
    try:
        yield name
    except KeyError:
        raise ValueError(name) from None
    finally:
        await asyncio.sleep(0)
        print(name, "closed")


def reported(function):
    @wraps(function)
    async def wrapper(*args):
        try:
            print(wrapper.__name__, "gave", await function(*args))
        except BaseException as error:
            print(wrapper.__name__, "raised", repr(error))

    return wrapper


@reported
async def plain_managers():
    with suppress(KeyError), nullcontext(3) as three, held("a", True), held("b"):
        raise ValueError(three)
    with suppress(StopIteration), ExitStack() as stack:
        stack.callback(partial(print, "callback", end="!\n"), 1)
        stack.enter_context(held("c"))
        raise StopIteration


@reported
async def stacked():
    lock = asyncio.Lock()
    async with AsyncExitStack() as stack:
        stack.enter_context(held("outer", True))
        await stack.enter_async_context(lock)
        stack.push_async_callback(asyncio.sleep, 0)
        print(await stack.enter_async_context(connected("inner")), lock.locked())
        raise KeyError
    return lock.locked(), await stack.aclose()


@reported
async def cancelled_twice():
    async with connected("never"):
        await asyncio.sleep(1)


class Traced:
    def __enter__(self):
        pass

    def __exit__(self, kind, error, traceback):
        print("traceback", traceback is not None)
        return True

    async def __aenter__(self):
        pass

    async def __aexit__(self, *details):
        return self.__exit__(*details)


async def tracebacks():
    with Traced():
        pass
    with Traced():
        raise KeyError
    async with Traced():
        raise KeyError


async def main():
    await tracebacks()
    await plain_managers()
    await stacked()
    task = asyncio.create_task(cancelled_twice())
    await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.sleep(0)
    task.cancel("again")
    await task


asyncio.run(main())
