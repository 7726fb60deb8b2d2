import asyncio
import binascii
import heapq
import json
import math
import os
import struct
import sys

from trials import below, one_of, several, trial

EDGES = [0, 0.0, -0.0, 1, -1, 2, 0.5, -2.5, 1000, -1000, 65504.0, 65520.0, 1e-7, 1e300, math.inf, -math.inf, math.nan]


def number():
    return one_of(EDGES) if below(3) == 0 else (below(20001) - 10000) / one_of([8, 1024, 8192])


def half():
    return (below(2001) - 1000) / 64 if sys.implementation.name == "micropython" else number()


def shown(value):
    """By its bits, since MicroPython prints fewer digits."""
    if isinstance(value, tuple):
        return [shown(item) for item in value]
    return struct.pack("<d", value) if isinstance(value, float) and value == value else value


def data():
    return bytes(several(lambda: one_of([0, 1, 63, 127, 128, 255, 60, 200]), 12))


def layout():
    fields = several(lambda: (one_of(["", "", "", "2", "0"]), one_of("bBhHiIlLqQefdsxxcp?z")), 3)
    values = []
    fields = [field for field in fields if field != ("0", "p")]
    for count, code in fields:
        for _ in range(0 if code == "x" else 1 if code in "sp" else int(count or "1")):
            whole = one_of([0, 1, -1, 127, 128, 255, 256, -129, 65535, 2**31, 2**32, 2**40])
            values.append(data() if code in "spc" else number() if code in "fd" else half() if code == "e" else abs(whole) if code in "QL" else whole)
    return [one_of(["", "<", ">", "!", "@", "="]) + "".join([count + code for count, code in fields])] + values


def packed_into(offset, format, *values):
    buffer = bytearray(b"-" * 12)
    struct.pack_into(format, buffer, offset, *values)
    return buffer


def document(depth=0):
    kind = below(7 if depth < 3 else 5)
    if kind == 5:
        return several(lambda: document(depth + 1), 3)
    if kind == 6:
        return dict(several(lambda: (one_of(["a", "b", "é", "key", 7]), document(depth + 1)), 2))
    return [one_of([None, True, False]), below(999) - 99, below(99) / 4, "".join(several(lambda: one_of('a"\\\n\t\x01é😀/'), 4)), (1, 2)][kind]


def damaged():
    text = json.dumps(document())
    at = below(len(text) + 1)
    return text[:at] + one_of(["", "", ",", "]", "}", '"', " ", ":", "e", ".5", "-", "\\", "0"]) + text[at + below(2):] if "😀" not in text and "\\u" not in text else text


def heapified(items):
    heapq.heapify(items)
    return items


async def main():
    for function in (math.acos, math.acosh, math.asin, math.asinh, math.atan, math.atanh, math.cos, math.cosh, math.degrees, math.erf, math.erfc, math.exp,
                     math.expm1, math.fabs, math.frexp, math.isfinite, math.log, math.log10, math.log2, math.modf, math.radians, math.sin, math.sinh, math.tan, math.tanh):
        trial("math", lambda x, function=function: shown(function(x)), lambda: [number()])
    for function in (math.atan2, math.copysign, math.fmod, math.isclose, math.log, math.pow):
        trial("math of two", lambda x, y, function=function: shown(function(x, y)), lambda: [number(), number()])
    trial("ldexp", lambda x, i: shown(math.ldexp(x, i)), lambda: [number(), below(3000) - 1500])
    trial("trunc", math.trunc, lambda: [one_of([2.7, -2.7, 3, math.inf, math.nan])])
    trial("factorial", math.factorial, lambda: [below(22) - 2])
    trial("calcsize", struct.calcsize, lambda: layout()[:1])
    trial("pack", struct.pack, layout)
    trial("pack_into", packed_into, lambda: [below(20) - 10] + layout())
    trial("unpack", lambda format, *values: shown(struct.unpack(format, struct.pack(format, *values))), layout)
    trial("unpack_from", lambda *given: shown(struct.unpack_from(*given)), lambda: [one_of("<>") + one_of("bBhHiIef") * 2, data(), below(6) - 2])
    trial("hexlify", binascii.hexlify, lambda: [data()] + several(lambda: ":", 1))
    trial("unhexlify", binascii.unhexlify, lambda: ["".join(several(lambda: one_of(["0a", "Ff", "7", "g1", " "]), 3))])
    trial("b2a_base64", binascii.b2a_base64, lambda: [data()])
    trial("a2b_base64", binascii.a2b_base64, lambda: ["".join(several(lambda: one_of(["YW", "Jj", "+/", "Q", "=", "==", "\n"]), 6))])
    trial("crc32", binascii.crc32, lambda: [data(), below(999)])
    trial("dumps", json.dumps, lambda: [document()])
    trial("loads", json.loads, lambda: [damaged()])
    trial("heapify", heapified, lambda: [several(lambda: one_of([1, 1.0, 2, 2.0, 0, 5]), 9)])
    print(os.getenv("A_VARIABLE_THAT_IS_NOT_SET", "2.5"), math.tau)


asyncio.run(main())
