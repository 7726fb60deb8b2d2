import asyncio
import bisect
import functools
import heapq
import itertools
import types
import weakref
from collections import Counter
from typing import NamedTuple


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__)


class Reply(NamedTuple):
    code: int
    text: str = "ok"

    def is_good(self):
        return self.code < 400


class Peer:
    def greet(self):
        return "hello"


@functools.lru_cache
def square(number):
    print("working out", number)
    return number * number


async def main():
    print(square(2), square(2), square(2.0), square.__name__, square.cache_clear(), square(2))
    attempt(lambda: functools.reduce(max, []))
    heap = [5, 3, 8, 1, 9, 2, 3]
    heapq.heapify(heap)
    print(heap, heapq.nsmallest(2, heap), heapq.nlargest(2, heap))
    ranks = [1, 3, 3]
    bisect.insort(ranks, 2)
    print(ranks, bisect.bisect_left(ranks, 3), bisect.bisect(ranks, 3))
    print(list(itertools.accumulate(ranks)), list(itertools.pairwise("abc")))
    print(list(itertools.takewhile(lambda n: n < 3, ranks)), list(itertools.islice(ranks, 3, 1)))
    counts = Counter("abb", c=4)
    counts.subtract("cc")
    print(counts, list(counts.elements()), counts == {"a": 1, "b": 2, "c": 2}, counts.pop("a"))
    settings = types.MappingProxyType({"a": 1})
    attempt(lambda: settings.update(b=2))
    print(settings, settings["a"], types.SimpleNamespace(a=1) == types.SimpleNamespace(a=1))
    print(Reply(200)._asdict(), Reply(500).is_good(), Reply._field_defaults)
    match Reply(404, "gone"):
        case Reply(code, text):
            print(code, text)
    peer = Peer()
    peers = weakref.WeakSet([peer])
    by_name = weakref.WeakValueDictionary(first=peer)
    ages = weakref.WeakKeyDictionary({peer: 3})
    print(weakref.ref(peer)() is peer, weakref.WeakMethod(peer.greet)()(), len(peers), peer in peers)
    print(by_name.get("first") is peer, by_name.get("second"), list(ages.values()), ages[peer])
    attempt(lambda: weakref.ref(3))


asyncio.run(main())
