"""functools, operator, and the decorators of contextlib."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from cancelsim import unmodelled  # type: ignore[import-not-found]

MISSING: Any = object()


def reduce(
    function: Callable[[Any, Any], Any], items: Iterable[Any], initial: Any = MISSING
) -> Any:
    value = initial
    for item in items:
        value = item if value is MISSING else function(value, item)
    if value is MISSING:
        raise TypeError("reduce() of empty iterable with no initial value")
    return value


def cache(function: Callable[..., Any]) -> Any:
    return lru_cache(None)(function)


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return lru_cache(128, typed)(maxsize)

    def decorate(function: Callable[..., Any]) -> Any:
        results: dict[Any, Any] = {}

        @wraps(function)
        def cached(*args: Any, **kwargs: Any) -> Any:
            # A lone int is a key of its own kind, so f(1) and f(1.0) are always kept apart.
            is_apart = len(args) == 1 and not kwargs and isinstance(args[0], (float, bool)) is True
            types = [type(value) for value in (*args, *kwargs.values())] if typed else [is_apart]
            key = (args, tuple(kwargs.items()), tuple(types))
            result = results.pop(key) if key in results else function(*args, **kwargs)
            results[key] = result
            if maxsize is not None and len(results) > maxsize:
                del results[next(iter(results))]
            return result

        wrapper: Any = cached
        wrapper.cache_clear = results.clear
        wrapper.cache_info = lambda: unmodelled("cache_info() is not modelled")
        return wrapper

    return decorate


class cached_property:  # noqa: N801
    def __init__(self, func: Callable[[Any], Any]) -> None:
        self.func, self.attrname = func, func.__name__

    def __set_name__(self, owner: Any, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        value = instance.__dict__[self.attrname] = self.func(instance)
        return value


def defines(cls: Any, name: str) -> bool:
    return cls is not object and (
        name in cls.__dict__ or any(defines(base, name) for base in cls.__bases__)
    )


def total_ordering(cls: Any) -> Any:
    # For each comparison: whether it holds of a greater value, and whether of an equal one.
    senses = {
        "__lt__": (False, False),
        "__le__": (False, True),
        "__gt__": (True, False),
        "__ge__": (True, True),
    }
    given = [name for name in senses if defines(cls, name)]
    if not given:
        raise ValueError("must define at least one ordering operation: < > <= >=")

    def derive(is_greater: bool, takes_equal: bool) -> Any:
        root_is_greater, root_takes_equal = senses[given[0]]

        def compare(self: Any, other: Any) -> Any:
            answer = getattr(type(self), given[0])(self, other)
            if answer is NotImplemented:
                return answer
            is_opposite = is_greater != root_is_greater
            answer = not answer if is_opposite else answer
            if takes_equal == (root_takes_equal != is_opposite):
                return answer
            return (answer or self == other) if takes_equal else (answer and self != other)

        return compare

    for name, sense in senses.items():
        if name not in given:
            setattr(cls, name, derive(*sense))
    return cls


def within_context(make: Any, /, *settings: Any, **options: Any) -> Any:
    def decorate(function: Any) -> Any:
        @wraps(function)
        def inner(*args: Any, **kwargs: Any) -> Any:
            with make(*settings, **options):
                return function(*args, **kwargs)

        return inner

    return decorate


def within_async_context(make: Any, /, *settings: Any, **options: Any) -> Any:
    def decorate(function: Any) -> Any:
        @wraps(function)
        async def inner(*args: Any, **kwargs: Any) -> Any:
            async with make(*settings, **options):
                return await function(*args, **kwargs)

        return inner

    return decorate


class ContextDecorator:
    def _recreate_cm(self) -> Any:
        return self

    def __call__(self, function: Any) -> Any:
        return within_context(self._recreate_cm)(function)


class AsyncContextDecorator:
    def _recreate_cm(self) -> Any:
        return self

    def __call__(self, function: Any) -> Any:
        return within_async_context(self._recreate_cm)(function)


def positive(value: Any) -> Any:
    if isinstance(value, (bool, int, float)):
        return value * 1
    if (
        value is None
        or isinstance(value, (str, bytes, list, tuple))
        or not hasattr(value, "__pos__")
    ):
        raise TypeError(f"bad operand type for unary +: '{type(value).__name__}'")
    return value.__pos__()


def itemgetter(*keys: Any) -> Callable[[Any], Any]:
    return lambda row: row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys)


def attrgetter(*names: str) -> Callable[[Any], Any]:
    def get(value: Any) -> Any:
        found = tuple(reduce(getattr, name.split("."), value) for name in names)
        return found[0] if len(names) == 1 else found

    return get
