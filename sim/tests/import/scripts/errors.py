import asyncio


class Timeout:
    __slots__ = ("delay", "task", "handle", "fired")

    def __init__(self, delay):
        self.delay = delay
        self.fired = False

    async def __aenter__(self):
        self.task = asyncio.current_task()
        self.handle = asyncio.get_event_loop().call_later(self.delay, self._fire)
        return self

    def _fire(self):
        self.fired = True
        self.task.cancel()

    async def __aexit__(self, et, ev, tb):
        self.handle.cancel()
        if et is not None and issubclass(et, asyncio.CancelledError) and self.fired:
            raise asyncio.TimeoutError from None
        return False


class PoolError(RuntimeError):
    pass


class Exhausted(PoolError, TimeoutError):
    def __str__(self):
        return "exhausted!"


async def main():
    try:
        async with Timeout(0.1):
            await asyncio.sleep(1)
    except asyncio.TimeoutError as e:
        print(type(e).__name__, e.__class__.__name__, e.__cause__, e.args)
    try:
        try:
            raise Exhausted()
        except PoolError as e:
            raise ValueError("wrapped %r" % (e,)) from e
    except Exception as e:
        print(f"{e} / {e!r} / {e.__cause__}")
    try:
        assert 1 < 2, "x"
        {}["k"]
    except KeyError as e:
        print("KeyError", e)
    try:
        [][0]
    except IndexError as e:
        print(e)
    try:
        1 / 0
    except ZeroDivisionError as e:
        print(e)
    try:
        int("x")
    except ValueError as e:
        print(e)
    t = asyncio.create_task(asyncio.sleep(1))
    try:
        t.result()
    except asyncio.InvalidStateError as e:
        print(e)
    t.cancel()
    await asyncio.wait([t])
    print(t.cancelled(), t.done())


asyncio.run(main())
