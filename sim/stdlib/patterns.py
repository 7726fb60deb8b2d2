"""What the import of a `match` statement calls."""

from collections import deque
from typing import Any

NO_MATCH = object()


def matches_as(value: Any, kind: str) -> bool:
    return (getattr(value, "_matches_as_", None) == kind) is True


def is_sequence(value: Any) -> bool:
    return matches_as(value, "sequence") or isinstance(value, (list, tuple, deque, range))


def is_mapping(value: Any) -> bool:
    return matches_as(value, "mapping") or isinstance(value, dict)


def class_arguments(value: Any, cls: Any, count: int) -> Any:
    """What that many positional patterns are matched against, or None if the value lacks one."""
    is_whole = cls in (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)
    names = () if is_whole else getattr(cls, "__match_args__", ())
    allowed = 1 if is_whole else len(names)
    if count > allowed:
        raise TypeError(
            f"{cls.__name__}() accepts {allowed} positional "
            f"sub-pattern{'' if allowed == 1 else 's'} ({count} given)"
        )
    if is_whole:
        return [value]
    found = [getattr(value, name, NO_MATCH) for name in names[:count]]
    return None if any(item is NO_MATCH for item in found) else found
