"""Parts of Python's library that the machine lacks, in the Python that it has.

This file is never run. It is imported as the user's own modules are, and so only what a program
uses becomes part of its scenario. names.def says which name each definition stands for.
"""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cancelsim import choose, refuse  # type: ignore[import-not-found]

MISSING: Any = object()


def ignore(*_: Any) -> None:
    pass


def write(text: str) -> int:
    print(text, end="")
    return len(text)


def isfuture(value: Any) -> bool:
    return isinstance(value, asyncio.Future)


def time_ns() -> int:
    return round(time.time() * 1e9)


def sleep_us(duration_us: int) -> None:
    time.sleep(duration_us / 1e6)


def choice(items: Any) -> Any:
    return items[choose(len(items))]


def is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, deque, range)) or hasattr(value, "_fields")


def match_argument(value: Any, cls: Any, index: int) -> Any:
    if cls in (bool, bytes, dict, float, int, list, set, str, tuple):
        return value
    names = getattr(value, "_fields", None) or getattr(cls, "_positional_", None)
    return getattr(value, (names or cls.__match_args__)[index])


class RLock:
    """With one thread, a lock is only ever held by its taker."""

    depth = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        self.depth += 1
        return True

    def release(self) -> None:
        if not self.depth:
            raise RuntimeError("release unlocked lock")
        self.depth -= 1

    def locked(self) -> bool:
        return self.depth > 0

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


class Lock(RLock):
    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self.depth and blocking:
            refuse("a thread's lock is taken while it is held, which blocks the whole event loop")
        return not self.depth and super().acquire()


class SimpleNamespace:
    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    def __repr__(self) -> str:
        return "namespace(" + ", ".join(f"{k}={v!r}" for k, v in self.__dict__.items()) + ")"


def ref(target: Any, callback: Any = None) -> Callable[[], Any]:
    return lambda: target


def copy(value: Any) -> Any:
    if isinstance(value, (list, dict, set, deque)):
        return value.copy()
    if not hasattr(value, "__dict__"):
        return value
    twin = object.__new__(type(value))
    for name, field in value.__dict__.items():
        setattr(twin, name, field)
    return twin


class AbstractContextManager:
    def __enter__(self) -> Any:
        return self


class AbstractAsyncContextManager:
    async def __aenter__(self) -> Any:
        return self


class Counter:
    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.counts: dict[Any, int] = {}
        self.update(items)

    def update(self, items: Any) -> None:
        for item in items:
            self[item] += items[item] if isinstance(items, (dict, Counter)) else 1

    def most_common(self, count: "int | None" = None) -> list[Any]:
        return sorted(self.counts.items(), key=lambda entry: -entry[1])[:count]

    def total(self) -> int:
        return sum(self.counts.values())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.counts, name)

    def __getitem__(self, item: Any) -> int:
        return self.counts.get(item, 0)

    def __setitem__(self, item: Any, count: int) -> None:
        self.counts[item] = count

    def __delitem__(self, item: Any) -> None:
        self.counts.pop(item, None)

    def __contains__(self, item: Any) -> bool:
        return item in self.counts

    def __iter__(self) -> Iterator[Any]:
        return iter(self.counts)

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"Counter({dict(self.most_common())})" if self.counts else "Counter()"


class FrozenInstanceError(AttributeError):
    pass


class Field:
    def __init__(self, default: Any = MISSING, default_factory: Any = None, **options: Any) -> None:
        self.default = default
        self.default_factory = default_factory
        self.init = options.get("init", True)
        self.repr = options.get("repr", True)
        self.compare = options.get("compare", True)
        self.kw_only = options.get("kw_only", False)


def fields_of(cls: Any, kw_only: bool = False) -> dict[str, Field]:
    fields = dict(getattr(cls, "_dataclass_fields_", {}))
    for name, annotation in cls.__annotations__.items():
        if "InitVar" in annotation or "KW_ONLY" in annotation:
            refuse("InitVar and KW_ONLY in a dataclass cannot be modelled")
        if "ClassVar" not in annotation:
            given = getattr(cls, name, MISSING)
            fields[name] = given if isinstance(given, Field) else Field(given, kw_only=kw_only)
    return fields


def set_fields(self: Any, fields: dict[str, Field], args: Any, kwargs: dict[str, Any]) -> None:
    positional = [name for name, field in fields.items() if field.init and not field.kw_only]
    given = dict(zip(positional, args))  # noqa: B905
    strays = [name for name in kwargs if name in given or name not in fields]
    if len(args) > len(positional) or strays:
        raise TypeError(f"{type(self).__name__}.__init__() got an unexpected argument")
    given.update(kwargs)
    for name, field in fields.items():
        if name not in given and field.default_factory is not None:
            given[name] = field.default_factory()
        if name in given or field.default is not MISSING:
            setattr(self, name, given.get(name, field.default))
        elif field.init:
            raise TypeError(
                f"{type(self).__name__}.__init__() missing a required argument: '{name}'"
            )


def describe(self: Any, names: Iterable[str]) -> str:
    shown = ", ".join([f"{name}={getattr(self, name)!r}" for name in names])
    return getattr(self, "_name_", type(self).__name__) + f"({shown})"


def dataclass(cls: Any = None, **options: bool) -> Any:
    if cls is None:
        return lambda cls: dataclass(cls, **options)
    fields = cls._dataclass_fields_ = fields_of(cls, options.get("kw_only", False))
    cls._positional_ = tuple(name for name, field in fields.items() if field.init)

    def initialise(self: Any, *args: Any, **kwargs: Any) -> None:
        set_fields(self, fields, args, kwargs)
        if hasattr(self, "__post_init__"):
            self.__post_init__()

    def key(self: Any) -> list[Any]:
        return [getattr(self, name) for name, field in fields.items() if field.compare]

    def compared(test: Callable[[Any, Any], bool]) -> Any:
        return lambda a, b: test(key(a), key(b)) if type(a) is type(b) else NotImplemented

    methods: dict[str, Any] = {}
    if options.get("init", True):
        methods["__init__"] = initialise
    if options.get("repr", True):
        methods["__repr__"] = lambda self: describe(self, [n for n in fields if fields[n].repr])
    if options.get("eq", True):
        is_hashable = options.get("frozen") or options.get("unsafe_hash")
        methods["__eq__"] = compared(lambda a, b: a == b)
        methods["__hash__"] = (lambda self: hash(tuple(key(self)))) if is_hashable else None
    if options.get("order"):
        methods["__lt__"] = compared(lambda a, b: a < b)
        methods["__le__"] = compared(lambda a, b: a <= b)
        methods["__gt__"] = compared(lambda a, b: a > b)
        methods["__ge__"] = compared(lambda a, b: a >= b)
    for name, method in methods.items():
        if name not in cls.__dict__:
            setattr(cls, name, method)
    return cls


def asdict(value: Any) -> Any:
    if isinstance(value, list):
        return [asdict(item) for item in value]
    if isinstance(value, dict):
        return {name: asdict(item) for name, item in value.items()}
    if hasattr(value, "_dataclass_fields_"):
        return {name: asdict(getattr(value, name)) for name in value._dataclass_fields_}
    return value


def replace(value: Any, **changes: Any) -> Any:
    kept = {n: getattr(value, n) for n, field in value._dataclass_fields_.items() if field.init}
    return type(value)(**{**kept, **changes})


class NamedTuple:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._fields = tuple(type(self).__annotations__)
        set_fields(self, fields_of(type(self)), args, kwargs)

    def _asdict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def _replace(self, **changes: Any) -> Any:
        return type(self)(**dict(self._asdict(), **changes))

    def __iter__(self) -> Iterator[Any]:
        return iter([getattr(self, name) for name in self._fields])

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, (tuple, NamedTuple)) and tuple(self) == tuple(other)

    def __lt__(self, other: Any) -> bool:
        return tuple(self) < tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return describe(self, self._fields)


def namedtuple(name: str, fields: Any, defaults: Iterable[Any] = ()) -> Any:
    names = fields.replace(",", " ").split() if isinstance(fields, str) else list(fields)

    class Record(NamedTuple):
        __annotations__ = {field: "" for field in names}
        _name_ = name

    for field, value in zip(reversed(names), reversed(list(defaults))):  # noqa: B905
        setattr(Record, field, value)
    return Record


class auto:  # noqa: N801
    pass


class Enum:
    """The import calls the class methods in place of a metaclass."""

    _equals_value_ = False
    _shows_value_ = False
    name: str
    value: Any

    @classmethod
    def _with_members_(cls: Any, names: list[str]) -> Any:
        cls._members_ = []
        cls.__members__ = {}
        last = 0
        for name in names:
            value = getattr(cls, name)
            if isinstance(value, auto):
                value = cls._after_(name, last)
            last = value
            same = [member for member in cls._members_ if member.value == value]
            member = same[0] if same else object.__new__(cls)
            if not same:
                member.name, member.value = name, value
                cls._members_.append(member)
            cls.__members__[name] = member
            setattr(cls, name, member)
        return cls

    @staticmethod
    def _after_(name: str, last: Any) -> Any:
        return last + 1

    @classmethod
    def _with_value_(cls: Any, value: Any) -> Any:
        for member in cls._members_:
            if member is value or member.value == value:
                return member
        raise ValueError(f"{value!r} is not a valid {cls.__name__}")

    def __init__(self, *_: Any) -> None:
        refuse("an Enum can be called only by its own name")

    def __eq__(self, other: object) -> bool:
        plain = other.value if isinstance(other, Enum) and other._equals_value_ else other
        return self is other or (self._equals_value_ and self.value == plain)

    def __hash__(self) -> int:
        return hash(self.value if self._equals_value_ else self.name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"

    def __str__(self) -> str:
        if self._shows_value_ and sys.version_info >= (3, 11):
            return str(self.value)
        return f"{type(self).__name__}.{self.name}"

    def __format__(self, spec: str) -> str:
        is_plain = self._shows_value_ or (self._equals_value_ and sys.version_info < (3, 11))
        return format(self.value if is_plain else str(self), spec)


class StrEnum(Enum):
    _equals_value_ = _shows_value_ = True

    @staticmethod
    def _after_(name: str, last: Any) -> Any:
        return name.lower()


class IntEnum(Enum):
    _equals_value_ = _shows_value_ = True

    def __int__(self) -> Any:
        return self.value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __add__(self, other: Any) -> Any:
        return self.value + getattr(other, "value", other)

    def __lt__(self, other: Any) -> Any:
        return self.value < getattr(other, "value", other)

    def __le__(self, other: Any) -> Any:
        return self.value <= getattr(other, "value", other)

    def __gt__(self, other: Any) -> Any:
        return self.value > getattr(other, "value", other)

    def __ge__(self, other: Any) -> Any:
        return self.value >= getattr(other, "value", other)


class Flag(Enum):
    @staticmethod
    def _after_(name: str, last: Any) -> Any:
        return 1 << (len(bin(last)) - 2) if last else 1

    @classmethod
    def _with_value_(cls: Any, value: Any) -> Any:
        same = [flag for flag in cls._members_ if flag.value == value]
        flag = same[0] if same else object.__new__(cls)
        if not same:
            flag.value = value
            flag.name = "|".join([part.name for part in cls._members_ if part in flag])
        return flag

    def __eq__(self, other: Any) -> bool:
        return self.value == other.value if type(other) is type(self) else super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __contains__(self, other: Any) -> Any:
        return self.value & other.value == other.value

    def __or__(self, other: Any) -> Any:
        return self._with_value_(self.value | getattr(other, "value", other))

    def __and__(self, other: Any) -> Any:
        return self._with_value_(self.value & getattr(other, "value", other))


class IntFlag(Flag, IntEnum):
    pass


def reduce(function: Callable[[Any, Any], Any], items: Iterable[Any], value: Any = MISSING) -> Any:
    for item in items:
        value = item if value is MISSING else function(value, item)
    return value


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return lru_cache(None)(maxsize)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        results: dict[Any, Any] = {}

        def cached(*args: Any, **kwargs: Any) -> Any:
            key = (args, tuple(kwargs.items()))
            result = results[key] = (
                results.pop(key) if key in results else function(*args, **kwargs)
            )
            if maxsize is not None and len(results) > maxsize:
                del results[next(iter(results))]
            return result

        return cached

    return decorate


def cached_property(method: Callable[[Any], Any]) -> Any:
    name = "_cached_" + method.__name__

    def get(self: Any) -> Any:
        if not hasattr(self, name):
            setattr(self, name, method(self))
        return getattr(self, name)

    return property(get, lambda self, value: setattr(self, name, value))


def chain_from_iterable(iterables: Iterable[Iterable[Any]]) -> Iterator[Any]:
    for iterable in iterables:
        yield from iterable


def chain(*iterables: Iterable[Any]) -> Iterator[Any]:
    return chain_from_iterable(iterables)


def cycle(iterable: Iterable[Any]) -> Iterator[Any]:
    items = []
    for item in iterable:
        items.append(item)
        yield item
    while items:
        yield from items


def repeat(item: Any, times: "int | None" = None) -> Iterator[Any]:
    while times is None:
        yield item
    yield from [item] * times


def islice(iterable: Iterable[Any], *bounds: Any) -> Iterator[Any]:
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    for index, item in enumerate(() if stop == 0 else iterable):
        if index >= (start or 0) and (index - (start or 0)) % (step or 1) == 0:
            yield item
        if index + 1 == stop:
            return


def product(*iterables: Iterable[Any], repeat: int = 1) -> Iterator[Any]:
    rows: list[Any] = [()]
    for items in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in items]
    return iter(rows)


def itemgetter(*keys: Any) -> Callable[[Any], Any]:
    return lambda row: row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys)


def attrgetter(*names: str) -> Callable[[Any], Any]:
    def get(value: Any) -> Any:
        found = tuple(reduce(getattr, name.split("."), value) for name in names)
        return found[0] if len(names) == 1 else found

    return get
