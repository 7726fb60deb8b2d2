"""What only CPython has: metaclasses, finalizers, chained errors and more of subclasses."""

import asyncio
import copy
import enum
import functools
import weakref
from collections import Counter, defaultdict, deque, namedtuple
from collections.abc import Coroutine, MutableSequence


class Recorded(dict):
    def __setitem__(self, key, value):
        if not key.startswith("_"):
            print("member", key)
        super().__setitem__(key, value)


class Meta(type):
    @classmethod
    def __prepare__(mcs, name, bases, **options):
        return Recorded()

    def __new__(mcs, name, bases, members, **options):
        return super().__new__(mcs, name + "!", bases, {**members, **options})

    def __init__(cls, name, bases, members, **options):
        print("made", cls.__name__, name)

    def __or__(cls, other):
        return "either"


class Base(metaclass=Meta, size=3):
    colour = "red"


class Child(Base):
    pass


class Spy:
    value = 1

    def __getattribute__(self, name):
        print("reading", name)
        return object.__getattribute__(self, name)

    def __getattr__(self, name):
        return name


class Stored:
    def __get__(self, instance, owner):
        return instance.__dict__["level"] + 1

    def __set__(self, instance, value):
        instance.__dict__["level"] = value


class shared(property):
    def __get__(self, instance, owner):
        return self.fget(owner)


class Tank:
    level = Stored()

    @shared
    def title(cls):
        return cls.__name__

    def scale(self, factor, offset=0):
        return self.level * factor + offset

    double = functools.partialmethod(scale, 2)

    @functools.cached_property
    def once(self):
        print("working it out")
        return 7

    @functools.singledispatchmethod
    def take(self, value):
        return "anything"

    @take.register(int)
    def _(self, value):
        return "a number"


class Resource:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("freed", self.name)


class Celsius(float):
    def __new__(cls, degrees, place):
        self = super().__new__(cls, degrees)
        self.place = place
        return self


class Index:
    def __index__(self):
        return 1


class Window(deque):
    def __init__(self):
        deque.__init__(self, maxlen=2)


class Groups(defaultdict):
    def __init__(self):
        super().__init__(list)


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Verb(str, enum.Enum):
    GET = "get"


class Planet(enum.Enum):
    def __new__(cls, number, label):
        member = object.__new__(cls)
        member._value_, member.label = number, label
        return member

    EARTH = 3, "home"


class Request(Coroutine):
    def __init__(self, inner):
        self.inner = inner

    def send(self, value):
        return self.inner.send(value)

    def throw(self, *details):
        return self.inner.throw(*details)

    def __await__(self):
        return self.inner.__await__()


class Stack(MutableSequence):
    def __init__(self):
        self.items = []

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __setitem__(self, index, value):
        self.items[index] = value

    def __delitem__(self, index):
        del self.items[index]

    def insert(self, index, value):
        self.items.insert(index, value)


@functools.singledispatch
def describe(value):
    return "thing"


@describe.register(int)
def _(value):
    return "integer"


describe.register(bool, lambda value: "truth")


def classes():
    print(Child.size, Child | 1, [cls.__name__ for cls in Child.__mro__])
    print([cls.__name__ for cls in Base.__subclasses__()], type(Child).__name__)
    print(Spy().value, Spy().other)
    tank = Tank()
    tank.level = 1
    print(tank.level, Tank.title, tank.double(offset=1), tank.once, tank.once)
    print(tank.take(1), tank.take("a"), describe(1), describe(True), describe(None))


def subclasses():
    heat = Celsius(1.5, "roof")
    print(heat + 1, 1 + heat, heat.place, f"{heat:.2f}", round(heat), "ab"[Index()])
    window, groups = Window(), Groups()
    window.extend("abc")
    groups["a"].append(1)
    print(list(window), dict(groups), {**groups}, isinstance(groups, dict))
    print([0, 5][Level.LOW], Level(2).name, Level.LOW + 1, repr(Level.HIGH), f"{Level.LOW}")
    print({"get": 1}[Verb.GET], "-".join([Verb.GET]), isinstance(Verb.GET, str), f"{Verb.GET}")
    print(Planet(3).label, Planet.EARTH.value, "%s %s" % namedtuple("P", "a b")(1, 2))
    counts = copy.deepcopy(Counter("aab"))
    print(counts, counts["z"], isinstance(counts, dict), dict(copy.copy(Recorded(_a=1))))
    print(bytes([Level.LOW]), [1, 2][Level.LOW :], Counter("aab") - Counter("ab"))
    print((-2).to_bytes(2, "big", signed=True), int.from_bytes(b"\x00\x80", "little", signed=True))
    print((lambda get: get)(**{Verb.GET: 1}))
    stack = Stack()
    stack += [1, 2, 3]
    print(stack.pop(), list(stack))


def finalizers():
    first = Resource("first")
    watcher = weakref.ref(first)
    print(watcher().name)
    first = None
    print(watcher())
    Resource("second")
    held = [Resource("third")]
    print("holding")
    held.pop()
    print("done")


def contexts():
    try:
        try:
            raise KeyError("a")
        except KeyError:
            try:
                [].pop()
            finally:
                raise ValueError("b") from None
    except ValueError as error:
        print(repr(error.__context__.__context__), error.__suppress_context__, error.__cause__)
    print(OSError().__context__, OSError().__traceback__)


async def numbers():
    try:
        yield 1
    finally:
        print("closed")


async def main():
    classes()
    subclasses()
    finalizers()
    contexts()
    await asyncio.sleep(Level.LOW / 100)
    request = Request(asyncio.sleep(0, "answer"))
    print(asyncio.iscoroutine(request), await request)
    source = numbers()
    print(await anext(source))
    del source
    await asyncio.sleep(0.01)
    print("after")


asyncio.run(main())
