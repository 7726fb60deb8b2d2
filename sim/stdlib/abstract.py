"""abc, collections.abc, and the parts of typing that do something when they run."""

import sys
from collections import deque
from inspect import isawaitable
from typing import Any

from cancelsim import Unworded, unmodelled  # type: ignore[import-not-found]

MISSING: Any = object()


def abstractmethod(function: Any) -> Any:
    if sys.implementation.name != "micropython":
        function.__isabstractmethod__ = True
    return function


def is_abstract(member: Any) -> bool:
    if isinstance(member, property) is True:
        return is_abstract(member.fget) or is_abstract(member.fset)
    return getattr(member, "__isabstractmethod__", False) is True


class ABCMeta(type):
    _registered_: list[Any]

    def __init__(cls: Any, name: str, bases: Any, members: Any, /, **options: Any) -> None:
        if sys.version_info < (3, 11) and any(
            key in options for key in ("name", "bases", "namespace")
        ):
            raise TypeError(Unworded())
        cls._registered_ = []
        cls._names_ = list(members) + list(members.get("_annotations_", ()))
        cls._known_bases_ = [base for base in bases if getattr(base, "_is_abc_", None) is True]
        cls._is_abc_ = True
        cls._is_protocol_ = any("_makes_protocols_" in base.__dict__ for base in cls._known_bases_)
        for base in cls._known_bases_:
            cls._names_ += base._names_
        cls._find_abstract_methods_()

    def _find_abstract_methods_(cls: Any) -> None:
        names = [name for name, member in cls.__dict__.items() if is_abstract(member)]
        for base in cls._known_bases_:
            names += [n for n in sorted(base.__abstractmethods__) if is_abstract(getattr(cls, n))]
        # An unknown base may well define what is missing.
        cls.__abstractmethods__ = frozenset(() if hasattr(cls, "_has_unknown_base_") else names)

    def __call__(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        if cls._is_protocol_ and not cls.__abstractmethods__:
            raise TypeError("Protocols cannot be instantiated")
        return super().__call__(*args, **kwargs)

    def register(cls: Any, other: Any) -> Any:
        cls._registered_.append(other)
        for base in cls._known_bases_:
            base.register(other)
        return other

    def __instancecheck__(cls: Any, value: Any) -> bool:
        if cls._is_protocol_:
            return follows(value, cls)
        if "_recognises_" in cls.__dict__ and cls._recognises_(value):
            return True
        if "__subclasshook__" in cls.__dict__:
            return cls.__subclasscheck__(type(value))
        return super().__instancecheck__(value) or isinstance(value, tuple(cls._registered_))

    def __subclasscheck__(cls: Any, other: Any) -> Any:
        hook = cls.__subclasshook__ if "__subclasshook__" in cls.__dict__ else None
        if hook and (answer := hook(other)) is not NotImplemented:
            return answer
        if super().__subclasscheck__(other) or issubclass(other, tuple(cls._registered_)):
            return True
        if cls._is_protocol_ or "_recognises_" in cls.__dict__:
            return unmodelled(f"issubclass() with {cls.__name__} is modelled for its subclasses")
        return False


if sys.implementation.name == "micropython":

    class ABC:
        pass

else:

    class ABC(metaclass=ABCMeta):  # type: ignore[no-redef]
        pass


class Protocol(ABC):
    _makes_protocols_ = True


def runtime_checkable(cls: Any) -> Any:
    cls._is_checkable_ = True
    return cls


def follows(value: Any, protocol: Any) -> bool:
    if not hasattr(protocol, "_is_checkable_"):
        raise TypeError(
            "Instance and class checks can only be used with @runtime_checkable protocols"
        )
    ours = (
        "__module__",
        "__qualname__",
        "__annotations__",
        "_annotations_",
        "__slots__",
        "_makes_protocols_",
    )
    return all(hasattr(value, name) for name in protocol._names_ if name not in ours)


def has_methods(value: Any, *names: str) -> bool:
    owner = type(value) if isinstance(value, type) else value
    return all(getattr(owner, name, None) is not None for name in names)


class Iterable(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return not isawaitable(value) and has_methods(value, "__iter__")

    @abstractmethod
    def __iter__(self) -> Any: ...


class Iterator(Iterable):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__iter__", "__next__")

    @abstractmethod
    def __next__(self) -> Any:
        raise StopIteration

    def __iter__(self) -> Any:
        return self


class AsyncIterable(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__aiter__")

    @abstractmethod
    def __aiter__(self) -> Any: ...


class AsyncIterator(AsyncIterable):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__aiter__", "__anext__")

    @abstractmethod
    async def __anext__(self) -> Any:
        raise StopAsyncIteration

    def __aiter__(self) -> Any:
        return self


class Sized(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__len__")

    @abstractmethod
    def __len__(self) -> int:
        return 0


class Sequence(Sized, Iterable):
    _matches_as_ = "sequence"

    @staticmethod
    def _recognises_(value: Any) -> bool:
        return isinstance(value, (list, tuple, str, bytes, bytearray, range, deque))

    @abstractmethod
    def __getitem__(self, index: Any) -> Any:
        raise IndexError

    def __iter__(self) -> Any:
        index = 0
        while True:
            try:
                item = self[index]
            except IndexError:
                return
            yield item
            index += 1

    def __contains__(self, value: Any) -> bool:
        return any(item is value or item == value for item in self)

    def __reversed__(self) -> Any:
        return (self[index] for index in reversed(range(len(self))))

    def index(self, value: Any) -> int:
        for index, item in enumerate(self):
            if item is value or item == value:
                return index
        raise ValueError

    def count(self, value: Any) -> int:
        return sum(1 for item in self if item is value or item == value)


class View:
    """What keys(), values() and items() give."""

    _stands_for_ = set

    def __init__(self, mapping: Any, pick: Any) -> None:
        self.mapping, self.pick = mapping, pick

    def __iter__(self) -> Any:
        return (self.pick(key) for key in self.mapping)

    def __len__(self) -> int:
        return len(self.mapping)

    def __eq__(self, other: Any) -> Any:
        return set(self) == (set(other) if isinstance(other, View) else other)


class Mapping(Sized, Iterable):
    _matches_as_ = "mapping"

    @staticmethod
    def _recognises_(value: Any) -> bool:
        return getattr(value, "_matches_as_", None) == "mapping" or isinstance(value, dict)

    @abstractmethod
    def __getitem__(self, key: Any) -> Any:
        raise KeyError

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> bool:
        return Mapping.get(self, key, MISSING) is not MISSING

    def keys(self) -> Any:
        return View(self, lambda key: key)

    def values(self) -> Any:
        return View(self, lambda key: self[key])

    def items(self) -> Any:
        return View(self, lambda key: (key, self[key]))

    def __eq__(self, other: Any) -> Any:
        if not Mapping._recognises_(other):
            return NotImplemented
        return dict(self.items()) == dict(other.items())


class MutableMapping(Mapping):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return isinstance(value, dict)

    @abstractmethod
    def __setitem__(self, key: Any, value: Any) -> None:
        raise KeyError

    @abstractmethod
    def __delitem__(self, key: Any) -> None:
        raise KeyError

    def pop(self, key: Any, default: Any = MISSING) -> Any:
        try:
            value = self[key]
        except KeyError:
            if default is MISSING:
                raise
            return default
        del self[key]
        return value

    def popitem(self) -> Any:
        key = next(iter(self), MISSING)
        if key is MISSING:
            raise KeyError
        value = self[key]
        del self[key]
        return key, value

    def clear(self) -> None:
        while len(self):
            self.popitem()

    def update(self, other: Any = (), /, **more: Any) -> None:
        pairs = ((key, other[key]) for key in other.keys()) if hasattr(other, "keys") else other
        for part in (pairs, more.items()):
            for key, value in part:
                self[key] = value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            self[key] = default
        return default


class AbstractContextManager(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__enter__", "__exit__")

    def __enter__(self) -> Any:
        return self

    @abstractmethod
    def __exit__(self, *_: Any) -> Any: ...


class AbstractAsyncContextManager(ABC):
    @staticmethod
    def _recognises_(value: Any) -> bool:
        return has_methods(value, "__aenter__", "__aexit__")

    async def __aenter__(self) -> Any:
        return self

    @abstractmethod
    async def __aexit__(self, *_: Any) -> Any: ...


class TypedDictMeta(type):
    def __call__(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        if cls is TypedDict:
            return TypedDictMeta(args[0], (TypedDict,), {})
        return dict(*args, **kwargs)

    def __instancecheck__(cls, value: Any) -> bool:
        raise TypeError("TypedDict does not support instance and class checks")


class TypedDict(metaclass=TypedDictMeta):
    def __init_subclass__(cls, **options: Any) -> None:
        pass


def new_type(name: str, kind: Any) -> Any:
    return lambda value: value


def assert_never(value: Any) -> Any:
    raise AssertionError(f"Expected code to be unreachable, but got: {value!r}")
