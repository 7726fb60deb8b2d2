"""The parts of functools that choose or bind a function."""

# runtimes: ON_CPYTHON

from functools import partial, wraps
from typing import Any

from cancelsim import guess, is_unknown, unmodelled  # type: ignore[import-not-found]


def singledispatch(function: Any) -> Any:
    registry = {object: function}
    by_annotation: list[Any] = []

    def register(cls: Any, func: Any = None) -> Any:
        if not isinstance(cls, (type, tuple)) and func is None:
            unmodelled("singledispatch is not modelled for a type that is given as an annotation")
            by_annotation.append(cls)
            return cls
        if func is None:
            return lambda func: register(cls, func)
        for member in cls if isinstance(cls, tuple) else (cls,):
            registry[member] = func
        return func

    def choose(belongs: Any) -> Any:
        best = object
        for cls in registry:
            if cls is not object and belongs(cls) and (best is object or issubclass(cls, best)):
                best = cls
        for func in by_annotation:
            if guess(f"the argument is of the type that {func.__name__} takes"):
                return func
        return registry[best]

    def dispatch(cls: Any) -> Any:
        for base in cls.__mro__[:-1]:
            if base in registry:
                return registry[base]
        return choose(lambda base: issubclass(cls, base))

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if not args:
            raise TypeError(f"{function.__name__} requires at least 1 positional argument")
        return choose(lambda cls: isinstance(args[0], cls))(*args, **kwargs)

    made: Any = wrapper
    made.register, made.dispatch = register, dispatch
    made.registry, made._choose_ = registry, choose
    return made


class singledispatchmethod:  # noqa: N801
    def __init__(self, func: Any) -> None:
        self.dispatcher, self.func = singledispatch(func), func
        self.register = self.dispatcher.register

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        def method(*args: Any, **kwargs: Any) -> Any:
            chosen = self.dispatcher._choose_(lambda cls: isinstance(args[0], cls))
            return chosen.__get__(instance, owner)(*args, **kwargs)

        return method


class partialmethod:  # noqa: N801
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        self.func, self.args, self.keywords = func, args, keywords

    def _make_unbound_method(self) -> Any:
        return lambda first, *args, **kwargs: self.__get__(first, type(first))(*args, **kwargs)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self._make_unbound_method()
        if hasattr(self.func, "__get__"):
            return partial(self.func.__get__(instance, owner), *self.args, **self.keywords)
        return partial(self.func, instance, *self.args, **self.keywords)


def update_wrapper(wrapper: Any, wrapped: Any, *_: Any, **__: Any) -> Any:
    if hasattr(wrapped, "__name__"):
        wrapper.__name__ = wrapped.__name__
    members = getattr(wrapped, "__dict__", {})
    for name in () if is_unknown(members) else members:
        setattr(wrapper, name, members[name])
    wrapper.__wrapped__ = wrapped
    return wrapper
