import asyncio
import heapq
from collections import OrderedDict, deque

from showing import fails, pseudorandom, show


def change_list():
    items = alias = [3, 1, 2]
    items += (4,)
    items.insert(-1, 9)
    items[1:2] = [7, 8]
    del items[0]
    items.remove(8)
    return items.pop(1), alias, items[::-1], items.index(9), [1, 2] < [1, 3]


def change_deque():
    line = deque((), 3)
    line.extend([1, 2, 3, 4])
    line.appendleft(0)
    return line.popleft(), list(line), line[-1], 2 in line


def unpack(source):
    first, *middle, last = source
    return first, middle, last


async def churn():
    """Takes a dict across the size at which it gets an index, and back."""
    draws = pseudorandom(2, 40)
    table = {}
    for turn in range(600):
        key = next(draws)
        key = key if key % 2 else "k%d" % key
        if (next(draws) < 30) == (turn % 200 < 100):
            table[key] = turn
        else:
            table.pop(key, None)
        if turn % 100 == 99:
            print(table)
            await asyncio.sleep(0)


async def keyed_by_objects():
    """The keys move in the heap between look-ups."""
    events = [[asyncio.Event(), str(i)][0] for i in range(30)]
    numbers = {(event, 1): i for i, event in enumerate(events)}
    while events:
        await asyncio.sleep(0)
        print(numbers.pop((events.pop(0), 1.0)), end=" ")
    print(numbers)


async def main():
    draws = pseudorandom(3, 4)
    pairs = [(next(draws), i) for i in range(10)]
    heap = []
    for pair in pairs:
        heapq.heappush(heap, pair)
    show(
        change_list,
        change_deque,
        lambda: (unpack(range(4)), unpack("ab")),
        lambda: sorted(pairs, key=lambda pair: pair[0]),
        lambda: sorted(pairs, key=lambda pair: pair[0], reverse=True),
        lambda: (heapq.heappop(heap), heap),
        lambda: (
            {"b": 1, "a": 2, "c": 3},
            {3, 1, 2},
            OrderedDict([(2, 1), (1, 2)]),
            {1: 2}.items(),
        ),
        lambda: (
            sorted({"b", "a"} | {"c"}),
            {1, 2} - {2},
            {1} < {1, 2},
            {1: "a"}[True],
            max({9, 20}),
        ),
        lambda: (list(zip("ab", range(9, 0, -3))), list(enumerate(reversed("ab"), 1))),
        lambda: (list(map(str.upper, "ab")), list(filter(None, [0, 1])), min([], default=3)),
        lambda: unpack([1]),
        lambda: [][0],
        lambda: [].pop(),
        lambda: [].remove(1),
        lambda: {}["a"],
        lambda: set().pop(),
        lambda: deque((), 1).pop(),
        lambda: min([]),
        lambda: len(1),
        lambda: iter(None),
    )
    fails(lambda: {[]: 1}, lambda: sorted([1, "a"]), lambda: len(deque()))
    await churn()
    await keyed_by_objects()


asyncio.run(main())
