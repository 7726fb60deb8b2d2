"""Generators that can be awaited."""
# runtimes: ON_CPYTHON

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from cancelsim import as_coroutine  # type: ignore[import-not-found]


def coroutine(func: Callable[..., Any]) -> Any:
    if inspect.iscoroutinefunction(func) is True:
        return func

    @wraps(func)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return as_coroutine(func(*args, **kwargs))

    return wrapper
