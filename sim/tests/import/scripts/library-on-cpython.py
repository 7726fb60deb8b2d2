import asyncio
import binascii
import bisect
import collections
import enum
import heapq
import json
import math
import os
import struct
import sys
from datetime import timedelta

from trials import below, one_of, several, trial


def amount():
    return one_of([0, 1, -1, 0.5, 1.5, -2.5, 1e-6, 5e-7, below(999), (below(20001) - 10000) / 1000])


def duration():
    return timedelta(below(5) - 2, below(99) * below(2), below(9))


def number():
    return one_of([0, -0.0, 1e16, -1e16, 1e-16, 0.1, math.inf, 3]) if below(3) == 0 else (below(20001) - 10000) / 7


def ties():
    return several(lambda: one_of([1, 1.0, True, 2, 2.0, 0, 5]), 7)


def changed(change, arrange):
    def call(items, *more):
        arrange(items)
        return change(items, *more), items

    return call


def complaint(text):
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        return str(error), error.pos


class Level(enum.IntEnum):
    LOW = 1


class Colour(str, enum.Enum):
    RED = "red"


class Sets(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)


async def main():
    trial("timedelta", timedelta, lambda: several(amount, 7))
    trial("text", lambda span: (str(span), span.total_seconds(), bool(span), -span, abs(span)), lambda: [duration()])
    trial("of two", lambda a, b: (a + b, a - b, a < b, a >= b, a == b, a != b, a / b, a // b, a % b, divmod(a, b)), lambda: [duration(), duration()])
    trial("scaled", lambda a, k: (a * k, k * a, a / k), lambda: [duration(), amount()])
    trial("floored", lambda a, k: a // k, lambda: [duration(), amount()])
    trial("mixed", lambda a, other: a < other, lambda: [duration(), one_of([1, None, timedelta.max])])
    print(timedelta.min, timedelta.max, timedelta.max.total_seconds(), {timedelta(hours=24): 1}[timedelta(1)], f"{timedelta(minutes=1)}")
    trial("fsum", math.fsum, lambda: [several(number, 6)])
    trial("hypot", math.hypot, lambda: several(number, 3))
    trial("dist", math.dist, lambda: [several(number, 1), several(number, 1)])
    trial("prod", math.prod, lambda: [several(number, 3)])
    trial("floats", lambda x, y: (math.ulp(x), math.nextafter(x, y), math.remainder(x, y), math.log1p(y)), lambda: [number(), number()])
    trial("counting", lambda n, k: (math.comb(n, k), math.perm(n, k % 7)), lambda: [below(62) - 1, below(40) - 1])
    trial("divisors", lambda *n: (math.gcd(*n), math.lcm(*n)), lambda: several(lambda: below(60) - 9, 3))
    trial("isqrt", math.isqrt, lambda: [(below(2**22) * 511) ** 2 * below(2) + below(3) - 1])
    for change in heapq.heapreplace, heapq.heappushpop:
        trial("heapq", changed(change, heapq.heapify), lambda: [ties(), below(3)])
    if sys.version_info >= (3, 14):
        for change in heapq.heapreplace_max, heapq.heappushpop_max, heapq.heappush_max:
            trial("max", changed(change, heapq.heapify_max), lambda: [ties(), below(3)])
        trial("max", changed(heapq.heappop_max, heapq.heapify_max), lambda: [ties()])
    trial("ends", lambda n, items: (heapq.nsmallest(n, items), heapq.nlargest(n, items)), lambda: [below(5) - 1, ties()])
    trial("merge", lambda down, *lists: list(heapq.merge(*[sorted(each, reverse=down) for each in lists], reverse=down)), lambda: [below(2)] + several(ties, 3))
    for change in bisect.bisect, bisect.bisect_left, bisect.insort, bisect.insort_left:
        trial("bisect", changed(change, list.sort), lambda: [ties(), below(3)] + several(lambda: below(4) - 1, 2))
    trial("hexlify", binascii.b2a_hex, lambda: [b"abcde"[: below(6)], "-", below(7) - 3])
    trial("crc_hqx", binascii.crc_hqx, lambda: [b"abcde"[: below(6)], below(70000)])
    trial("iter_unpack", lambda data: list(struct.Struct("> B b").iter_unpack(data)), lambda: [b"a\xffcde"[: below(6)]])
    pieces = ["[", "]", "{", "}", '"a"', ":", ",", "1", " ", "\n", '"\\u00e9', '"\\ud83d\\ude00"', '"', "NaN", "-", "1e3", '{"k":', "[1,"]
    trial("complaints", complaint, lambda: ["".join(several(lambda: one_of(pieces), 4))])
    value = {"b": [1, {}, [], {"é": None}], "a": math.inf}
    trial("options", lambda *given: json.dumps(value, **dict(given)), lambda: several(lambda: one_of(
        [("indent", 2), ("indent", "\t"), ("indent", 0), ("sort_keys", True), ("ensure_ascii", False), ("separators", (",", ":")), ("allow_nan", False)]), 3))
    print(json.dumps([Level.LOW, Colour.RED, collections.namedtuple("P", "x")(1), {2, 1}, collections.OrderedDict(a=1)], cls=Sets))
    print(json.dumps(timedelta(1), default=str), json.loads(b'{"a": {"b": 1.5}}', object_hook=list, parse_float=str))
    os.environ["CANCELSIM_TRIAL"] = "set"
    print(os.environ.get("CANCELSIM_TRIAL", "unset"), os.environ.pop("CANCELSIM_TRIAL"), os.getenv("CANCELSIM_TRIAL", "unset"))


asyncio.run(main())
