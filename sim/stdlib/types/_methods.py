"""Binding a function by hand, as libraries do to give CPython's streams MicroPython's methods."""
# runtimes: ON_CPYTHON

from typing import Any


class _Sample:
    def method(self) -> None:
        pass


class _AlsoNative(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return type(instance) in (cls, type(_Sample().method))


class MethodType(metaclass=_AlsoNative):
    def __init__(self, function: Any, instance: Any) -> None:
        self.__func__, self.__self__ = function, instance

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__func__(self.__self__, *args, **kwargs)
