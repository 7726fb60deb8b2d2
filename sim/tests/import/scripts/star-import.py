from asyncio import *
import asyncio.exceptions
from asyncio.locks import Event as Ev


async def f(e):
    try:
        await e.wait()
    except asyncio.exceptions.CancelledError:
        print("c")
        return 1
    finally:
        print("f")


async def main():
    t = create_task(f(Ev()))
    await sleep(0)
    t.cancel()
    print(await t)
    try:
        await wait_for(sleep(1), 0.01)
    except TimeoutError:
        print("to")


run(main())
