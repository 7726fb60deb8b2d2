import asyncio
import contextvars

span = contextvars.ContextVar("span")


async def child(label):
    print(label, span.get("none"))
    span.set(label)
    await asyncio.sleep(0)
    print(label, span.get())


async def main():
    loop = asyncio.get_running_loop()
    try:
        span.get()
    except LookupError as error:
        print("unset", error.args[0] is span)
    empty = contextvars.copy_context()
    token = span.set("main")
    loop.call_soon(lambda: print("soon", span.get()))
    loop.call_soon(lambda: print("given", span.get("none"), span.set("kept").var.name), context=empty)
    future = loop.create_future()
    future.add_done_callback(lambda _: print("done", span.get()))
    second = span.set("later")
    future.set_result(1)
    await asyncio.gather(child("a"), child("b"))
    print(span.get(), second.old_value, empty.get(span), empty.run(span.get))
    print(empty[span], span in empty, len(empty), [variable.name for variable in empty])
    print(token.old_value is contextvars.Token.MISSING)
    for attempt in (lambda: empty.run(span.reset, token), lambda: empty.run(empty.run, print)):
        try:
            attempt()
        except (ValueError, RuntimeError) as error:
            print(type(error).__name__)
    span.reset(token)
    print(span.get("none"))
    try:
        span.reset(token)
    except RuntimeError as error:
        print(str(error).rpartition(">")[2])
    try:
        coroutine = child("shared")
        await asyncio.create_task(coroutine, context=empty)
        print(empty.get(span))
    except TypeError:
        coroutine.close()
        print("no context=")


asyncio.run(main())
print(span.get("none"))
