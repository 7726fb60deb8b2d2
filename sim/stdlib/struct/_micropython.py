"""MicroPython checks neither the range of a number nor how many values there are."""

# runtimes: ON_MICROPYTHON
from typing import Any

from cancelsim import Unworded, is_unknown, libm, unknown  # type: ignore[import-not-found]

from ..data import any_unknown, bytes_of, integer_of, left_open
from .layout import (
    counted_codes,
    float_bytes,
    float_from,
    integer_bytes,
    integer_from,
    ordered,
    size_of,
)


def _layout(format: Any) -> tuple[list[tuple[str, int, int]], int, bool]:
    """The fields with their offsets and sizes, the whole size, and whether it is big-endian."""
    text = bytes_of(format).decode()
    order = text[0] if text and text[0] in "@=<>!" else ""
    is_native = order in "@"
    fields, end = [], 0
    for count, code in counted_codes(text[len(order) :]):
        size = 0 if code in "c?pnN" else size_of(code, is_native or code == "P")
        if not size or (order == "=" and code not in "sx"):
            raise ValueError("bad typecode")
        for length in [count] if code in "sx" else [size] * count:
            end += -end % size if is_native else 0
            fields.append((code, end, length))
            end += length
    return fields, end, order in (">", "!")


def _of_values(fields: Any) -> Any:
    return [field for field in fields if field[0] != "x"]


def _field_bytes(code: str, size: int, value: Any, is_big: bool) -> list[int]:
    if code == "s":
        return (list(bytes_of(value)) + [0] * size)[:size]
    if code not in "efd":
        return ordered(integer_bytes(integer_of(value), size), is_big)
    number = libm("copysign", value, value)
    data = float_bytes(number, size)
    if code == "e" and float_from(data) != number:  # it rounds in a way of its own
        return [unknown("struct.pack()")] * size
    return ordered(data, is_big)


def _field_value(code: str, data: bytes, is_big: bool) -> Any:
    if code == "s":
        return data
    digits = ordered(data, is_big)
    return float_from(digits) if code in "efd" else integer_from(digits, code.islower())


def _start(length: int, offset: int, size: int) -> int:
    start = offset + length if offset < 0 else offset
    if start < 0 or start + size > length:
        raise ValueError("buffer too small")
    return start


def calcsize(format: Any) -> Any:
    return left_open("struct.calcsize") if is_unknown(format) else _layout(format)[1]


def pack(format: Any, *values: Any) -> Any:
    if any_unknown(format, *values):
        return left_open("struct.pack")
    fields, whole, is_big = _layout(format)
    data: list[int] = []
    for place, (code, offset, size) in enumerate(_of_values(fields)[: len(values)]):
        data += [0] * (offset - len(data)) + _field_bytes(code, size, values[place], is_big)
    return (
        left_open("struct.pack") if any_unknown(*data) else bytes(data + [0] * (whole - len(data)))
    )


def pack_into(format: Any, buffer: Any, offset: Any, *values: Any) -> None:
    data = pack(format, *values)
    if any_unknown(data, bytes_of(buffer), offset):
        left_open("struct.pack_into", buffer)
        return
    if isinstance(buffer, (bytes, str)):
        raise TypeError(Unworded())
    fields, whole, _ = _layout(format)
    start = _start(len(buffer), offset, whole)
    left = len(values)
    for code, at, size in fields:
        if left:
            buffer[start + at : start + at + size] = data[at : at + size]
            left -= code != "x"


def unpack_from(format: Any, buffer: Any, offset: Any = 0) -> Any:
    data = bytes_of(buffer)
    if any_unknown(format, data, offset):
        return left_open("struct.unpack")
    fields, whole, is_big = _layout(format)
    data = data[_start(len(data), offset, whole) :]
    fields = _of_values(fields)
    return tuple([_field_value(code, data[at : at + size], is_big) for code, at, size in fields])


unpack = unpack_from
