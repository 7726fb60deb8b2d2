"""The abstract classes by which a library checks a delay or a size."""
# runtimes: ON_CPYTHON

from typing import Any

from .abstract import ABC as _ABC


class Number(_ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return isinstance(value, (int, float))


class Real(Number):
    _recognises_ = staticmethod(Number._recognises_)


class Integral(Real):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return isinstance(value, int)
