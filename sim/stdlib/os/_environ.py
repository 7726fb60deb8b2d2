"""The environment holds what the program puts there, and perhaps anything else."""

# runtimes: ON_CPYTHON
from typing import Any

from cancelsim import Unworded, guess, is_unknown, unknown  # type: ignore[import-not-found]

_outside = unknown("os.environ")


class _Environ:
    def __init__(self) -> None:
        self._settled: dict[Any, Any] = {}  # None for a variable that is not set

    def __getattr__(self, name: str) -> Any:
        return getattr(_outside, name)

    def __iter__(self) -> Any:
        return iter(_outside)

    def __len__(self) -> int:
        return len(_outside)

    def keys(self) -> Any:
        return [key for key, value in self._settled.items() if value is not None]

    def __contains__(self, key: Any) -> bool:
        return self.get(key, self) is not self

    def get(self, key: Any, default: Any = None) -> Any:
        """A plain run takes the default. With none, the program may well need a value."""
        if is_unknown(key):
            return _outside[key]
        if key not in self._settled:
            if default is None:
                return _outside[key]
            is_set = guess(f"{key} is set in the environment")
            self._settled[key] = _outside[key] if is_set else None
        value = self._settled[key]
        return value if is_unknown(value) or value is not None else default

    def __getitem__(self, key: Any) -> Any:
        value = self.get(key)
        if not is_unknown(value) and value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        if not is_unknown(value) and not isinstance(value, str):
            raise TypeError(Unworded())
        if not is_unknown(key):
            self._settled[key] = value

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def pop(self, key: Any, *default: Any) -> Any:
        value = self.get(key, *default) if default else self[key]
        if not is_unknown(key):
            self._settled[key] = None
        return value

    def setdefault(self, key: Any, value: Any) -> Any:
        self[key] = self.get(key, value)
        return self[key]

    def update(self, other: Any = (), **more: Any) -> None:
        for key, value in dict(() if is_unknown(other) else other, **more).items():
            self[key] = value


environ = _Environ()


def getenv(key: Any, default: Any = None) -> Any:  # runtimes: ON_ALL
    return environ.get(key, default)
