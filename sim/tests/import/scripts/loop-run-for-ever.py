import asyncio


async def tick(name, period):
    while True:
        await asyncio.sleep(period)
        print(name)


async def stop_later(loop):
    await asyncio.sleep(0.7)
    loop.stop()


def start():
    loop = asyncio.new_event_loop()
    loop.create_task(tick("slow", 0.5))
    loop.create_task(tick("fast", 0.2))
    loop.create_task(stop_later(loop))
    loop.run_forever()
    print("stopped")


start()
