"""enum. The import lists a class's members in _member_names_."""

import sys
from typing import Any

from cancelsim import Unworded, is_unknown, unmodelled  # type: ignore[import-not-found]

MISSING: Any = object()
DATA_TYPES = (int, str, float, bytes, tuple)
Int, Str = int, str


class auto:  # noqa: N801
    value = MISSING

    def __init__(self, *parts: Any) -> None:
        self.parts = parts

    def __or__(self, other: Any) -> Any:
        return auto(self, other)

    def __ror__(self, other: Any) -> Any:
        return auto(other, self)


def settled(value: Any, cls: Any, name: str, earlier: list[Any]) -> Any:
    if isinstance(value, auto) is not True:
        return value
    if value.parts:
        left, right = [settled(part, cls, name, earlier) for part in value.parts]
        return left | right
    if value.value is MISSING:
        value.value = cls._generate_next_value_(name, 1, len(cls._members_), list(earlier))
    return value.value


def new_member(cls: Any, name: Any, value: Any) -> Any:
    args = value if type(value) is tuple and not issubclass(cls, tuple) else (value,)
    has_new = any(isinstance(base, EnumType) and "__new__" in base.__dict__ for base in cls.__mro__)
    member = cls.__new__(cls, *args) if has_new or issubclass(cls, DATA_TYPES) else cls.__new__(cls)
    member._name_ = name
    if not hasattr(member, "_value_"):
        kinds = [kind for kind in DATA_TYPES if issubclass(cls, kind)]
        member._value_ = kinds[0](*args) if kinds and type(value) is not kinds[0] else value
    if not issubclass(cls, DATA_TYPES) or "__init__" in cls.__dict__:
        member.__init__(*args)
    return member


class EnumType(type):
    _combined_: list[Any]

    def __new__(mcs, name: str, bases: Any, members: Any, boundary: Any = None, **rest: Any) -> Any:
        return super().__new__(mcs, name, bases, members, **rest)

    def __init__(cls: Any, class_name: str, bases: Any, members: Any, **options: Any) -> None:
        if options or "_ignore_" in members:
            unmodelled("an Enum's _ignore_ and class keywords are not modelled")
        if getattr(cls, "_members_", None):
            raise TypeError(Unworded())
        if bases and any(bases[0] is kind for kind in DATA_TYPES):
            for name in ("__repr__", "__str__", "__format__"):
                if name not in members:
                    setattr(cls, name, getattr(bases[-1], name))
        cls._members_, cls._combined_, cls.__members__ = [], [], {}
        values: list[Any] = []
        for name in members.get("_member_names_", ()):
            values.append(settled(members[name], cls, name, values))
            fresh = new_member(cls, name, values[-1])
            member = cls._holding_(fresh._value_, surely=True)
            if member is None:
                member = fresh
                cls._members_.append(member)
            setattr(cls, name, member)
            cls.__members__[name] = member

    def _holding_(cls: Any, value: Any, surely: bool = False) -> Any:
        if is_unknown(value) and cls._members_ and not surely:
            return {member._value_: member for member in reversed(cls._members_)}[value]
        for member in cls._members_:
            is_equal = member is value or member._value_ == value
            if is_equal is True or (not surely and is_equal):
                return member
        return None

    def __call__(cls: Any, value: Any, names: Any = MISSING, *, start: int = 1) -> Any:
        if names is not MISSING:
            return cls._subclass_(value, names, start)
        member = cls._holding_(value)
        member = cls._missing_(value) if member is None else member
        if member is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return member

    def _subclass_(cls: Any, class_name: str, names: Any, start: int) -> Any:
        if cls._members_ or start != 1:
            return unmodelled("this call of an Enum is not modelled")
        if isinstance(names, str):
            names = names.replace(",", " ").split()
        members = dict(
            names
            if isinstance(names, dict)
            else [(n, auto()) if isinstance(n, str) else n for n in names]
        )
        members.update({"_member_names_": list(members), "__qualname__": class_name})
        return EnumType(class_name, (cls,), members)

    def __setattr__(cls: Any, name: str, value: Any) -> None:
        if name in cls.__dict__.get("__members__", ()):
            raise AttributeError(
                f"cannot reassign member {name!r}"
                if sys.version_info >= (3, 11)
                else "Cannot reassign members."
            )
        super().__setattr__(name, value)

    def __iter__(cls: Any) -> Any:
        return iter([member for member in cls._members_ if member._is_listed_()])

    def __reversed__(cls: Any) -> Any:
        return reversed(list(cls))

    def __len__(cls: Any) -> int:
        return sum(1 for member in cls._members_ if member._is_listed_())

    def __bool__(cls) -> bool:
        return True

    def __getitem__(cls: Any, name: str) -> Any:
        return cls.__members__[name]

    def __contains__(cls: Any, value: Any) -> bool:
        if isinstance(value, cls):
            return True
        if sys.version_info < (3, 12) and not isinstance(value, Enum):
            kind = "EnumType" if sys.version_info >= (3, 11) else "EnumMeta"
            raise TypeError(
                f"unsupported operand type(s) for 'in': '{type(value).__name__}' and '{kind}'"
            )
        if hasattr(cls, "_is_flag_"):
            return bool(unmodelled("whether a plain value is in a Flag is not modelled"))
        return sys.version_info >= (3, 12) and cls._holding_(value) is not None

    def __repr__(cls: Any) -> str:
        is_flag = hasattr(cls, "_is_flag_") and sys.version_info >= (3, 11)
        return f"<{'flag' if is_flag else 'enum'} {cls.__name__!r}>"


class Enum(metaclass=EnumType):
    _name_: Any
    _value_: Any

    def __init__(self, *_: Any) -> None:
        pass

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, earlier: list[Any]) -> Any:
        if not earlier:
            return start
        if earlier[-1] != max(earlier):
            return unmodelled("auto() after values that do not rise is not modelled")
        return earlier[-1] + 1

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        return None

    def _is_listed_(self) -> bool:
        return True

    @property
    def name(self) -> Any:
        return self._name_

    @property
    def value(self) -> Any:
        return self._value_

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec: str) -> str:
        own: Any = type(self).__str__
        is_plain = own is Enum.__str__ or own is Flag.__str__
        if sys.version_info < (3, 11) and is_plain and isinstance(self, DATA_TYPES):
            return format(self._value_, spec)
        return format(str(self), spec)


def unique(cls: Any) -> Any:
    aliases = [f"{name} -> {m._name_}" for name, m in cls.__members__.items() if name != m._name_]
    if aliases:
        raise ValueError(f"duplicate values found in {cls!r}: {', '.join(aliases)}")
    return cls


def shown_as_value(self: Any) -> str:
    return str(self._value_)


def formatted_as_value(self: Any, spec: str) -> str:
    return format(self._value_, spec) if spec else str(self)


class ReprEnum(Enum):
    __str__ = shown_as_value
    __format__ = formatted_as_value


class StrEnum(str, Enum):
    __str__ = shown_as_value
    __format__ = formatted_as_value

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, earlier: list[Any]) -> Any:
        return name.lower()


class IntEnum(int, Enum):
    if sys.version_info >= (3, 11):
        __str__ = shown_as_value
    __format__ = formatted_as_value if sys.version_info >= (3, 11) else Enum.__format__


class Flag(Enum):
    _is_flag_ = True

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, earlier: list[Any]) -> Any:
        return 1 << (len(bin(max(earlier))) - 2) if any(earlier) else start

    @classmethod
    def _missing_(cls: Any, value: Any) -> Any:
        for flag in cls._combined_:
            if flag is value or flag._value_ == value:
                return flag
        parts = [flag for flag in cls._members_ if flag._is_one_bit_() and flag._value_ & value]
        if sum(flag._value_ for flag in parts) != value:
            return unmodelled("a Flag with bits that have no name of their own is not modelled")
        flag = new_member(cls, "|".join([part._name_ for part in parts]) or None, value)
        if sys.version_info < (3, 11):
            flag._name_ = None
        cls._combined_.append(flag)
        return flag

    def _is_one_bit_(self) -> bool:
        return self._value_ > 0 and not self._value_ & (self._value_ - 1)

    def _is_listed_(self) -> bool:
        return sys.version_info < (3, 11) or self._is_one_bit_()

    def _label_(self) -> Any:
        if self._name_ is None and sys.version_info < (3, 11):
            members: Any = type(self)
            parts = [flag for flag in members if flag._value_ and flag in self]
            parts.sort(key=lambda flag: -flag._value_)
            return "|".join([flag._name_ for flag in parts]) or "0"
        return self._name_

    def __repr__(self) -> str:
        label = self._label_()
        return f"<{type(self).__name__}{'.' + label if label else ''}: {self._value_}>"

    def __str__(self) -> str:
        label = self._label_()
        return type(self).__name__ + ("." + label if label else "(0)")

    def _combine_(self, other: Any, operate: Any) -> Any:
        cls: Any = type(self)
        if isinstance(other, cls):
            return cls(operate(self._value_, other._value_))
        takes_integers = isinstance(self, int) and isinstance(other, int)
        return cls(operate(self._value_, other)) if takes_integers else NotImplemented

    def __or__(self, other: Any) -> Any:
        return self._combine_(other, lambda a, b: a | b)

    def __and__(self, other: Any) -> Any:
        return self._combine_(other, lambda a, b: a & b)

    def __xor__(self, other: Any) -> Any:
        return self._combine_(other, lambda a, b: a ^ b)

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__

    def __invert__(self) -> Any:
        cls: Any = type(self)
        if sys.version_info < (3, 11) and isinstance(self, int):
            return unmodelled("~ of an IntFlag is not modelled on CPython 3.10")
        return cls(sum(f._value_ for f in cls._members_ if f._is_one_bit_() and f not in self))

    def __bool__(self) -> bool:
        return bool(self._value_)

    def __contains__(self, other: Any) -> Any:
        if not isinstance(other, type(self)):
            raise TypeError(
                "unsupported operand type(s) for 'in': "
                f"'{type(other).__name__}' and '{type(self).__name__}'"
            )
        return self._value_ & other._value_ == other._value_

    if sys.version_info >= (3, 11):

        def __iter__(self) -> Any:
            members: Any = type(self)
            return iter([flag for flag in members if flag in self])

        def __len__(self) -> int:
            return bin(self._value_).count("1")


class IntFlag(int, Flag):
    __or__, __and__, __xor__ = Flag.__or__, Flag.__and__, Flag.__xor__

    if sys.version_info >= (3, 11):
        __str__ = shown_as_value
    __format__ = formatted_as_value if sys.version_info >= (3, 11) else Enum.__format__
