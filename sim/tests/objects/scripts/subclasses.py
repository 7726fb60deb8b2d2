"""Subclasses of built-in types."""

import asyncio
from collections import OrderedDict, namedtuple


def attempt(work):
    try:
        print(work())
    except Exception as error:
        print(type(error).__name__)


class Headers(dict):
    def __getitem__(self, key):
        return super().__getitem__(key.lower())

    def __missing__(self, key):
        return "missing"


class Pair(list):
    def __init__(self, first, second):
        super().__init__([first, second])
        self.made = True


class Forgetful(list):
    def __init__(self, items):
        self.made = True


class Count(int):
    def twice(self):
        return self * 2


class Name(str):
    pass


class Point(namedtuple("Point", "x y")):
    def total(self):
        return self.x + self.y


class Recent(OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value * 2)


class Tags(set):
    pass


class Gate(asyncio.Event):
    def __init__(self, label):
        super().__init__()
        self.label = label

    def set(self):
        print("opening", self.label)
        super().set()


def grown():
    pair = Pair(1, 2)
    pair.append(3)
    pair[0] = 9
    return pair, len(pair), 9 in pair, pair[1:], pair.made, type(pair).__name__


def recent():
    table = Recent()
    table["a"] = 1
    return list(table.items()), isinstance(table, OrderedDict)


async def main():
    for work in [
        lambda: (Headers(a=1)["A"], Headers(a=1), len(Headers()), bool(Headers())),
        lambda: Headers()["B"],
        lambda: (isinstance(Headers(), dict), list(Headers(a=1)), Headers(a=1).get("a")),
        grown,
        recent,
        lambda: (Forgetful([1]), Pair(1, 2) == [1, 2], [1, 2] == Pair(1, 2)),
        lambda: (Count(3) + 1, Count(3).twice(), [5, 6][Count(1)], Count(2) < 3, bool(Count(0))),
        lambda: 1 + Count(3),
        lambda: (Name("a") + "b", Name("a") == "a", Name("a").upper(), f"{Name('a')}!"),
        lambda: "b" + Name("a"),
        lambda: (Point(1, 2).total(), Point(1, 2) == (1, 2), tuple(Point(1, 2))),
        lambda: (sorted(Tags([2, 1])), 1 in Tags([1]), isinstance(Tags(), set)),
    ]:
        attempt(work)
    gate = Gate("north")
    gate.set()
    print(await gate.wait(), gate.is_set(), isinstance(gate, asyncio.Event))


asyncio.run(main())
