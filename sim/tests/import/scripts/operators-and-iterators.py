import asyncio
import errno
import inspect
import itertools
import operator
import re


def plain():
    yield


async def items():
    yield


class Proxy:
    @property
    def __class__(self):
        return dict

    @property
    def size(self):
        return 3

    def method(self):
        pass


async def main():
    await asyncio.sleep(0)
    print([f(7, 2) for f in (operator.add, operator.floordiv, operator.lt, operator.xor)])
    print(operator.methodcaller("split", ",")("a,b"), operator.contains([1], 1))
    print(list(itertools.combinations("abc", 2)), list(itertools.permutations(range(3), 2)))
    print(list(itertools.zip_longest("ab", "c", fillvalue="-")))
    print(list(itertools.compress("abc", [1, 0, 1])), list(itertools.starmap(pow, [(2, 3)])))
    print(list(itertools.dropwhile(bool, [1, 0, 1])), list(itertools.filterfalse(None, [1, 0])))
    print([(key, list(group)) for key, group in itertools.groupby("aabca")])
    print([list(group) for _, group in list(itertools.groupby("aab"))])
    print(re.escape("a.b c*"), errno.EPIPE, errno.ENOTCONN)
    for value in (plain, items, plain(), items(), Proxy, Proxy().method, 3):
        print(
            inspect.isgeneratorfunction(value),
            inspect.isasyncgenfunction(value),
            inspect.isgenerator(value),
            inspect.isasyncgen(value),
            inspect.isclass(value),
            inspect.isfunction(value),
            inspect.ismethod(value),
        )
    print(isinstance(Proxy(), dict), Proxy.size.__get__(Proxy()))


asyncio.run(main())
