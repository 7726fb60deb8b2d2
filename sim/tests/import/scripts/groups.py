import asyncio
import time


async def fail(delay, error):
    await asyncio.sleep(delay)
    raise error


async def slow():
    try:
        await asyncio.sleep(1)
    finally:
        await asyncio.shield(asyncio.sleep(0.1))


async def main():
    started = time.perf_counter()
    try:
        async with asyncio.timeout(0.5) as deadline:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(slow(), name=f"slow-{n}") for n in range(2)]
                group.create_task(fail(0.1, ValueError("one")))
    except* ValueError as errors:
        print([str(e) for e in errors.exceptions], errors.message)
    except* TimeoutError:
        print("never")
    print(deadline.expired(), [(t.get_name(), t.cancelled()) for t in tasks])
    print(f"{time.perf_counter() - started:.1f}s")
    future = asyncio.get_running_loop().create_future()
    future.add_done_callback(lambda f: print("callback", f.result()))
    asyncio.get_running_loop().call_later(0.02, future.set_result, 5)
    print(await future)
    semaphore = asyncio.Semaphore(value=1)
    async with semaphore:
        try:
            await asyncio.wait_for(semaphore.acquire(), timeout=0.02)
        except TimeoutError as error:
            print(repr(error), type(error.__cause__).__name__)
    for next_done in asyncio.as_completed([asyncio.sleep(0.04, "b"), asyncio.sleep(0.02, "a")]):
        print(await next_done)
    print(isinstance(asyncio.current_task(), asyncio.Task), len(asyncio.all_tasks()))


asyncio.run(main(), debug=False)
