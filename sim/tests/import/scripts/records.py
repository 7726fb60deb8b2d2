import asyncio
import enum
import itertools
import operator
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, namedtuple
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from types import SimpleNamespace
from typing import ClassVar, NamedTuple

Point = namedtuple("Point", "x y")


class State(enum.Enum):
    IDLE = enum.auto()
    BUSY = enum.auto()

    def other(self):
        return State.BUSY if self is State.IDLE else State.IDLE


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 5


class Kind(str, enum.Enum):
    READ = "read"


class Reply(NamedTuple):
    code: int
    text: str = "ok"


@dataclass(order=True)
class Job:
    made: ClassVar[int] = 0
    priority: int
    name: str = field(default="job", compare=False)
    tags: list = field(default_factory=list, repr=False)

    def __post_init__(self):
        Job.made += 1

    @cached_property
    def label(self):
        print("computing")
        return f"{self.name}/{self.priority}"


@dataclass(frozen=True)
class Key:
    name: str


class Worker(ABC):
    @abstractmethod
    async def work(self, job): ...

    async def serve(self, queue):
        while True:
            job = await queue.get()
            try:
                await self.work(job)
            finally:
                queue.task_done()


class Printer(Worker):
    async def work(self, job):
        await asyncio.sleep(0.01)
        print(job, job.label, job.label)


@lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def describe(message):
    match message:
        case None | 0:
            return "nothing"
        case [first, *rest, last] if rest:
            return f"{first}..{last} {rest}"
        case {"op": "put", "value": value, **extra}:
            return f"put {value} {extra}"
        case Job(1, name=name):
            return "urgent " + name
        case State.IDLE:
            return "idle"
        case str(text) | (text,):
            return text
        case _ as other:
            return f"other {other}"


async def main():
    queue = asyncio.PriorityQueue()
    for job in (Job(2), Job(1, "first"), replace(Job(3), name="last")):
        queue.put_nowait(job)
    worker = asyncio.create_task(Printer().serve(queue))
    await queue.join()
    worker.cancel()
    print(Job.made, Job(1) == Job(1, "x"), asdict(Job(4)), {Key("a"): 1}[Key("a")])
    print(
        State.IDLE,
        repr(State.BUSY),
        State(1).other().name,
        State["BUSY"].value,
        [s.name for s in State],
    )
    print(
        Level.HIGH > Level.LOW,
        Level.LOW == 1,
        Level.HIGH,
        f"{Level.HIGH}",
        Kind.READ == "read",
        f"{Kind.READ}",
    )
    code, text = Reply(200)
    print(Reply(404, text="gone"), code, text, Point(1, 2), Point(1, y=5).y)
    for message in (
        0,
        [1, 2, 3],
        {"op": "put", "value": 1, "k": 2},
        Job(1),
        State.IDLE,
        "s",
        ["t"],
        2.5,
    ):
        print(describe(message))
    groups = defaultdict(list)
    groups["a"].append(1)
    print(dict(groups), Counter("abb"), SimpleNamespace(a=1), fibonacci(40))
    print(list(itertools.islice(itertools.cycle("ab"), 3)), list(itertools.chain([1], (2,))))
    print(
        reduce(lambda a, b: a * b, [2, 3, 4]), sorted([(2, 1), (1, 2)], key=operator.itemgetter(1))
    )


asyncio.run(main())
