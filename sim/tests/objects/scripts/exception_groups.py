import asyncio
from contextlib import suppress

from showing import show


def group():
    inner = ExceptionGroup("inner", [KeyError(2), ValueError(3)])
    return ExceptionGroup("outer", [ValueError(1), inner, TypeError(4)])


def passed_on_and_replaced():
    try:
        raise group()
    except* ValueError:
        raise
    except* KeyError:
        raise OSError(5)


def raised_anew():
    try:
        raise group()
    except* ValueError as caught:
        raise caught


def taken_apart_twice():
    try:
        raise group()
    except* (ValueError, KeyError):
        try:
            raise
        except* KeyError:
            pass


def naked():
    try:
        raise ValueError(1)
    except* ValueError:
        raise


def suppressed():
    with suppress(ValueError):
        raise group()


async def main():
    show(
        lambda: (str(group()), group().split(ValueError), group().subgroup(OSError)),
        lambda: (BaseExceptionGroup("", [KeyError()]), BaseExceptionGroup("", [SystemExit()])),
    )
    for function in (passed_on_and_replaced, raised_anew, taken_apart_twice, naked, suppressed):
        try:
            function()
        except Exception as error:
            print(repr(error))


asyncio.run(main())
