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


def dropwhile(test: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        is_dropping = is_dropping and test(item)
        if not is_dropping:
            yield item


def filterfalse(test: Any, items: Iterable[Any]) -> Iterator[Any]:
    return (item for item in items if not (item if test is None else test(item)))


def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    return (item for item, is_kept in zip(data, selectors) if is_kept)  # noqa: B905


def starmap(function: Any, rows: Iterable[Any]) -> Iterator[Any]:
    return (function(*row) for row in rows)


def zip_longest(*iterables: Iterable[Any], fillvalue: Any = None) -> Iterator[Any]:
    iterators = [iter(iterable) for iterable in iterables]
    while True:
        row = [[item for item in islice(iterator, 1)] for iterator in iterators]  # noqa: C416
        if not any(row):
            return
        yield tuple([taken[0] if taken else fillvalue for taken in row])


def batched(iterable: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[Any]:
    if n < 1:
        raise ValueError("n must be at least one")
    return batches(iterable, n, strict)


def batches(iterable: Iterable[Any], size: int, strict: bool) -> Iterator[Any]:
    batch = []
    for item in iterable:
        batch.append(item)
        if len(batch) == size:
            yield tuple(batch)
            batch = []
    if batch and strict:
        raise ValueError("batched(): incomplete batch")
    if batch:
        yield tuple(batch)


def permutations(iterable: Iterable[Any], r: "int | None" = None) -> Iterator[Any]:
    items = list(iterable)
    rows = product(range(len(items)), repeat=len(items) if r is None else r)
    return (tuple([items[i] for i in row]) for row in rows if len(set(row)) == len(row))


def rising(items: Any, length: int, rise: int) -> Iterator[Any]:
    rows: list[Any] = [()]
    for _ in range(length):
        rows = [(*row, i) for row in rows for i in range(row[-1] + rise if row else 0, len(items))]
    return iter([tuple([items[i] for i in row]) for row in rows])


def combinations(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    return rising(list(iterable), r, 1)


def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    return rising(list(iterable), r, 0)


def groupby(iterable: Iterable[Any], key: Any = None) -> Iterator[Any]:
    """A group is read before it is given, and is empty once the next one is."""
    group: list[Any] = []
    last = MISSING
    for item in iterable:
        own = item if key is None else key(item)
        if group and own != last:
            yield last, iter(group)
            group.clear()
            group = []
        group.append(item)
        last = own
    if group:
        yield last, iter(group)
        group.clear()
