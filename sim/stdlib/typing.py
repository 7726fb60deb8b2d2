"""The abstract classes that give methods to their subclasses, beyond those of abstract.py."""

# runtimes: ON_CPYTHON

from collections import deque
from inspect import isawaitable, iscoroutine
from typing import Any

from .abstract import ABC, AsyncIterator, Iterable, Sequence, Sized, abstractmethod, has_methods


class Coroutine(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return iscoroutine(value) or (isawaitable(value) and has_methods(value, "send", "throw"))

    @abstractmethod
    def __await__(self) -> Any: ...

    @abstractmethod
    def send(self, value: Any) -> Any:
        raise StopIteration

    @abstractmethod
    def throw(self, error: Any, *_: Any) -> Any:
        raise error

    def close(self) -> None:
        try:
            self.throw(GeneratorExit)
        except (GeneratorExit, StopIteration):
            return
        raise RuntimeError("coroutine ignored GeneratorExit")


class AsyncGenerator(AsyncIterator):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__aiter__", "__anext__", "asend", "athrow", "aclose")

    async def __anext__(self) -> Any:
        return await self.asend(None)

    @abstractmethod
    async def asend(self, value: Any) -> Any:
        raise StopAsyncIteration

    @abstractmethod
    async def athrow(self, error: Any, *_: Any) -> Any:
        raise error

    async def aclose(self) -> None:
        try:
            await self.athrow(GeneratorExit)
        except (GeneratorExit, StopAsyncIteration):
            return
        raise RuntimeError("asynchronous generator ignored GeneratorExit")


class Container(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__contains__")


class Collection(Sized, Iterable, Container):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__len__", "__iter__", "__contains__")


class MutableSequence(Sequence):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return isinstance(value, (list, bytearray, deque))

    @abstractmethod
    def __setitem__(self, index: Any, value: Any) -> None:
        raise IndexError

    @abstractmethod
    def __delitem__(self, index: Any) -> None:
        raise IndexError

    @abstractmethod
    def insert(self, index: int, value: Any) -> None:
        raise IndexError

    def append(self, value: Any) -> None:
        self.insert(len(self), value)

    def extend(self, values: Any) -> None:
        for value in list(values) if values is self else values:
            self.append(value)

    def pop(self, index: int = -1) -> Any:
        value = self[index]
        del self[index]
        return value

    def remove(self, value: Any) -> None:
        del self[self.index(value)]

    def clear(self) -> None:
        while len(self):
            self.pop()

    def reverse(self) -> None:
        for index in range(len(self) // 2):
            other = len(self) - 1 - index
            self[index], self[other] = self[other], self[index]

    def __iadd__(self, values: Any) -> Any:
        self.extend(values)
        return self


class MutableSet(Sized, Iterable):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return isinstance(value, set)

    @abstractmethod
    def __contains__(self, value: Any) -> bool:
        return False

    @abstractmethod
    def add(self, value: Any) -> None:
        raise NotImplementedError

    @abstractmethod
    def discard(self, value: Any) -> None:
        raise NotImplementedError

    def remove(self, value: Any) -> None:
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self) -> Any:
        for value in self:
            self.discard(value)
            return value
        raise KeyError

    def clear(self) -> None:
        while len(self):
            self.pop()

    def isdisjoint(self, other: Any) -> bool:
        return not any(value in self for value in other)

    @classmethod
    def _from_iterable(cls: Any, values: Any) -> Any:
        return cls(values)

    def __le__(self, other: Any) -> bool:
        return all(value in other for value in self)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, (MutableSet, frozenset)):
            return NotImplemented
        return len(self) == len(other) and self <= other

    def __or__(self, other: Any) -> Any:
        return self._from_iterable([*self, *other])

    def __and__(self, other: Any) -> Any:
        return self._from_iterable([value for value in other if value in self])

    def __sub__(self, other: Any) -> Any:
        return self._from_iterable([value for value in self if value not in other])

    def __ior__(self, other: Any) -> Any:
        for value in other:
            self.add(value)
        return self

    def __isub__(self, other: Any) -> Any:
        for value in list(other):
            self.discard(value)
        return self
