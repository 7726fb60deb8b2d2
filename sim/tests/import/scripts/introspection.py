import asyncio
import contextlib
import functools
import inspect
import numbers
import types
import typing
from collections.abc import Collection


def everything(a, b=2, /, c=3, *rest, d, e=5, **more):
    pass


@functools.wraps(everything)
def wrapper(*args, **kwargs):
    pass


class Base:
    @property
    def size(self):
        return 1

    def method(self, count=1):
        pass


class Slotted(Base):
    __slots__ = ("size",)


@contextlib.asynccontextmanager
async def holding(lock, name):
    async with lock:
        print("holds", name)
        yield


@contextlib.contextmanager
def told():
    yield
    print("told")


lock = asyncio.Lock()


@holding(lock, name="it")
async def guarded():
    return lock.locked()


@told()
def plain():
    return globals()["__name__"]


def bound(*args, **kwargs):
    try:
        arguments = inspect.signature(wrapper).bind(*args, **kwargs)
    except TypeError as error:
        return type(error).__name__
    arguments.apply_defaults()
    return dict(arguments.arguments), arguments.args, arguments.kwargs


def swallow(kind, error, traceback):
    print("exit", error)
    return True


def running_loop():
    try:
        return asyncio.get_running_loop()
    except RuntimeError as error:
        return str(error)


async def main():
    for parameter in inspect.signature(everything).parameters.values():
        print(parameter.name, parameter.kind.name, parameter.default is parameter.empty)
    print(list(inspect.signature(Base().method).parameters), everything.__kwdefaults__)
    print(bound(1, d=4), bound(1, 2, 3, 4, d=4, a=0), bound(1), bound(1, 2, 3, c=3, d=4))
    slotted = Slotted()
    print(hasattr(slotted, "size"))
    slotted.size = 4
    print(slotted.size, await guarded(), await guarded(), plain(), plain())
    with contextlib.ExitStack() as stack:
        stack.push(swallow)
        raise KeyError(1)
    async with contextlib.AsyncExitStack() as stack:
        await lock.acquire()
        stack.push_async_exit(lock)
    print(lock.locked(), list(iter([0, 1, 2].pop, 0)), range(10)[2:9:3], range(5)[::-1])
    task = asyncio.create_task(asyncio.to_thread(running_loop))
    print([isinstance(value, Collection) for value in (task, [], "a", iter([]))], await task)
    work = guarded()
    print(isinstance(work, types.CoroutineType), isinstance(plain, types.FunctionType))
    work.close()
    items = holding.__wrapped__(lock, "by hand")
    print(items.ag_running, items.ag_frame is None, len(typing.OrderedDict(a=1)))
    await items.aclose()
    print(items.ag_frame, isinstance(1.5, numbers.Real), isinstance(1.5, numbers.Integral))
    try:
        await asyncio.to_thread(lambda: asyncio.get_event_loop())
    except RuntimeError:
        print("a thread has no loop")


asyncio.run(main())
