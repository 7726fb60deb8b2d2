"""itertools."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

MISSING: Any = object()


def chain_from_iterable(iterables: Iterable[Iterable[Any]]) -> Iterator[Any]:
    for iterable in iterables:
        yield from iterable


def chain(*iterables: Iterable[Any]) -> Iterator[Any]:
    return chain_from_iterable(iterables)


def cycle(iterable: Iterable[Any]) -> Iterator[Any]:
    items = []
    for item in iterable:
        items.append(item)
        yield item
    while items:
        yield from items


def repeat(item: Any, times: "int | None" = None) -> Iterator[Any]:
    while times is None:
        yield item
    yield from [item] * times


def islice(iterable: Iterable[Any], *bounds: Any) -> Iterator[Any]:
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    start = start or 0
    last = None if stop is None else max(start, stop)
    for index, item in enumerate(() if last == 0 else iterable):
        if index >= start and (index - start) % (step or 1) == 0 and last != start:
            yield item
        if index + 1 == last:
            return


def product(*iterables: Iterable[Any], repeat: int = 1) -> Iterator[Any]:
    rows: list[Any] = [()]
    for items in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in items]
    return iter(rows)


def accumulate(items: Iterable[Any], func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    total = MISSING if initial is None else initial
    if initial is not None:
        yield total
    for item in items:
        total = item if total is MISSING else func(total, item) if func else total + item
        yield total


def takewhile(test: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


def pairwise(items: Iterable[Any]) -> Iterator[Any]:
    last = MISSING
    for item in items:
        if last is not MISSING:
            yield last, item
        last = item
