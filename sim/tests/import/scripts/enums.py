import asyncio
import copy
from enum import Enum, Flag, IntEnum, IntFlag, auto, unique


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Parsed(Enum):
    @classmethod
    def parse(cls, text):
        return cls[text.upper()] if text.upper() in cls.__members__ else cls(int(text))

    @classmethod
    def names(cls):
        return [member.name for member in cls]


class State(Parsed):
    IDLE = auto()
    BUSY = auto()
    RESTING = IDLE
    _HIDDEN = 7

    @classmethod
    def _missing_(cls, value):
        return cls.IDLE if value == 0 else None


class Level(IntEnum):
    OFF = 0
    LOW = 1
    HIGH = 5


class Verb(str, Enum):
    GET = "get"
    PUT = "put"


class Loud(str, Enum):
    A = "a"

    def __str__(self):
        return self.value.upper()


class Planet(Enum):
    EARTH = (5.97, 6.37)

    def __init__(self, mass, radius):
        self.mass = mass


class Access(Flag):
    READ = auto()
    WRITE = auto()
    RUN = auto()
    EDIT = READ | WRITE


class Mask(IntFlag):
    A = 1
    B = 2


Colour = Enum("Colour", "RED GREEN")


async def main():
    print(State.parse("busy"), State.parse("0"), State.names(), len(State), State.RESTING)
    print(State, list(reversed(State)), State.IDLE in State, list(map(State, (1, 2))))
    attempt(lambda: State(9))
    attempt(lambda: State["NONE"])
    attempt(lambda: 1 in State)
    attempt(lambda: setattr(State, "IDLE", 3))
    attempt(lambda: unique(State))
    attempt(lambda: State.IDLE < State.BUSY)
    print(dict(zip(Colour, "rg")), Colour(2).name, Planet.EARTH.mass, Planet.EARTH.value)
    print(Level.HIGH * 2, 1 + Level.LOW, 9 - Level.HIGH, sum(Level), max(Level), bool(Level.OFF))
    print(f"{Level.HIGH:02d} {Level.HIGH} {Level.HIGH!s}", {5: "five"}[Level.HIGH], int(Level.LOW))
    print(Verb.GET.upper(), "/" + Verb.PUT, len(Verb.GET), sorted(Verb), f"{Verb.GET:>10}")
    print(f"{Loud.A}", Verb("get") is Verb.GET, copy.deepcopy([Verb.GET])[0] is Verb.GET)
    both = Access.READ | Access.RUN
    print(both, repr(both), both.name, both is (Access.RUN | Access.READ), ~both, both ^ both)
    print(Access.EDIT, list(Access), Access.READ in Access.EDIT, repr(both & Access.WRITE))
    attempt(lambda: list(both))
    print(Mask.A | Mask.B, repr(Mask(3)), 2 & Mask.B, Mask.A == 1, f"{Mask.B}")


asyncio.run(main())
