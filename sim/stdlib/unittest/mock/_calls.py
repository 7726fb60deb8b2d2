"""What a mock remembers of a call, and what tests compare that with."""

from typing import Any


class Call:
    def __init__(self, name: str | None, args: Any, kwargs: Any) -> None:
        self._name_ = name  # None where it was recorded by the mock that was called
        self.args = args
        self.kwargs = kwargs

    def _parts_(self) -> tuple[Any, ...]:
        named = () if self._name_ is None else (self._name_,)
        return (*named, self.args, self.kwargs)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, (tuple, list)):
            other = from_tuple(other)
        if not isinstance(other, Call):
            return NotImplemented
        if self._name_ and other._name_ is not None and self._name_ != other._name_:
            return False
        if other._name_ and self._name_ == "":
            return False
        return (other.args, other.kwargs) == (self.args, self.kwargs)

    def __getitem__(self, index: Any) -> Any:
        return self._parts_()[index]

    def __iter__(self) -> Any:
        return iter(self._parts_())

    def __len__(self) -> int:
        return len(self._parts_())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Caller(f"{self._name_ or ''}().{name}")

    def __repr__(self) -> str:
        name = self._name_ or ""
        return self._text_("call" + ("." if name[:1] not in "(" else "") + name)

    def _text_(self, name: str) -> str:
        keywords = [f"{key}={value!r}" for key, value in self.kwargs.items()]
        return f"{name}({', '.join([repr(value) for value in self.args] + keywords)})"


def from_tuple(parts: Any) -> Call:
    def first(kind: type, otherwise: Any) -> Any:
        return next((part for part in parts if isinstance(part, kind)), otherwise)

    return Call(first(str, None), first(tuple, ()), first(dict, {}))


class Caller:
    """`call`, and its attributes."""

    def __init__(self, name: str) -> None:
        self._name_ = name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Call:
        return Call(self._name_, args, kwargs)

    def __getattr__(self, name: str) -> "Caller":
        return Caller(f"{self._name_}.{name}" if self._name_ else name)


class Anything:
    def __eq__(self, other: object) -> bool:
        return True

    def __ne__(self, other: object) -> bool:
        return False

    def __repr__(self) -> str:
        return "<ANY>"


class Sentinel:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"sentinel.{self.name}"


class Sentinels:
    def __getattr__(self, name: str) -> Sentinel:
        made = Sentinel(name)
        setattr(self, name, made)
        return made


def has_calls(made: list[Call], wanted: list[Any], any_order: bool) -> bool:
    if not any_order:
        starts = range(len(made) - len(wanted) + 1)
        return any(made[start : start + len(wanted)] == wanted for start in starts)
    left = list(made)
    for call in wanted:
        if call not in left:
            return False
        left.remove(call)
    return True
