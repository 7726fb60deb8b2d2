import asyncio


async def work(n):
    await asyncio.sleep(0.001)
    if n < 0:
        raise ValueError("negative")
    return n


def a(n):
    return [1, asyncio.run(work(n))]


def deco(f):
    def w(*x, **k):
        return f(*x, **k)

    return w


class App:
    def __init__(self, n):
        self.x = asyncio.run(work(n))
        self.y = self.go(3)

    @deco
    def go(self, n):
        try:
            return a(n)
        finally:
            print("finally")

    def __enter__(self):
        return asyncio.run(work(7))

    def __exit__(self, *e):
        return asyncio.run(work(1))


def main():
    for i in range(2):
        print(a(i))
    app = App(5)
    print(app.x, app.y)
    with app as v:
        print(v)
        app.go(-1)
    print([a(i) for i in range(2)])


main()


def results(count):
    try:
        for n in range(count):
            yield asyncio.run(work(n))
        return asyncio.run(work(9))
    finally:
        print("generator ends")


for result in results(2):
    print(result, a(result))
steps = results(1)
print(next(steps), next(steps, "no more"))
try:
    next(results(0))
except StopIteration as stop:
    print(stop.value)
