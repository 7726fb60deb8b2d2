"""Named tuples."""

import sys
from typing import Any

from cancelsim import Unworded, is_open, unknown, unmodelled  # type: ignore[import-not-found]


class Record(tuple[Any, ...]):
    __slots__ = ()
    _names_: Any

    def __new__(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        names = cls._names_
        rest = names[len(args) :]
        if is_open(kwargs):
            known = dict(kwargs.items())
            filled = tuple([known[name] if name in known else unknown(name) for name in rest])
            return tuple.__new__(cls, args[: len(names)] + filled)
        given = dict(cls._defaults_, **kwargs)
        strays = [name for name in kwargs if name not in rest]
        if len(args) > len(names) or strays or not all([name in given for name in rest]):
            raise TypeError(Unworded())
        return tuple.__new__(cls, args + tuple([given[name] for name in rest]))

    def _asdict(self) -> Any:
        if sys.implementation.name == "micropython":
            return unmodelled("_asdict() is in some builds of MicroPython only")
        return dict(zip(self._names_, self))  # noqa: B905

    if sys.implementation.name != "micropython":

        @classmethod
        def _make(cls, values: Any) -> Any:
            return Record.__new__(cls, *values)

        def _replace(self, /, **changes: Any) -> Any:
            if any(name not in self._names_ for name in changes):
                raise (TypeError if sys.version_info >= (3, 13) else ValueError)(Unworded())
            return Record.__new__(type(self), **dict(self._asdict(), **changes))

    else:

        @property
        def count(self) -> Any:
            raise AttributeError(Unworded())

        index = count

        def __setattr__(self, name: str, value: Any) -> None:
            reject_assignment(self, value)

    def __repr__(self) -> str:
        shown = [name + "=" + repr(getattr(self, name)) for name in self._names_]
        return type(self).__name__ + "(" + ", ".join(shown) + ")"


def reject_assignment(self: Any, value: Any) -> None:
    raise AttributeError("can't set attribute")


def field_at(index: int) -> Any:
    return property(lambda self: tuple.__getitem__(self, index), reject_assignment)


def members_for(names: Any, defaults: Any) -> Any:
    members = {"__slots__": (), "_names_": names, "_defaults_": defaults}
    if sys.implementation.name != "micropython":
        members.update({"_fields": names, "_field_defaults": defaults, "__match_args__": names})
    for index, name in enumerate(names):
        members[name] = field_at(index)
    return members


def namedtuple(typename: str, field_names: Any, **options: Any) -> Any:
    is_text = isinstance(field_names, str)
    if sys.implementation.name == "micropython":
        if options:
            raise TypeError("function doesn't take keyword arguments")
    elif is_text:
        field_names = field_names.replace(",", " ")
    names = tuple(field_names.split() if is_text else field_names)
    values = tuple(options.pop("defaults", None) or ())
    options.pop("module", None)
    if options or len(set(names)) < len(names) or any([name[0] == "_" for name in names]):
        return unmodelled("namedtuple() is modelled for plain, distinct names and defaults")
    defaults = dict(zip(names[len(names) - len(values) :], values))  # noqa: B905
    return type(typename, (Record,), members_for(names, defaults))


class NamedTuple(Record):
    __slots__ = ()
    _annotations_: Any

    def __new__(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        if cls is NamedTuple:
            return namedtuple(args[0], [name for name, _ in args[1]])
        return Record.__new__(cls, *args, **kwargs)

    def __init_subclass__(cls) -> None:
        if NamedTuple in cls.__bases__:
            names = tuple(cls._annotations_)
            defaults = {name: cls.__dict__[name] for name in names if name in cls.__dict__}
            for name, member in members_for(names, defaults).items():
                setattr(cls, name, member)
