import asyncio
from collections import namedtuple

Point = namedtuple("Point", "x y")


class Reading(namedtuple("Reading", ("sensor", "value"))):
    def doubled(self):
        return self.value * 2


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__)


async def main():
    point = Point(1, y=2)
    x, y = point
    print(point, x, y, type(point).__name__, point[-1], point + (3,), {(1, 2): "found"}[point])
    print(point == (1, 2), point >= Point(1, 1), Reading("a", 2).doubled())
    attempt(lambda: point.count(1))
    attempt(lambda: setattr(point, "x", 5))
    attempt(lambda: setattr(point, "z", 5))
    attempt(lambda: Point(1))
    attempt(lambda: Point(1, 2, x=3))
    attempt(lambda: point._replace(x=4))
    attempt(lambda: Point._make([5, 6]))
    attempt(lambda: Point._fields)


asyncio.run(main())
