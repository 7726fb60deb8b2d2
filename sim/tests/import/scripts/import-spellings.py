import asyncio as aio
import sys
import time as clock
from asyncio import CancelledError, create_task, sleep as nap

try:
    import uasyncio as asyncio

    ON_BOARD = True
except ImportError:
    import asyncio

    ON_BOARD = False

try:
    from micropython import const
except ImportError:

    def const(value):
        return value


if sys.version_info >= (3, 11):
    from asyncio import timeout
else:
    timeout = None

if not hasattr(asyncio, "sleep_ms"):
    asyncio.sleep_ms = lambda ms: asyncio.sleep(ms / 1000)

PERIOD = const(20)
pause = asyncio.sleep
now = clock.ticks_ms if sys.implementation.name == "micropython" else clock.monotonic


async def modern():
    async with asyncio.TaskGroup() as group:
        group.create_task(nap(0.02))
    print("a group")


async def idle():
    try:
        await pause(1)
    except CancelledError:
        print("idle cancelled")
        raise


async def main():
    print(
        ON_BOARD, sys.version_info[0], sys.version_info[:2] >= (3, 12), tuple(sys.version_info[:2])
    )
    started = now()
    task = create_task(idle())
    await asyncio.sleep_ms(PERIOD)
    task.cancel()
    await aio.gather(task, return_exceptions=True)
    print(now() > started)
    if timeout is not None:
        try:
            async with timeout(0.02):
                await idle()
        except TimeoutError:
            print("timed out")
    if sys.version_info < (3, 11):
        return
    await modern()


if __name__ == "__main__":
    aio.run(main())
