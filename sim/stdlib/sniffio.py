"""Libraries that serve several schedulers ask it which one is running."""
# runtimes: ON_CPYTHON

import asyncio


class AsyncLibraryNotFoundError(RuntimeError):
    pass


def current_async_library() -> str:
    if asyncio._get_running_loop() is None or asyncio.current_task() is None:
        raise AsyncLibraryNotFoundError("unknown async library, or not in async context")
    return "asyncio"
