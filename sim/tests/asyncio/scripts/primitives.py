import asyncio


def show(thing):
    print(type(thing).__name__, repr(thing).partition("[")[2])


async def main():
    lock, event, condition = asyncio.Lock(), asyncio.Event(), asyncio.Condition()
    semaphore = asyncio.BoundedSemaphore(1)
    print(lock._waiters, semaphore._waiters, len(event._waiters), lock._loop)

    async def notified():
        async with condition:
            await condition.wait()

    await lock.acquire()
    await semaphore.acquire()
    waits = (lock.acquire(), event.wait(), event.wait(), notified(), semaphore.acquire())
    tasks = [asyncio.create_task(wait) for wait in waits]
    await asyncio.sleep(0)
    for thing in (lock, event, condition, semaphore):
        show(thing)
        print([future.done() for future in thing._waiters], bool(thing._waiters))
    print(tasks[0]._fut_waiter is lock._waiters[0], lock._loop is asyncio.get_running_loop())
    event.set()
    lock.release()
    semaphore.release()
    async with condition:
        condition.notify(1.5)
    for thing in (lock, event, condition, semaphore):
        show(thing)
        print([future.done() for future in thing._waiters])
    await asyncio.wait(tasks)
    print(lock._locked, event._value, semaphore._value, semaphore._bound_value, not lock._waiters)
    semaphore._value += 2
    show(semaphore)

    event.clear()
    guest = asyncio.get_running_loop().create_future()
    event._waiters.append(guest)
    show(event)
    event.set()
    event._waiters.remove(guest)
    print(await guest, len(event._waiters))

    for queue in (asyncio.Queue(1.5), asyncio.LifoQueue(2), asyncio.PriorityQueue(maxsize=2)):
        getter = asyncio.create_task(queue.get())
        await asyncio.sleep(0)
        print(queue, len(queue._getters))
        for item in (3, 1):
            queue.put_nowait(item)
        print(queue, queue.full(), await getter, isinstance(queue, asyncio.Queue))
        queue._queue.append(7)
        queue._maxsize = 5
        print(queue.qsize(), queue.full(), queue.get_nowait(), list(queue._queue))
    try:
        queue.put_nowait(None)
    except TypeError:
        print("no order", queue.qsize())


asyncio.run(main())
