import asyncio


class Unique(asyncio.Queue):
    def _init(self, maxsize):
        self._queue = {}

    def _put(self, item):
        self._queue[item] = None

    def _get(self):
        item = next(iter(self._queue))
        del self._queue[item]
        return item


class Logged(asyncio.PriorityQueue):
    def put_nowait(self, item):
        print("put", item)
        super().put_nowait(item)

    def _get(self):
        return super()._get()[1]

    def peek(self):
        return self._queue[0]


class Counted(asyncio.Semaphore):
    def __init__(self, value):
        super().__init__(value)
        self.taken = 0

    async def acquire(self):
        self.taken += 1
        return await super().acquire()


class Loud(asyncio.Lock):
    def release(self):
        print("released")
        asyncio.Lock.release(self)


class Stubborn(asyncio.Future):
    def cancel(self, msg=None):
        print("asked to cancel", msg)
        return False


class Traced(asyncio.Task):
    def cancel(self, msg=None):
        print("cancelling a task")
        return super().cancel(msg)


class Flag(asyncio.Event):
    def pulse(self):
        self.set()
        self.clear()


async def wait_on(awaitable):
    await awaitable


async def main():
    unique, logged = Unique(2), Logged()
    for item in "aab":
        await unique.put(item)
        await logged.put((-ord(item), item))
    print(unique.full(), await unique.get(), unique.qsize(), logged.peek(), await logged.get())

    counted = Counted(2)
    async with counted as entered, Loud():
        print(entered, counted.taken, counted._value)

    stubborn = Stubborn()
    stubborn.add_done_callback(lambda done: print("callback", done is stubborn))
    waiter = asyncio.ensure_future(wait_on(stubborn))
    await asyncio.sleep(0)
    waiter.cancel("stop")
    await asyncio.sleep(0.01)
    print(waiter.done(), asyncio.ensure_future(stubborn) is stubborn, asyncio.isfuture(stubborn))
    stubborn.set_result(5)
    done, _ = await asyncio.wait([stubborn, waiter])
    print(stubborn in done, waiter.cancelled(), await asyncio.gather(stubborn))

    loop = asyncio.get_running_loop()
    loop.set_task_factory(lambda loop, coroutine, **keywords: Traced(coroutine, loop=loop))
    flag = Flag()
    task = asyncio.create_task(flag.wait())
    print(type(task).__name__, task in asyncio.all_tasks())
    try:
        await asyncio.wait_for(task, 0.01)
    except asyncio.TimeoutError:
        print("timed out")
    loop.call_soon(flag.pulse)
    print(await flag.wait(), flag.is_set())


asyncio.run(main())
