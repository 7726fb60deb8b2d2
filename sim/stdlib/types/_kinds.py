"""The classes of built-in objects that programs test for."""
# runtimes: ON_CPYTHON

import inspect
from typing import Any


class _Tested(type):
    def __instancecheck__(cls: Any, instance: Any) -> Any:
        return cls._test_(instance)


class CoroutineType(metaclass=_Tested):
    _test_ = staticmethod(inspect.iscoroutine)


class GeneratorType(metaclass=_Tested):
    _test_ = staticmethod(inspect.isgenerator)


class AsyncGeneratorType(metaclass=_Tested):
    _test_ = staticmethod(inspect.isasyncgen)


class FunctionType(metaclass=_Tested):
    _test_ = staticmethod(inspect.isfunction)


NoneType = type(None)
