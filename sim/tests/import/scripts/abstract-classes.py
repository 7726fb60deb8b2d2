import asyncio
from abc import ABC, ABCMeta, abstractmethod
from collections.abc import AsyncIterator, Iterable, Mapping, MutableMapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Generic, NewType, Protocol, TypedDict, TypeVar, runtime_checkable

T = TypeVar("T")
Port = NewType("Port", int)


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Source(ABC, Generic[T]):
    @abstractmethod
    async def read(self): ...

    @abstractmethod
    def never_called(self): ...

    @property
    @abstractmethod
    def name(self): ...

    @classmethod
    @abstractmethod
    def open(cls): ...


class Half(Source[int]):
    name = "half"

    async def read(self):
        return 1

    @classmethod
    def open(cls):
        return cls()


class Finisher:
    def never_called(self):
        pass


class Whole(Finisher, Half):
    pass


class WrongOrder(Half, Finisher):
    pass


class Sink(metaclass=ABCMeta):
    @abstractmethod
    def __lt__(self, other): ...


@dataclass(order=True)
class Ordered(Sink):
    rank: int


class Plain:
    @abstractmethod
    def optional(self):
        return "not enforced"


@runtime_checkable
class Closer(Protocol):
    def shut(self): ...


class Opener(Protocol):
    def unlock(self): ...


class Door:
    def shut(self):
        pass


class Countdown(AsyncIterator[int]):
    left = 2

    async def __anext__(self):
        if not self.left:
            raise StopAsyncIteration
        self.left -= 1
        return self.left


class Session(AbstractAsyncContextManager):
    pass


class Headers(MutableMapping):
    def __init__(self):
        self.entries = {}

    def __getitem__(self, key):
        return self.entries[key.lower()]

    def __setitem__(self, key, value):
        self.entries[key.lower()] = value

    def __delitem__(self, key):
        del self.entries[key.lower()]

    def __iter__(self):
        return iter(self.entries)

    def __len__(self):
        return len(self.entries)


class Squares(Sequence):
    def __getitem__(self, index):
        return [0, 1, 4][index]

    def __len__(self):
        return 3


class Options(TypedDict, total=False):
    retries: int


async def main():
    for make in (Source, Half.open, WrongOrder, Sink, Session, Opener):
        attempt(make)
    print(await Whole.open().read(), Ordered(1) < Ordered(2), Plain().optional())
    print(isinstance(Whole(), Source), issubclass(Half, Source), isinstance(Door(), Source))
    Source.register(Door)
    print(isinstance(Door(), Source), issubclass(Door, Source), isinstance(Door(), Half))
    print(isinstance(Door(), Closer), isinstance(Plain(), Closer), isinstance(3, Closer))
    attempt(lambda: isinstance(Door(), Opener))
    print([number async for number in Countdown()], Options(retries=2), Port(80) + 1)
    headers = Headers()
    headers.update({"Host": "a"}, Accept="b")
    print(headers.get("HOST"), "x" in headers, list(headers.items()), headers.pop("accept"))
    print(headers == {"host": "a"}, headers.setdefault("Age", 1), dict(headers), {**headers})
    print(list(Squares()), 4 in Squares(), Squares().index(4), list(reversed(Squares())))
    for value in ([], "a", {}, 3, None, headers, Squares(), (n for n in ())):
        print([isinstance(value, kind) for kind in (Iterable, Sequence, Mapping, (int, Mapping))])
    for value in (headers, Squares()):
        match value:
            case {"host": host}:
                print("mapping", host)
            case [first, *_]:
                print("sequence", first)


asyncio.run(main())
