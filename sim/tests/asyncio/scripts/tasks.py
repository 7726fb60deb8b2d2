import asyncio


async def work():
    return asyncio.current_task().get_name()


def factory(loop, coroutine, **keywords):
    print("factory", sorted(keywords))
    return asyncio.Task(coroutine, loop=loop, **keywords)


async def main():
    loop = asyncio.get_running_loop()
    makers = (asyncio.create_task, loop.create_task, asyncio.Task)
    for chosen in (None, factory, getattr(asyncio, "eager_task_factory", None)):
        loop.set_task_factory(chosen)
        for make in makers:
            named, plain = make(work(), name="named"), make(work())
            print(await named, named.get_name(), await plain, plain.get_name())
    loop.set_task_factory(factory)
    coroutine = asyncio.sleep(1)
    task = asyncio.ensure_future(coroutine, loop=loop)
    task.set_name(5)
    print(task.get_name(), task.get_coro() is coroutine, task._fut_waiter, task._state)
    await asyncio.sleep(0)
    print(task._fut_waiter.done(), asyncio.isfuture(task._fut_waiter), task._must_cancel)
    task.cancel("why")
    print(task._fut_waiter.cancelled(), task._must_cancel, repr(task).partition(" coro")[0])
    task.cancel("again")
    print(task._must_cancel, task._cancel_message)
    await asyncio.wait([task])
    print(task._state, task._callbacks or None, task.get_stack(), isinstance(task, asyncio.Future))
    future = asyncio.Future(loop=loop)
    print(future)
    try:
        future.set_exception(StopIteration())
    except TypeError as error:
        print(error)
        future.set_result([1])
    print(future, future._log_traceback)
    future.exception()
    handle = loop.call_later(5, print, 1)
    print(round(handle.when() - loop.time()), type(handle).__name__, handle._args)
    handle.cancel()
    handle = loop.call_soon(print, 1)
    print(handle)
    handle.cancel()
    print(handle, handle.cancelled())


asyncio.run(main())
