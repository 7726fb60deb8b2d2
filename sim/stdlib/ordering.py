"""heapq and bisect."""

from collections.abc import Iterable
from typing import Any


def heapify(heap: list[Any]) -> None:
    for start in reversed(range(len(heap) // 2)):
        item, place = heap[start], start
        while 2 * place + 1 < len(heap):
            child = 2 * place + 1
            if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
                child += 1
            heap[place], place = heap[child], child
        while place > start and item < heap[(place - 1) // 2]:
            heap[place], place = heap[(place - 1) // 2], (place - 1) // 2
        heap[place] = item


def nsmallest(n: int, items: Iterable[Any], key: Any = None) -> list[Any]:
    return sorted(items, key=key)[: max(n, 0)]


def nlargest(n: int, items: Iterable[Any], key: Any = None) -> list[Any]:
    return sorted(items, key=key, reverse=True)[: max(n, 0)]


def first_place(items: Any, lo: int, hi: Any, key: Any, lies_before: Any) -> int:
    hi = len(items) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        if lies_before(items[middle] if key is None else key(items[middle])):
            lo = middle + 1
        else:
            hi = middle
    return lo


def bisect_left(items: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return first_place(items, lo, hi, key, lambda item: item < x)


def bisect_right(items: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return first_place(items, lo, hi, key, lambda item: not x < item)


def insort(items: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    items.insert(bisect_right(items, x if key is None else key(x), lo, hi, key=key), x)
