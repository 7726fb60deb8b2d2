"""memoryview, and MicroPython's own ways with formats and dicts."""

import asyncio


def noted(value):
    print(value)
    return value


async def main():
    frame = bytearray(b"abcdef")
    view = memoryview(frame)[1:5]
    view[0] = 65
    view[2:] = b"XY"
    print(frame, bytes(view), len(view), view[-1], list(view[1:2]), view == b"AcXY")
    print(b"<" + view[:1], int.from_bytes(view[:1], "big"))
    frame = bytearray()
    frame.extend(view)
    print(frame, {noted("key"): noted("value")})
    try:
        print(b"GET /%s %d" % ("index", 1))
    except TypeError:
        print("TypeError")


asyncio.run(main())
