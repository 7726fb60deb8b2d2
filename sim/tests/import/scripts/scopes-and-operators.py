import asyncio


class Job:
    def __init__(self, n):
        self.n = n

    def __eq__(self, o):
        return self.n == o.n

    def __lt__(self, o):
        return self.n < o.n

    def __hash__(self):
        return self.n

    def __str__(self):
        return "J%d" % self.n

    def __contains__(self, x):
        return x == self.n

    def __getitem__(self, i):
        return i * self.n

    def __bool__(self):
        return self.n > 0

    def __add__(self, o):
        return Job(self.n + o)

    def __iter__(self):
        yield self.n
        yield -self.n


async def f(tag):
    for i in range(3):
        try:
            try:
                await asyncio.sleep(0.01)
                if i == 0:
                    continue
                if i == 1 and tag == "b":
                    break
                if i == 2:
                    return tag
            finally:
                print(tag, "inner", i)
        finally:
            if tag == "r":
                return "override"
    else:
        print("else")


x = "global"


def scope():
    x = "outer"

    def a():
        global x
        return x

    def b():
        return x

    class K:
        z = "cls"

        def m(self):
            return x

        y = [x for _ in range(1)]

    return a(), b(), K().m(), K.z, K.y


def unbound():
    try:
        print(z)
    except NameError as e:
        print("unbound")
    z = 1


async def main():
    print(await f("a"), await f("b"), await f("r"))
    j = Job(2)
    j += 1
    print(
        j,
        str(min(Job(5), Job(1))),
        3 in j,
        j[2],
        not Job(0),
        list(j),
        len({Job(1), Job(1)}),
        j != Job(3),
    )
    print(scope())
    unbound()
    d = {}
    d["a"], d["b"] = 1, 2
    i = 0
    l = [0, 0]
    i, l[i] = 1, 5
    print(sorted(d.items()), l)
    l[0:1] = [7, 8]
    l *= 2
    del l[0]
    print(l, l.index(8), l.count(8))
    print(
        [y := 5, y + 1],
        [[c for c in r] for r in ("ab", "c")],
        any((last := v) > 1 for v in (1, 2, 3)),
        last,
    )
    n = None
    print(n is None, -0.0, 1_000, 0x10, 1e3, 1e100, 7 // -2, "ab", "it's", r"\n", True + True)


asyncio.run(main())
