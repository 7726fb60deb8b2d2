import asyncio


class Ask:
    def __init__(self, question):
        self.question = question

    def __await__(self):
        return (yield self.question)


async def interview():
    try:
        name = await Ask("name?")
        try:
            await Ask("age?")
        except KeyError as error:
            print("thrown", error)
        await asyncio.sleep(0)
        return name
    finally:
        print("over")


async def stubborn():
    try:
        await Ask("first")
    except GeneratorExit:
        await Ask("second")


def attempt(step, *args):
    try:
        print("gave", step(*args))
    except (StopIteration, StopAsyncIteration, TypeError, RuntimeError, OSError) as error:
        print(type(error).__name__, error)


talk = interview()
attempt(talk.send, "early")
attempt(talk.send, None)
attempt(talk.send, "Ada")
attempt(talk.throw, KeyError("age"))
attempt(talk.send, None)
attempt(talk.send, None)
talk = interview()
attempt(talk.throw, OSError("at once"))
talk = interview()
talk.send(None)
attempt(talk.close)
talk = stubborn()
talk.send(None)
attempt(talk.close)
attempt(talk.close)


async def answers():
    yield await Ask("item?")


items = answers()
step = items.__anext__()
attempt(step.send, None)
attempt(step.send, 7)
attempt(items.__anext__().send, None)


class Traced:
    def __init__(self, coroutine):
        self.coroutine = coroutine

    def __await__(self):
        step, value = self.coroutine.send, None
        while True:
            try:
                yielded = step(value)
            except StopIteration as stop:
                return stop.value
            print("suspends")
            try:
                step, value = self.coroutine.send, (yield yielded)
            except BaseException as error:
                step, value = self.coroutine.throw, error


async def work(lock):
    try:
        await asyncio.sleep(0)
        await asyncio.sleep(0.01)
        async with lock:
            return "worked"
    except asyncio.CancelledError:
        print("cancelled")
        await asyncio.sleep(0.01)
        raise


async def traced(lock):
    return await Traced(work(lock))


async def main():
    lock = asyncio.Lock()
    print(await traced(lock))
    async with lock:
        task = asyncio.create_task(traced(lock))
        await asyncio.sleep(0.05)
        task.cancel()
        await asyncio.wait([task])
    print(task.cancelled(), lock.locked())


asyncio.run(main())
