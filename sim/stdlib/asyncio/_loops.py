"""The classes of loops, their policies, and the small functions that the machine lacks."""
# runtimes: ON_CPYTHON

import asyncio
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from cancelsim import as_coroutine  # type: ignore[import-not-found]


class _LoopClass(type):
    def __instancecheck__(cls, instance: Any) -> Any:
        if issubclass(type(instance), cls):
            return True
        return "_is_native_" in vars(cls) and type(instance).__name__ == "_UnixSelectorEventLoop"


class AbstractEventLoop(metaclass=_LoopClass):
    _is_native_ = True


class BaseEventLoop(AbstractEventLoop):
    _is_native_ = True


class SelectorEventLoop(BaseEventLoop):
    _is_native_ = True

    def __new__(cls, selector: Any = None) -> Any:
        return asyncio.new_event_loop() if cls is SelectorEventLoop else object.__new__(cls)


EventLoop = SelectorEventLoop  # runtimes: SINCE_3_13


class AbstractEventLoopPolicy:
    pass


class DefaultEventLoopPolicy(AbstractEventLoopPolicy):
    """Every policy is taken to make asyncio's own loops."""

    def get_event_loop(self) -> Any:
        return asyncio.get_event_loop()

    def set_event_loop(self, loop: Any) -> None:
        asyncio.set_event_loop(loop)

    def new_event_loop(self) -> Any:
        return asyncio.new_event_loop()


_policies: list[Any] = []


def get_event_loop_policy() -> Any:
    if not _policies:
        _policies.append(DefaultEventLoopPolicy())
    return _policies[0]


def set_event_loop_policy(policy: Any) -> None:
    _policies[:] = [policy] if isinstance(policy, AbstractEventLoopPolicy) is True else []


def create_eager_task_factory(custom_task_constructor: Any) -> Any:  # runtimes: SINCE_3_12
    def factory(loop: Any, coro: Any, **keywords: Any) -> Any:
        return custom_task_constructor(coro, loop=loop, **{"eager_start": True, **keywords})

    return factory


def coroutine(func: Callable[..., Any]) -> Any:  # runtimes: ON_CPYTHON & ~SINCE_3_11
    @wraps(func)
    async def wrapper(*args: Any, **kwargs: Any) -> Any:
        result = as_coroutine(func(*args, **kwargs))
        return await result if inspect.isawaitable(result) else result

    return wrapper


def run_until_complete(main_task: Any) -> Any:  # runtimes: ON_MICROPYTHON
    return asyncio.get_event_loop().run_until_complete(main_task)


Loop = asyncio.get_event_loop()  # runtimes: ON_MICROPYTHON
