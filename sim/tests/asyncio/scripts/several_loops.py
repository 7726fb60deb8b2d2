import asyncio


async def work(label, delay=0.01):
    await asyncio.sleep(delay)
    print(label)
    return label


def attempt(function, *args):
    try:
        print(function(*args))
    except (RuntimeError, ValueError, TypeError) as error:
        print(type(error).__name__, str(error).rpartition(">")[2])


first, second = asyncio.new_event_loop(), asyncio.new_event_loop()
slow = first.create_task(work("slow", 0.05))
first.call_later(0.02, print, "first's timer")
never = first.call_later(0.02, print, "never")
print(first.run_until_complete(work("quick")))
print(second.run_until_complete(work("second", 0.1)), slow.done())
never.cancel()
print(len(asyncio.all_tasks(first)), len(asyncio.all_tasks(second)))
attempt(second.run_until_complete, slow)


async def foreign():
    await slow


attempt(second.run_until_complete, foreign())
print(first.run_until_complete(slow), slow.get_loop() is first)


async def nested():
    for start in (first.run_until_complete, second.run_until_complete, asyncio.run):
        coroutine = work("nested")
        attempt(start, coroutine)
        coroutine.close()
    attempt(first.close)
    second.call_soon(print, "on the second")
    second.call_later(0.001, second.stop)


first.run_until_complete(nested())
second.run_forever()
second.call_soon(print, "one round")
second.call_soon(lambda: second.call_soon(print, "next round"))
second.stop()
second.run_forever()
print("stopped", second.is_running())
future = second.create_future()
future.add_done_callback(print)
second.close()
attempt(second.call_soon, print)
attempt(future.set_result, 1)
attempt(second.run_forever)
asyncio.set_event_loop(first)
print(first.run_until_complete(asyncio.gather(work("a"), asyncio.ensure_future(work("b", 0.02)))))
print(asyncio.get_event_loop() is first, asyncio.Future().get_loop() is first)
first.run_until_complete(first.shutdown_asyncgens())
first.run_until_complete(first.shutdown_default_executor())
print(asyncio.run(work("run"), debug=True), first.is_closed())
attempt(asyncio.get_event_loop)
first.close()
print(repr(first))

lock, queue = asyncio.Lock(), asyncio.Queue()


async def contend():
    async with lock:
        waiter = asyncio.ensure_future(lock.acquire())
        await asyncio.sleep(0)
    await waiter
    lock.release()
    asyncio.get_running_loop().call_soon(queue.put_nowait, 1)
    return await queue.get()


attempt(asyncio.run, contend())
attempt(asyncio.run, contend())
attempt(asyncio.run, 5)
