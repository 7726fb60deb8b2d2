import asyncio

DEFAULT = 3
calls = 0


def show(a, b=DEFAULT, *rest, c, d=4, **more):
    global calls
    calls += 1
    print(a, b, rest, c, d, sorted(more.items()))


def remember(item, seen=[]):
    seen.append(item)
    return seen


def counter(start):
    def step(by=1):
        nonlocal start
        start += by
        return start

    return step


def logged(function):
    async def wrapper(*args, **kwargs):
        print("enter", args)
        try:
            return await function(*args, **kwargs)
        finally:
            print("leave")

    return wrapper


def retry(times):
    def decorate(function):
        async def wrapper():
            for attempt in range(times):
                try:
                    return await asyncio.wait_for(function(attempt), 0.04)
                except asyncio.TimeoutError:
                    print(f"attempt {attempt} timed out")
            else:
                return "gave up"

        return wrapper

    return decorate


@logged
async def add(a, b=1):
    await asyncio.sleep(0)
    return a + b


@retry(3)
async def flaky(attempt):
    await asyncio.sleep(0.1 - 0.04 * attempt)
    return attempt


async def main(calls=7):
    show(1, c=2)
    show(*[1, 2, 3], **{"c": 5, "z": 6})
    remember(1)
    print(remember(2), calls)
    step = counter(10)
    print(step(), step(5), (lambda x, y=2: x * y)(4))
    late = [lambda: i for i in range(3)]
    bound = [lambda i=i: i for i in range(3)]
    print([f() for f in late], [f() for f in bound])
    print(await add(1, b=2), await flaky())
    first, *middle, last = range(5)
    a = b = [first, last]
    (x, y), z = (1, 2), 3
    x, y = y, x
    print(middle, a is b, x, y, z, 0 < step() < 20 <= 30, -x, +y, ~z, 7 // 2, 7 % 3, 2**10, 7 / 2)
    if (n := len(middle)) > 2:
        print("walrus", n, "$dollar", "$$")
    del a[0]
    print(b)


asyncio.run(main())
print("calls", calls)
