# runtimes: ON_CPYTHON
from typing import Any

from .data import any_unknown, left_open


def _first_place(a: Any, lo: int, hi: Any, key: Any, lies_before: Any) -> int:
    if lo < 0:
        raise ValueError("lo must be non-negative")
    hi = len(a) if hi is None or hi == -1 else hi
    while lo < hi:
        middle = (lo + hi) // 2
        if lies_before(a[middle] if key is None else key(a[middle])):
            lo = middle + 1
        else:
            hi = middle
    return lo


def _insert(a: Any, x: Any, lo: Any, hi: Any, key: Any, lies_before: Any) -> None:
    """A known list needs a known place, so an unknown item is compared like any other."""
    if any_unknown(a, lo, hi):
        left_open("bisect.insort", a)
        return
    rank = x if key is None else key(x)
    a.insert(_first_place(a, lo, hi, key, lambda item: lies_before(item, rank)), x)


def bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
    if any_unknown(a, x, lo, hi):
        return left_open("bisect.bisect_left")
    return _first_place(a, lo, hi, key, lambda item: item < x)


def bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
    if any_unknown(a, x, lo, hi):
        return left_open("bisect.bisect_right")
    return _first_place(a, lo, hi, key, lambda item: not x < item)


def insort_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    _insert(a, x, lo, hi, key, lambda item, rank: item < rank)


def insort_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    _insert(a, x, lo, hi, key, lambda item, rank: not rank < item)


bisect = bisect_right
insort = insort_right
