import asyncio


def handler(loop, context):
    print(context["message"].partition("(")[0], repr(context.get("exception")), sorted(context))
    raise KeyError


async def fail(label, delay=0):
    await asyncio.sleep(delay)
    raise ValueError(label)


async def fail_in_cleanup():
    try:
        await asyncio.sleep(10)
    finally:
        raise ValueError("teardown")


def boom():
    raise ValueError("callback")


async def main():
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(handler)
    print(loop.get_exception_handler() is handler)
    loop.call_soon(boom)
    asyncio.create_task(fail("forgotten"))
    held = asyncio.create_task(fail("held"))
    seen = asyncio.create_task(fail("seen"))
    await asyncio.sleep(0.01)
    print(seen.exception())
    held = seen = None
    await asyncio.sleep(0.01)
    loop.create_future().set_exception(ValueError("future"))
    await asyncio.sleep(0.01)
    try:
        await asyncio.gather(fail("first"), fail("second", 0.01))
    except ValueError as error:
        print(error)
    await asyncio.sleep(0.03)
    asyncio.shield(fail("shielded", 0.01)).cancel()
    await asyncio.sleep(0.03)
    loop.call_exception_handler({"message": "by hand"})
    asyncio.create_task(fail_in_cleanup())
    await asyncio.sleep(0)


asyncio.run(main())
