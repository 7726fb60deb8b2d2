"""dataclasses."""

import sys
from collections.abc import Callable
from copy import copy, deepcopy
from typing import Any

from cancelsim import Unworded, is_open, is_unknown, presumed, refuse, unknown  # type: ignore[import-not-found]

MISSING: Any = object()
BEING_SHOWN: list[Any] = []


class FrozenInstanceError(AttributeError):
    pass


class Field:
    name = ""
    is_init_only = False

    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        hash: Any = None,
        compare: bool = True,
        metadata: Any = None,
        kw_only: Any = MISSING,
    ) -> None:
        if default is not MISSING and default_factory is not MISSING:
            raise ValueError("cannot specify both default and default_factory")
        self.default, self.default_factory = default, default_factory
        self.init, self.repr, self.hash, self.compare = init, repr, hash, compare
        self.metadata, self.kw_only = metadata or {}, kw_only

    @property
    def is_required(self) -> bool:
        return self.default is MISSING and self.default_factory is MISSING

    @property
    def type(self) -> Any:
        refuse("the type of a dataclass's field is not modelled")


def own_field(cls: Any, name: str, kw_only: bool) -> Field:
    given = getattr(cls, name, MISSING) if name in cls.__dict__ or is_known(cls) else MISSING
    field = given if getattr(given, "is_init_only", None) is False else Field(default=given)
    field.name = name
    field.kw_only = kw_only if field.kw_only is MISSING else field.kw_only
    if field is given and field.default is MISSING:
        delattr(cls, name)
    elif field is given:
        setattr(cls, name, field.default)
    return field


def is_known(cls: Any) -> bool:
    return getattr(cls, "_has_unknown_base_", None) is None


def is_mutable(value: Any) -> bool:
    if sys.version_info >= (3, 11) and getattr(value, "_is_unhashable_", None) is True:
        return True
    return isinstance(value, (list, dict, set)) is True


def annotations_of(cls: Any) -> Any:
    """The import gives them as text, if the class statement has a decorator."""
    found = cls.__dict__.get("_annotations_", cls.__dict__.get("__annotations__"))
    if found is None or not all(isinstance(text, str) for text in found.values()):
        refuse("dataclass() is modelled as the decorator of a class statement")
    return found


def collect_fields(cls: Any, kw_only: bool) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for base in reversed(cls.__bases__):
        if getattr(base, "_is_dataclass_", None) is True:
            found.update(base.__dataclass_fields__)
    for name, annotation in annotations_of(cls).items():
        kind = annotation.split("[")[0].split(".")[-1].strip("'")
        if kind == "KW_ONLY":
            kw_only = True
        elif kind != "ClassVar":
            found[name] = own_field(cls, name, kw_only)
            found[name].is_init_only = kind == "InitVar"
            if kind != "InitVar" and is_mutable(found[name].default):
                raise ValueError(Unworded())
    return found


def missing_arguments(cls: Any, names: list[str], kind: str) -> TypeError:
    quoted = [repr(name) for name in names]
    last = quoted.pop()
    listed = ", ".join(quoted) + ("", " and ", ", and ")[min(len(quoted), 2)] + last
    return TypeError(
        f"{cls.__qualname__}.__init__() missing {len(names)} required {kind} "
        f"argument{'s' if quoted else ''}: {listed}"
    )


def add_unknown_arguments(taken: dict[str, Field], given: dict[str, Any]) -> None:
    """For a call with `*unknown` or `**unknown`."""
    for name, field in taken.items():
        if name not in given and field.is_required:
            given[name] = unknown(name)
        elif name not in given and field.default is not MISSING:
            given[name] = presumed("values", name, field.default)


def bind_arguments(cls: Any, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    taken = {name: field for name, field in cls.__dataclass_fields__.items() if field.init}
    positional = [name for name, field in taken.items() if not field.kw_only]
    given = dict(zip(positional, args))  # noqa: B905
    has_stray = any(name in given or name not in taken for name in kwargs)
    if (has_stray or len(args) > len(positional)) and not is_open(kwargs):
        raise TypeError(Unworded())
    given.update(kwargs.items())
    if is_open(kwargs):
        add_unknown_arguments(taken, given)
    missing = [name for name, field in taken.items() if field.is_required and name not in given]
    if any(name in positional for name in missing):
        raise missing_arguments(cls, [name for name in missing if name in positional], "positional")
    if missing:
        raise missing_arguments(cls, missing, "keyword-only")
    return given


def initialiser(cls: Any, frozen: bool, slots: bool) -> Any:
    every = cls.__dataclass_fields__
    optional = [
        not field.is_required for field in every.values() if field.init and not field.kw_only
    ]
    if optional != sorted(optional):
        raise TypeError(Unworded())
    store: Any = object.__setattr__ if frozen else setattr
    has_post_init = (
        hasattr(cls, "__post_init__") if is_known(cls) else "__post_init__" in cls.__dict__
    )

    def initialise(self: Any, /, *args: Any, **kwargs: Any) -> None:
        given = bind_arguments(cls, args, kwargs)
        init_only = []
        for name, field in every.items():
            if field.is_init_only:
                init_only.append(given.get(name, field.default))
            elif name not in given and field.default_factory is not MISSING:
                store(self, name, field.default_factory())
            elif field.init or (slots and field.default is not MISSING):
                store(self, name, given.get(name, field.default))
        if has_post_init:
            self.__post_init__(*init_only)

    return initialise


class Showing:
    """A `finally` would put events in the user's trace."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: Any) -> None:
        BEING_SHOWN.pop()


def describe(self: Any, names: list[str]) -> str:
    if any(shown is self for shown in BEING_SHOWN):
        return "..."
    BEING_SHOWN.append(self)
    with Showing():
        listed = ", ".join([f"{name}={getattr(self, name)!r}" for name in names])
    return f"{type(self).__qualname__}({listed})"


def values_of(self: Any, names: list[str]) -> Any:
    return tuple([getattr(self, name) for name in names])


def comparison(cls: Any, test: Callable[[Any, Any], bool]) -> Any:
    names = [field.name for field in fields(cls) if field.compare]

    def compare(self: Any, other: Any) -> Any:
        if type(self) is not type(other):
            return NotImplemented
        return test(values_of(self, names), values_of(other, names))

    return compare


def add_if_absent(cls: Any, name: str, member: Any) -> None:
    if name not in cls.__dict__:
        setattr(cls, name, member)


def add_new(cls: Any, name: str, member: Any) -> None:
    if name in cls.__dict__:
        raise TypeError(Unworded())
    setattr(cls, name, member)


def freeze(cls: Any) -> None:
    def assign(self: Any, name: str, value: Any) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        object.__setattr__(self, name, value)

    def delete(self: Any, name: str) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot delete field {name!r}")
        object.__delattr__(self, name)

    add_new(cls, "__setattr__", assign)
    add_new(cls, "__delattr__", delete)


def with_slots(cls: Any) -> Any:
    """Slots must be there as a class is made, so this is a new one."""
    names = tuple([field.name for field in fields(cls)])
    add_new(cls, "__slots__", names)
    left_out = names + ("__dict__", "__weakref__")
    members = {name: value for name, value in cls.__dict__.items() if name not in left_out}
    return type(cls)(cls.__name__, cls.__bases__, members)


def add_hash(cls: Any, eq: bool, frozen: bool, unsafe_hash: bool) -> None:
    names = [f.name for f in fields(cls) if (f.compare if f.hash is None else f.hash)]
    if unsafe_hash:
        add_new(cls, "__hash__", lambda self: hash(values_of(self, names)))
    elif eq and frozen:
        add_if_absent(cls, "__hash__", lambda self: hash(values_of(self, names)))
    elif eq:
        add_if_absent(cls, "__hash__", None)
    cls._is_unhashable_ = cls.__dict__.get("__hash__", MISSING) is None


def dataclass(
    cls: Any = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    match_args: bool = True,
    kw_only: bool = False,
    slots: bool = False,
    weakref_slot: bool = False,
) -> Any:
    def decorate(cls: Any) -> Any:
        if order and not eq:
            raise ValueError("eq must be true if order is true")
        every = cls.__dataclass_fields__ = collect_fields(cls, kw_only)
        if getattr(cls, "_is_frozen_", None) is (not frozen):
            raise TypeError(Unworded())
        cls._is_dataclass_, cls._is_frozen_ = True, frozen
        if init:
            add_if_absent(cls, "__init__", initialiser(cls, frozen, slots))
        if repr:
            shown = [field.name for field in fields(cls) if field.repr]
            add_if_absent(cls, "__repr__", lambda self: describe(self, shown))
        if eq:
            add_if_absent(cls, "__eq__", comparison(cls, lambda a, b: a == b))
        if order:
            add_new(cls, "__lt__", comparison(cls, lambda a, b: a < b))
            add_new(cls, "__le__", comparison(cls, lambda a, b: a <= b))
            add_new(cls, "__gt__", comparison(cls, lambda a, b: a > b))
            add_new(cls, "__ge__", comparison(cls, lambda a, b: a >= b))
        if frozen:
            freeze(cls)
        add_hash(cls, eq, frozen, unsafe_hash)
        if match_args:
            positional = [name for name, field in every.items() if field.init and not field.kw_only]
            add_if_absent(cls, "__match_args__", tuple(positional))
        if slots:
            cls = with_slots(cls)
        if getattr(cls, "_is_abc_", None) is True:
            cls._find_abstract_methods_()
        return cls

    return decorate if cls is None else decorate(cls)


def is_dataclass(value: Any) -> bool:
    return getattr(value, "_is_dataclass_", None) is True


def fields(value: Any) -> tuple[Field, ...]:
    if not is_dataclass(value):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([field for field in value.__dataclass_fields__.values() if not field.is_init_only])


def converted(value: Any, make: Callable[[list[Any]], Any]) -> Any:
    """`make` is given each dataclass as a list of names with their values."""
    if is_dataclass(value):
        return make([(f.name, converted(getattr(value, f.name), make)) for f in fields(value)])
    if isinstance(value, object) is not True:
        return value  # It is unknown.
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*[converted(item, make) for item in value])
    if isinstance(value, (list, tuple)):
        return type(value)([converted(item, make) for item in value])
    if isinstance(value, dict):
        plain = {converted(key, make): converted(item, make) for key, item in value.items()}
        twin = copy(value)
        twin.clear()
        twin.update(plain)
        return twin
    return deepcopy(value)


def asdict(value: Any, *, dict_factory: Any = dict) -> Any:
    if is_unknown(value):
        return dict(value)
    if not is_dataclass(value) or isinstance(value, type):
        raise TypeError("asdict() should be called on dataclass instances")
    return converted(value, dict_factory)


def astuple(value: Any, *, tuple_factory: Any = tuple) -> Any:
    if not is_dataclass(value) or isinstance(value, type):
        raise TypeError("astuple() should be called on dataclass instances")
    return converted(value, lambda pairs: tuple_factory([item for _, item in pairs]))


def replace(value: Any, /, **changes: Any) -> Any:
    if is_unknown(value):
        return value.__replace__(**changes)
    for name, field in value.__dataclass_fields__.items():
        lacks_init_only = field.is_init_only and field.is_required and name not in changes
        if lacks_init_only or (name in changes and not field.init):
            raise (TypeError if sys.version_info >= (3, 13) else ValueError)(Unworded())
        if field.init and name not in changes:
            changes[name] = getattr(value, name)
    return type(value)(**changes)
