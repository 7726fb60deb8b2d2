import asyncio
import copy
import dataclasses
from dataclasses import KW_ONLY, InitVar, asdict, astuple, dataclass, field, fields, replace
from functools import cached_property
from typing import ClassVar


def attempt(action, shows_message=True):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error if shows_message else "")


@dataclass(frozen=True, order=True)
class Key:
    name: str
    version: int = 1

    def __post_init__(self):
        object.__setattr__(self, "name", self.name.lower())

    @cached_property
    def label(self):
        return f"{self.name}@{self.version}"


class LooseKey(Key):
    pass


@dataclass(slots=True)
class Sample:
    value: float
    unit: str = "V"
    seen: int = field(default=0, init=False)


@dataclass
class Request:
    count: ClassVar[int] = 0
    path: str
    method: str
    secret: InitVar[str]
    _: KW_ONLY
    retries: int = field(default=2, compare=False, metadata={"doc": "tries"})
    headers: dict = field(default_factory=dict, repr=False)
    key: Key = None

    def __post_init__(self, secret):
        self.headers["auth"] = secret[::-1]


@dataclass(kw_only=True, unsafe_hash=True)
class Named:
    first: str = "a"
    last: str
    note: str = field(default="", hash=False)


@dataclass(eq=False)
class Node:
    next: object = None


@dataclass
class Timed(Sample):
    at: int = 0


def define(body, base=object, **options):
    return dataclass(**options)(type("Made", (base,), body))


def delete(value):
    del value.name


async def main():
    key = Key("Door")
    attempt(lambda: setattr(key, "name", "x"))
    attempt(lambda: setattr(key, "other", "x"))
    attempt(lambda: delete(key))
    loose = LooseKey("Gate")
    loose.other = 5
    attempt(lambda: setattr(loose, "version", 2))
    print(key, key.label, loose, loose.other, key < Key("e"), {key: 1}[Key("DOOR")], key == loose)
    try:
        key.version += 1
    except dataclasses.FrozenInstanceError as error:
        print(isinstance(error, AttributeError), replace(key, version=2), copy.copy(key))

    sample = Sample(1.5)
    attempt(lambda: setattr(sample, "typo", 1), False)
    attempt(lambda: Sample(1, seen=3), False)
    attempt(lambda: replace(sample, seen=3), False)
    attempt(lambda: {sample}, False)
    timed = Timed(2, at=3)
    timed.extra = 1
    attempt(lambda: timed.seen, False)
    print(sample, hasattr(sample, "__dict__"), copy.copy(sample) == sample, timed.unit, Timed.at)

    request = Request("/", "GET", "abc", key=key)
    print(request, request.headers, Request.retries, hasattr(Request, "headers"))
    print(asdict(request), astuple(request), asdict(request)["headers"] is request.headers)
    print([each.name for each in fields(request)], fields(Request)[2].metadata["doc"])
    print(Request.__match_args__, dataclasses.is_dataclass(request), dataclasses.is_dataclass(3))
    attempt(lambda: Request())
    attempt(lambda: Request("/"))
    attempt(lambda: Request("/", "GET", "abc", 3), False)
    attempt(lambda: Named())
    print(len({Named(last="b"), Named(last="b"), Named(last="b", note="n")}))

    node = Node()
    node.next = node
    twin = copy.deepcopy(node)
    print(node, twin.next is twin, twin == node)

    attempt(lambda: define({"__annotations__": {"a": "int", "b": "int"}, "a": 1}), False)
    attempt(lambda: define({"__annotations__": {"a": "list"}, "a": []}), False)
    attempt(lambda: define({"__annotations__": {"a": "int"}, "a": 1}, Key), False)
    attempt(lambda: define({"__annotations__": {}}, order=True, eq=False))
    attempt(lambda: define({"__annotations__": {}}, froze=True), False)


asyncio.run(main())
