"""The containers of weakref. Whatever would show that a member has died reads its reference."""

from collections.abc import MutableMapping
from typing import Any
from weakref import ref

from cancelsim import refuse  # type: ignore[import-not-found]


class WeakMethod:
    def __init__(self, method: Any, callback: Any = None) -> None:
        self.owner, self.name = ref(method.__self__, callback), method.__name__

    def __call__(self) -> Any:
        owner = self.owner()
        return None if owner is None else getattr(owner, self.name)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, WeakMethod) and (self.owner, self.name) == (
            other.owner,
            other.name,
        )

    def __hash__(self) -> int:
        return hash((self.owner, self.name))


class WeakSet:
    _stands_for_ = set

    def __init__(self, data: Any = None) -> None:
        self.references: dict[Any, None] = {}
        self.update(data or ())

    def add(self, item: Any) -> None:
        self.references[ref(item)] = None

    def update(self, items: Any) -> None:
        for item in items:
            self.add(item)

    def discard(self, item: Any) -> None:
        self.references.pop(ref(item), None)

    def remove(self, item: Any) -> None:
        del self.references[ref(item)]

    def clear(self) -> None:
        self.references.clear()

    def pop(self) -> Any:
        item = self.members().pop()
        self.remove(item)
        return item

    def copy(self) -> Any:
        return WeakSet(self)

    def members(self) -> set[Any]:
        return {item for reference in self.references if (item := reference()) is not None}

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_update"):
            refuse(f"WeakSet.{name} is not modelled")
        return getattr(self.members(), name)

    def __contains__(self, item: Any) -> bool:
        return item is not None and ref(item) in self.references

    def __iter__(self) -> Any:
        return iter(self.members())

    def __len__(self) -> int:
        return len(self.members())

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, WeakSet) and self.members() == other.members()


class WeakValueDictionary(MutableMapping[Any, Any]):
    def __init__(self, entries: Any = (), **more: Any) -> None:
        self.references: dict[Any, Any] = {}
        self.update(entries, **more)

    def __getitem__(self, key: Any) -> Any:
        value = self.references[key]()
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        self.references[key] = ref(value)

    def __delitem__(self, key: Any) -> None:
        self[key]
        del self.references[key]

    def __iter__(self) -> Any:
        return iter([key for key, value in self.references.items() if value() is not None])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def clear(self) -> None:
        self.references.clear()

    def copy(self) -> Any:
        return WeakValueDictionary(self)


class WeakKeyDictionary(MutableMapping[Any, Any]):
    def __init__(self, entries: Any = None) -> None:
        self.by_reference: dict[Any, Any] = {}
        self.update(entries or ())

    def __getitem__(self, key: Any) -> Any:
        return self.by_reference[ref(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.by_reference[ref(key)] = value

    def __delitem__(self, key: Any) -> None:
        del self.by_reference[ref(key)]

    def __contains__(self, key: Any) -> bool:
        return key is not None and ref(key) in self.by_reference

    def __iter__(self) -> Any:
        return iter([key for reference in self.by_reference if (key := reference()) is not None])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def clear(self) -> None:
        self.by_reference.clear()

    def copy(self) -> Any:
        return WeakKeyDictionary(self)
