"""The fields of a format, and numbers as bytes, on a 64-bit little-endian machine."""

import math
from typing import Any

from cancelsim import libm, unknown  # type: ignore[import-not-found]

# Each string has the codes of one size.
STANDARD = {1: "xcbB?sp", 2: "hHe", 4: "iIlLf", 8: "qQd"}
NATIVE = {1: "xcbB?sp", 2: "hHe", 4: "iIf", 8: "lLqQnNPd"}
# The bits of a float's exponent, by its size.
EXPONENT_BITS = {2: 5, 4: 8, 8: 11}


def size_of(code: str, is_native: bool) -> int:
    for size in (1, 2, 4, 8):
        if code in (NATIVE if is_native else STANDARD)[size]:
            return size
    return 0


def ordered(data: Any, is_big: bool) -> list[int]:
    """From or to the order in which the least byte comes first."""
    return list(reversed(data)) if is_big else list(data)


def integer_bytes(integer: int, size: int) -> list[int]:
    return [integer >> 8 * place & 255 for place in range(size)]


def integer_from(data: list[int], is_signed: bool) -> Any:
    integer = data[-1] - (256 if is_signed and data[-1] > 127 else 0)
    if len(data) == 8 and not -64 <= integer < 64:
        return unknown("struct.unpack()")  # beyond the machine's integers
    for place in range(len(data) - 2, -1, -1):
        integer = integer * 256 + data[place]
    return integer


def float_bytes(number: float, size: int) -> list[int]:
    """What is too large becomes an infinity."""
    fraction_bits = 8 * size - 1 - EXPONENT_BITS[size]
    top = (1 << EXPONENT_BITS[size]) - 1
    exponent, fraction = top, math.isnan(number) << fraction_bits - 1
    if abs(number) < math.inf:
        exponent = max(libm("frexp", number)[1] + top // 2 - 1, 1) if number else 1
        digits = round(libm("ldexp", abs(number), fraction_bits + top // 2 - exponent))
        exponent += (digits >> fraction_bits) - 1
        fraction = digits % (1 << fraction_bits) if exponent < top else 0
    head = (top + 1 if libm("copysign", 1, number) < 0 else 0) + min(exponent, top)
    low_size = size - 2
    high = (head << fraction_bits - 8 * low_size) + (fraction >> 8 * low_size)
    return integer_bytes(fraction, low_size) + integer_bytes(high, 2)


def float_from(data: list[int]) -> Any:
    exponent_bits = EXPONENT_BITS[len(data)]
    fraction_bits = 8 * len(data) - 1 - exponent_bits
    top = (1 << exponent_bits) - 1
    exponent = integer_from(data[-2:], False) >> 15 - exponent_bits & top
    fraction = integer_from(data[:-1] + [data[-1] & 3], False) % (1 << fraction_bits)
    if exponent == top:
        size = float("nan") if fraction else math.inf
    else:
        digits = fraction + (1 << fraction_bits if exponent else 0)
        size = libm("ldexp", digits, max(exponent, 1) - top // 2 - fraction_bits)
    return libm("copysign", size, -1 if data[-1] > 127 else 1)


def counted_codes(text: str) -> list[tuple[int, str]]:
    """A count with no code after it has the code ""."""
    pairs, digits = [], ""
    for code in text:
        if code in "0123456789":
            digits += code
        else:
            pairs.append((int(digits or "1"), code))
            digits = ""
    return pairs + [(int(digits), "")] if digits else pairs
