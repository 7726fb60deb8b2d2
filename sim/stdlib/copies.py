"""copy."""

from collections import OrderedDict, defaultdict, deque
from typing import Any

from cancelsim import unmodelled  # type: ignore[import-not-found]


NATIVE = (object, int, float, str, bytes, tuple, list, dict, set, deque, OrderedDict, defaultdict)


def is_atomic(value: Any) -> bool:
    if isinstance(value, object) is not True:
        return True  # It is unknown.
    kinds = (int, float, bool, str, bytes, range, frozenset)
    return value is None or isinstance(value, type) or any(type(value) is kind for kind in kinds)


def copy_attributes(value: Any, twin: Any, copied: Any) -> Any:
    if is_atomic(twin):
        return twin
    if isinstance(value, BaseException):
        return unmodelled("copying an exception is not modelled")
    names = list(getattr(value, "__dict__", ()))
    classes = [type(value)]
    for cls in classes:
        if cls not in NATIVE:
            if any(name in cls.__dict__ for name in ("__getstate__", "__setstate__", "__reduce__")):
                return unmodelled("copying an object that says how to pickle it is not modelled")
            prefix = "_" + cls.__name__.lstrip("_")
            for slot in cls.__dict__.get("__slots__", ()):
                names += [name for name in (slot, prefix + slot) if hasattr(value, name)]
            classes += cls.__bases__
    for name in names:
        object.__setattr__(twin, name, copied(getattr(value, name)))
    return twin


def blank_twin(value: Any, copied: Any) -> Any:
    """An object of the same class, which has its items but none of its attributes."""
    if not is_instance(value):
        return unmodelled(f"copying a {type(value).__name__} is not modelled")
    cls = type(value)
    if isinstance(value, tuple):
        return tuple.__new__(cls, [copied(item) for item in value])
    if isinstance(value, (int, float, str, bytes)):
        return cls(value)
    twin = object.__new__(cls)
    if isinstance(value, dict):
        for key, item in value.items():
            twin[copied(key)] = copied(item)
    elif isinstance(value, (list, deque)):
        twin.extend([copied(item) for item in value])
    elif isinstance(value, set):
        twin.update([copied(item) for item in value])
    return twin


def is_instance(value: Any) -> bool:
    return hasattr(value, "__dict__") or hasattr(value, "__slots__")


def copy(value: Any) -> Any:
    if is_atomic(value) or type(value) is tuple:
        return value
    if is_instance(value) or not isinstance(value, (list, dict, set, deque)):
        if hasattr(value, "__copy__"):
            return value.__copy__()
        return copy_attributes(value, blank_twin(value, lambda item: item), lambda item: item)
    return value.copy()


def deepcopy(value: Any, memo: Any = None) -> Any:
    memo = {} if memo is None else memo
    if is_atomic(value):
        return value
    if id(value) in memo:
        return memo[id(value)]
    if type(value) is tuple or type(value) is set:
        return type(value)([deepcopy(item, memo) for item in value])
    if type(value) is list:
        memo[id(value)] = []
        memo[id(value)].extend([deepcopy(item, memo) for item in value])
    elif type(value) is dict:
        memo[id(value)] = {}
        memo[id(value)].update(
            [(deepcopy(key, memo), deepcopy(item, memo)) for key, item in value.items()]
        )
    elif is_instance(value) and hasattr(value, "__deepcopy__"):
        memo[id(value)] = value.__deepcopy__(memo)
    else:
        memo[id(value)] = blank_twin(value, lambda item: deepcopy(item, memo))
        copy_attributes(value, memo[id(value)], lambda item: deepcopy(item, memo))
    return memo[id(value)]
