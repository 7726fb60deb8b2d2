import asyncio
import contextlib
import contextvars

step = contextvars.ContextVar("step", default=0)


async def advance():
    step.set(step.get() + 1)
    return step.get()


async def linger():
    try:
        await asyncio.sleep(10)
    finally:
        print("cleaned up")


async def leave():
    return asyncio.create_task(linger())


def main():
    with asyncio.Runner(debug=True) as runner:
        print(runner.run(advance()), runner.run(advance()), step.get())
        print(runner.run(advance(), context=contextvars.copy_context()))
        task = runner.run(leave())
        print(task.done(), runner.get_loop().get_debug(), asyncio.get_event_loop() is task.get_loop())
    print(task.cancelled(), task.get_loop().is_closed())
    try:
        runner.get_loop()
    except RuntimeError as error:
        print(error)
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    print(runner.run(advance()))
    runner.close()
    runner.close()


main()


@contextlib.contextmanager
def managed(swallowed):
    try:
        yield asyncio.run(advance())
    except swallowed:
        print("swallowed")
    finally:
        print(asyncio.run(advance()))


for kind in (KeyError, ValueError):
    with contextlib.suppress(KeyError), managed(kind) as value:
        raise KeyError(value)
with managed(KeyError) as value:
    print(value)
