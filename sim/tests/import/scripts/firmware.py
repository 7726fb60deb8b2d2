import time

import uasyncio as asyncio
from micropython import const

_PERIOD_MS = const(30)


class Watchdog:
    def __init__(self, limit_ms):
        self.flag = asyncio.ThreadSafeFlag()
        self.limit_ms = self.__limit_ms = limit_ms
        self.task = asyncio.create_task(self._watch())

    async def _watch(self):
        while True:
            try:
                await asyncio.wait_for_ms(self.flag.wait(), self.limit_ms)
            except asyncio.TimeoutError:
                print("starved")
                return

    def __iter__(self):
        yield from asyncio.sleep_ms(10)
        return "fed"


async def main():
    started = time.ticks_ms()
    dog = Watchdog(50)
    for _ in range(3):
        await asyncio.sleep_ms(_PERIOD_MS)
        dog.flag.set()
    print(await dog, dog.__limit_ms)
    time.sleep_ms(5)
    await dog.task
    print(time.ticks_diff(time.ticks_ms(), started) // 20)


try:
    asyncio.run(main())
except KeyboardInterrupt:
    print("interrupted")
finally:
    asyncio.new_event_loop()
