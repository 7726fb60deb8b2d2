"""heapq, but for heappush and heappop, which are native."""

# runtimes: ON_CPYTHON
from typing import Any

from cancelsim import Unworded, is_unknown  # type: ignore[import-not-found]

from .data import any_unknown, left_open


def _less(one: Any, other: Any) -> Any:
    return one < other


def _greater(one: Any, other: Any) -> Any:
    return other < one


def _is_known(heap: Any) -> bool:
    if is_unknown(heap):
        return False
    if not isinstance(heap, list):
        raise TypeError(Unworded())
    return True


def _rise(heap: Any, top: int, place: int, before: Any) -> None:
    while place > top and before(heap[place], heap[(place - 1) // 2]):
        above = (place - 1) // 2
        heap[place], heap[above], place = heap[above], heap[place], above


def _settle(heap: Any, top: int, before: Any) -> None:
    """The item sinks to a leaf and rises from there, which decides where ties end up."""
    place = top
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and not before(heap[child], heap[child + 1]):
            child += 1
        heap[place], heap[child], place = heap[child], heap[place], child
    _rise(heap, top, place, before)


def _heapify(heap: Any, before: Any) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1) if _is_known(heap) else ():
        _settle(heap, top, before)


def _replace(heap: Any, item: Any, before: Any) -> Any:
    if not _is_known(heap):
        return left_open("heapq.heapreplace")
    if not heap:
        raise IndexError("index out of range")
    first, heap[0] = heap[0], item
    _settle(heap, 0, before)
    return first


def _push_pop(heap: Any, item: Any, before: Any) -> Any:
    if not _is_known(heap) or (heap and before(heap[0], item)):
        return _replace(heap, item, before)
    return item


def heapify(heap: Any) -> None:  # runtimes: ON_ALL
    _heapify(heap, _less)


def heapreplace(heap: Any, item: Any, /) -> Any:
    return _replace(heap, item, _less)


def heappushpop(heap: Any, item: Any, /) -> Any:
    return _push_pop(heap, item, _less)


def heapify_max(heap: Any, /) -> None:  # runtimes: SINCE_3_14
    _heapify(heap, _greater)


def heapreplace_max(heap: Any, item: Any, /) -> Any:  # runtimes: SINCE_3_14
    return _replace(heap, item, _greater)


def heappushpop_max(heap: Any, item: Any, /) -> Any:  # runtimes: SINCE_3_14
    return _push_pop(heap, item, _greater)


def heappush_max(heap: Any, item: Any, /) -> None:  # runtimes: SINCE_3_14
    if _is_known(heap):
        heap.append(item)
        _rise(heap, 0, len(heap) - 1, _greater)


def heappop_max(heap: Any, /) -> Any:  # runtimes: SINCE_3_14
    if _is_known(heap) and len(heap) == 1:
        return heap.pop()
    return _replace(heap, heap.pop() if _is_known(heap) and heap else None, _greater)


def nsmallest(n: Any, iterable: Any, key: Any = None) -> Any:
    if any_unknown(n, iterable):
        return left_open("heapq.nsmallest")
    return sorted(iterable, key=key)[: max(n, 0)]


def nlargest(n: Any, iterable: Any, key: Any = None) -> Any:
    if any_unknown(n, iterable):
        return left_open("heapq.nlargest")
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def merge(*iterables: Any, key: Any = None, reverse: bool = False) -> Any:
    before = _greater if reverse else _less
    heads: list[Any] = []  # each with its key and its iterator

    def advance(place: int, iterator: Any) -> None:
        for item in iterator:
            heads.insert(place, (item, item if key is None else key(item), iterator))
            break

    for iterable in iterables:
        advance(len(heads), iter(iterable))
    while heads:
        first = 0
        for place in range(1, len(heads)):
            if before(heads[place][1], heads[first][1]):
                first = place
        item, _, iterator = heads.pop(first)
        yield item
        advance(first, iterator)
