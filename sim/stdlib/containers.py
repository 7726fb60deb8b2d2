"""Counter, SimpleNamespace and MappingProxyType."""

from collections.abc import Iterator
from typing import Any


class SimpleNamespace:
    def __init__(self, /, **fields: Any) -> None:
        self.__dict__.update(fields)

    def __eq__(self, other: Any) -> Any:
        return (
            self.__dict__ == other.__dict__
            if isinstance(other, SimpleNamespace)
            else NotImplemented
        )

    def __repr__(self) -> str:
        name = "namespace" if type(self) is SimpleNamespace else type(self).__name__
        return name + "(" + ", ".join(f"{k}={v!r}" for k, v in self.__dict__.items()) + ")"


class mappingproxy:  # noqa: N801
    _matches_as_ = "mapping"

    def __init__(self, mapping: Any) -> None:
        self._entries_ = mapping

    def get(self, key: Any, default: Any = None) -> Any:
        return self._entries_.get(key, default)

    def keys(self) -> Any:
        return self._entries_.keys()

    def values(self) -> Any:
        return self._entries_.values()

    def items(self) -> Any:
        return self._entries_.items()

    def __contains__(self, key: Any) -> bool:
        return key in self._entries_

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries_)

    def __len__(self) -> int:
        return len(self._entries_)

    def __eq__(self, other: Any) -> Any:
        return self._entries_ == other

    def copy(self) -> Any:
        return self._entries_.copy()

    def __getitem__(self, key: Any) -> Any:
        return self._entries_[key]

    def __or__(self, other: Any) -> Any:
        return self._entries_ | other

    def __ror__(self, other: Any) -> Any:
        return other | self._entries_

    def __str__(self) -> str:
        return str(self._entries_)

    def __repr__(self) -> str:
        return f"mappingproxy({self._entries_!r})"


class Counter(dict[Any, Any]):
    def __init__(self, items: Any = None, /, **counts: int) -> None:
        self.update(items, **counts)

    def _add_(self, items: Any, sign: int) -> None:
        has_counts = isinstance(items, (mappingproxy, dict))
        for item in () if items is None else items:
            self[item] += sign * (items[item] if has_counts else 1)

    def update(self, items: Any = None, /, **counts: int) -> None:
        self._add_(items, 1)
        self._add_(counts, 1)

    def subtract(self, items: Any = None, /, **counts: int) -> None:
        self._add_(items, -1)
        self._add_(counts, -1)

    def most_common(self, n: "int | None" = None) -> list[Any]:
        return sorted(self.items(), key=lambda entry: -entry[1])[: n and max(n, 0)]

    def elements(self) -> Iterator[Any]:
        return (item for item, count in self.items() for _ in range(count))

    def total(self) -> int:
        return sum(self.values())

    def copy(self) -> Any:
        return type(self)(self)

    __copy__ = copy

    def _combine_(self, other: Any, operate: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        counts = {item: operate(self[item], other[item]) for item in [*self, *other]}
        return Counter({item: count for item, count in counts.items() if count > 0})

    def __add__(self, other: Any) -> Any:
        return self._combine_(other, lambda mine, theirs: mine + theirs)

    def __sub__(self, other: Any) -> Any:
        return self._combine_(other, lambda mine, theirs: mine - theirs)

    def __or__(self, other: Any) -> Any:
        return self._combine_(other, max)

    def __and__(self, other: Any) -> Any:
        return self._combine_(other, min)

    def __missing__(self, item: Any) -> int:
        return 0

    def __delitem__(self, item: Any) -> None:
        self.pop(item, None)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, Counter):
            return all(self[item] == other[item] for item in [*self, *other])
        return dict(self) == other

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.most_common()) if self else ''})"
