import asyncio


class Forgiving(asyncio.TaskGroup):
    _abort = lambda self: None  # noqa: E731


class Loud(asyncio.Condition):
    async def wait(self):
        print("waiting")
        return await super().wait()

    def notify(self, n=1):
        print("notifying", n)
        super().notify(n)


async def fail():
    raise ValueError


async def announce(condition, news):
    await asyncio.sleep(0.01)
    async with condition:
        news.append(1)
        condition.notify_all()


async def main():
    condition, news = Loud(), []
    try:
        async with Forgiving() as group:
            group.create_task(fail())
            group.create_task(announce(condition, news))
            print(type(group).__name__, len(group._tasks), group._parent_task.done())
    except* ValueError:
        print(news.pop())
    async with asyncio.TaskGroup() as group, condition:
        group.create_task(announce(condition, news))
        print(group, await condition.wait_for(lambda: news))
    try:
        group.create_task(None)
    except (RuntimeError, AttributeError) as error:
        print(type(error).__name__)
    try:
        async with asyncio.timeout(0.01) as timeout:
            try:
                await asyncio.sleep(1)
            finally:
                print(timeout)
                raise ValueError
    except ValueError as error:
        print(repr(error.__context__), timeout)


asyncio.run(main())
