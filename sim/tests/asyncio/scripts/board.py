import asyncio
import time


class Counted(asyncio.Lock):
    def release(self):
        print("released")
        super().release()


class Message(asyncio.ThreadSafeFlag):
    def is_set(self):
        return self.state


async def fail():
    raise ValueError("unseen")


async def work(label):
    await asyncio.sleep(t=0.01)
    print(label)


def steps():
    yield from work("generator")


async def main():
    loop = asyncio.get_event_loop(runq_len=40)
    loop.set_exception_handler(lambda _, context: print(context["message"], context["exception"]))
    asyncio.create_task(fail())
    await asyncio.wait_for(aw=asyncio.create_task(steps()), timeout=1)
    async with Counted() as _:
        message = Message()
        message.set()
        print(message.is_set(), asyncio.Event().state, asyncio.Lock().state)
    last = time.ticks_add(0, -1)
    print(time.ticks_diff(0, last), time.ticks_diff(last, 0), time.ticks_add(last, 2))
    print(time.time() > 1e9, time.ticks_diff(time.ticks_us(), time.ticks_us()) <= 0)
    for attempt in (lambda: time.ticks_add(0, last // 2 + 1), lambda: asyncio.sleep(1, 2)):
        try:
            attempt()
        except (OverflowError, TypeError) as error:
            print(type(error).__name__)
    asyncio.create_task(work("forgotten"))


asyncio.run(coro=main())
asyncio.new_event_loop()
asyncio.Loop.run_until_complete(work("second run"))
