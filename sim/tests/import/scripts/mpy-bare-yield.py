import asyncio
import micropython


async def polite(name):
    for turn in range(2):
        print(name, turn)
        await asyncio.sleep_ms(0)


async def parked():
    try:
        print("parks")
        yield
        print("woken")
    finally:
        print("left")


async def answer():
    return 42


async def main():
    print(micropython.const(1))
    task = asyncio.create_task(parked())
    await polite("main")
    print(task.done())
    try:
        next(answer())
    except StopIteration as stop:
        print(stop.value)


asyncio.run(main())
