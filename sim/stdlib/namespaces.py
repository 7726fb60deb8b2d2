"""`globals()`, `locals()` and modules as values, by functions that read and assign variables."""

from typing import Any

from cancelsim import unknown  # type: ignore[import-not-found]


def snapshot(readers: Any) -> Any:
    bound = {}
    for name, read in readers.items():
        try:  # noqa: SIM105
            bound[name] = read()
        except NameError:
            pass
    return bound


class Globals:
    def __init__(self, readers: Any, writers: Any, name: str) -> None:
        self.readers = {**readers, "__name__": lambda: name}
        self.writers = writers

    def __getitem__(self, name: Any) -> Any:
        return self.copy()[name]

    def __setitem__(self, name: Any, value: Any) -> None:
        if name in self.writers:
            self.writers[name](value)
        else:
            ADDED[name] = value

    def __contains__(self, name: Any) -> bool:
        return name in self.copy()

    def __iter__(self) -> Any:
        return iter(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.copy(), name)

    def copy(self) -> Any:
        bound = snapshot(self.readers)
        bound.update(ADDED)
        return bound

    def setdefault(self, name: Any, value: Any = None) -> Any:
        if name not in self:
            self[name] = value
        return self[name]

    def update(self, *others: Any, **named: Any) -> None:
        for name, value in dict(*others, **named).items():
            self[name] = value


# The names that only `globals()` has bound. Code that names one finds an unknown value.
ADDED: Any = {}


class Module:
    """A module as a value. It has those of its variables that the program has a name for."""

    def __init__(self, name: str, readers: Any, writers: Any) -> None:
        for key, value in (("__name__", name), ("_readers", readers), ("_writers", writers)):
            object.__setattr__(self, key, value)
        object.__setattr__(self, "_rest", unknown(name))

    def __getattr__(self, name: str) -> Any:
        try:
            return self._readers[name]() if name in self._readers else getattr(self._rest, name)
        except NameError:
            return getattr(self._rest, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._writers:
            self._writers[name](value)
        else:
            setattr(self._rest, name, value)

    def __delattr__(self, name: str) -> None:
        setattr(self, name, unknown(name))
