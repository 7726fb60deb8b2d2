import asyncio
import time


async def poll():
    while True:
        await asyncio.sleep(0)


async def tick():
    for count in range(3):
        await asyncio.sleep(0.02)
        print("tick", count)


async def give_way_often():
    for _ in range(200):
        await asyncio.sleep(0)
    return "in time"


async def main():
    print(await asyncio.wait_for(give_way_often(), 1))
    pollers = [asyncio.create_task(poll()) for _ in range(2)]
    await tick()
    for poller in pollers:
        poller.cancel()
    end = time.time() + 0.05
    while time.time() < end:
        await asyncio.sleep(0)
    print("waited")


asyncio.run(main())
