"""Between the loop and threads."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._values import known
from ..concurrent.futures._futures import CancelledError, Future, ThreadPoolExecutor


def _report_locks(source: Future, site: int) -> None:
    if any([lock.locked() for lock in source._locks]):
        cancelsim.report(
            "leaked-resource",
            "a thread took a threading.Lock for a task that had been cancelled",
            site,
        )


def _converted(error: Any) -> Any:
    """It goes this way whichever way the error crosses."""
    return asyncio.CancelledError(*error.args) if type(error) is CancelledError else error


def _copy_to_loop(source: Future, future: Any, site: int) -> None:
    if future.cancelled():
        _report_locks(source, site)
    elif source.cancelled():
        future.cancel()
    elif source._error is None:
        future.set_result(source._result)
    else:
        future.set_exception(_converted(source._error))


def wrap_future(future: Any, *, loop: Any = None) -> Any:
    if cancelsim.is_unknown(future):
        return asyncio.ensure_future(cancelsim.io("a thread's future", 0.001, None, future))
    if not isinstance(future, Future):
        return future
    loop = known(loop, None) or asyncio.get_event_loop()
    wrapper = loop.create_future()
    site = cancelsim.here()
    wrapper.add_done_callback(lambda _: wrapper.cancelled() and future.cancel())
    future.add_done_callback(
        lambda _: (
            loop.is_closed() or loop.call_soon_threadsafe(_copy_to_loop, future, wrapper, site)
        )
    )
    return wrapper


_executors: Any = {}  # the default one of each loop


def _set_executor(loop: Any, executor: Any) -> None:
    _executors[loop] = executor
    cancelsim.extend_loop("shutdown_default_executor", _shut_down_executor)


def _submit(loop: Any, executor: Any, func: Any, args: Any, options: Any) -> Any:
    executor = known(executor, None)
    if executor is None and _executors.get(loop) is None:
        _set_executor(loop, ThreadPoolExecutor())
    return (_executors[loop] if executor is None else executor).submit(func, *args, **options)


async def _shut_down_executor(loop: Any, timeout: Any = None) -> None:
    executor = _executors.pop(loop, None)
    if executor is None:
        return
    executor.shutdown(wait=False)
    if executor._busy:
        idle = asyncio.Event()
        executor._when_idle.append(idle.set)
        await idle.wait()


async def to_thread(func: Any, /, *args: Any, **kwargs: Any) -> Any:
    loop = asyncio.get_running_loop()
    source = _submit(loop, None, func, args, kwargs)
    wrapper = wrap_future(source, loop=loop)
    try:
        return await wrapper
    finally:
        if not wrapper.cancelled():
            for lock in source._locks:
                if lock.locked():
                    lock._mark()


def _copy_to_thread(task: Any, future: Future) -> None:
    if task.cancelled():
        future.cancel()
    elif future.set_running_or_notify_cancel():
        if task.exception() is None:
            future.set_result(task.result())
        else:
            future.set_exception(_converted(task.exception()))


def run_coroutine_threadsafe(coro: Any, loop: Any) -> Future:
    loop = known(loop, None) or asyncio.get_event_loop()
    future = Future()

    def start() -> None:
        task = loop.create_task(coro)
        future.add_done_callback(
            lambda _: future.cancelled() and loop.call_soon_threadsafe(task.cancel)
        )
        task.add_done_callback(lambda _: _copy_to_thread(task, future))

    loop.call_soon_threadsafe(start)
    return future
