import asyncio

from showing import show


def worker():
    try:
        print("sent", (yield 1))
        yield 2
    except ValueError:
        yield "caught"
    finally:
        print("worker closed")
    return 7


def outer():
    yield (yield from worker())


def leaks_stop():
    yield 1
    raise StopIteration


def leave_early():
    for _ in worker():
        break
    print("after the loop")


async def main():
    running, thrown, delegating = worker(), worker(), outer()
    show(
        lambda: running.send(1),
        lambda: (next(running), running.send(3)),
        lambda: next(running),
        lambda: next(running, "ended"),
        lambda: (next(thrown), thrown.throw(ValueError()), thrown.close()),
        lambda: (next(delegating), delegating.send(4), list(delegating)),
        lambda: list(leaks_stop()),
        leave_early,
    )


asyncio.run(main())
