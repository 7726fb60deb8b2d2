# runtimes: ON_CPYTHON
import math
from typing import Any

from cancelsim import Unworded, is_unknown  # type: ignore[import-not-found]

from ..data import any_unknown, bytes_of, is_integer, left_open
from .layout import (
    counted_codes,
    float_bytes,
    float_from,
    integer_bytes,
    integer_from,
    ordered,
    size_of,
)


class error(Exception):
    pass


def _text_field(code: str, size: int, value: Any) -> list[int]:
    is_bytes = isinstance(value, bytes if code == "c" else (bytes, bytearray))
    if not is_bytes or (code == "c" and len(value) != 1):
        raise error(Unworded())
    data = list(value)
    if code == "p":
        data = [min(len(data), max(size - 1, 0), 255)] + data
    return (data + [0] * size)[:size]


def _float_field(code: str, size: int, value: Any, is_native: bool) -> list[int]:
    if not is_integer(value) and not isinstance(value, float):
        raise error("required argument is not a float")
    data = float_bytes(float(value), size)
    if math.isinf(float_from(data)) and not math.isinf(value) and not (is_native and code == "f"):
        raise OverflowError(f"float too large to pack with {code} format")
    return data


def _integer_field(code: str, size: int, value: Any) -> list[int]:
    if not is_integer(value):
        raise error("required argument is not an integer")
    beyond = int(value) >> 8 * size - code.islower()
    if beyond != 0 and not (beyond == -1 and (code.islower() or code == "P")):
        raise error(Unworded())
    return integer_bytes(int(value), size)


class Struct:
    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return left_open("struct.Struct") if any_unknown(*arguments) else object.__new__(cls)

    def __init__(self, format: Any) -> None:
        if not isinstance(format, (str, bytes)):
            raise TypeError(Unworded())
        self.format = format if isinstance(format, str) else format.decode()
        order = self.format[0] if self.format and self.format[0] in "@=<>!" else ""
        self._is_native, self._is_big = order in "@", order in (">", "!")
        self._fields: list[tuple[str, int, int]] = []  # with their offsets and sizes
        self.size = 0
        for word in self.format[len(order) :].split():
            for count, code in counted_codes(word):
                self._add(count, code)

    def _add(self, count: int, code: str) -> None:
        size = code and size_of(code, self._is_native)
        if not size:
            raise error(Unworded())
        self.size += -self.size % size if self._is_native else 0
        if code in "sp":
            self._fields.append((code, self.size, count))
        elif code != "x":
            self._fields += [(code, self.size + size * turn, size) for turn in range(count)]
        self.size += size * count

    def __repr__(self) -> str:
        return f"Struct({self.format!r})"

    def _field_bytes(self, code: str, size: int, value: Any) -> list[int]:
        if code in "csp":
            return _text_field(code, size, value)
        if code in "efd":
            return ordered(_float_field(code, size, value, self._is_native), self._is_big)
        return ordered(
            _integer_field(code, size, bool(value) if code == "?" else value), self._is_big
        )

    def _field_value(self, code: str, data: bytes) -> Any:
        if code in "csp":
            return data[1 : 1 + data[0]] if code == "p" and data else data
        if code == "?":
            return data != b"\0"
        digits = ordered(data, self._is_big)
        return float_from(digits) if code in "efd" else integer_from(digits, code.islower())

    def pack(self, *values: Any) -> Any:
        if any_unknown(*values):
            return left_open("struct.pack")
        if len(values) != len(self._fields):
            raise error(Unworded())
        data: list[int] = []
        for place, (code, offset, size) in enumerate(self._fields):
            data += [0] * (offset - len(data)) + self._field_bytes(code, size, values[place])
        return bytes(data + [0] * (self.size - len(data)))

    def _start(self, length: int, offset: int) -> int:
        start = offset + length if offset < 0 else offset
        if start < 0 or start + self.size > length:
            raise error(Unworded())
        return start

    def pack_into(self, buffer: Any, offset: Any, /, *values: Any) -> None:
        if any_unknown(bytes_of(buffer), offset, *values):
            left_open("struct.pack_into", buffer)
            return
        if isinstance(buffer, bytes):
            raise TypeError(Unworded())
        start = self._start(len(buffer), offset)
        buffer[start : start + self.size] = self.pack(*values)

    def unpack_from(self, buffer: Any, offset: Any = 0) -> Any:
        data = bytes_of(buffer)
        if any_unknown(data, offset):
            return left_open("struct.unpack")
        data = data[self._start(len(data), offset) :]
        return tuple(
            [self._field_value(code, data[at : at + size]) for code, at, size in self._fields]
        )

    def unpack(self, buffer: Any, /) -> Any:
        data = bytes_of(buffer)
        if not is_unknown(data) and len(data) != self.size:
            raise error(f"unpack requires a buffer of {self.size} bytes")
        return self.unpack_from(data)

    def iter_unpack(self, buffer: Any, /) -> Any:
        data = bytes_of(buffer)
        if is_unknown(data):
            return left_open("struct.iter_unpack")
        if not self.size or len(data) % self.size:
            raise error(Unworded())
        return iter([self.unpack_from(data, at) for at in range(0, len(data), self.size)])


def calcsize(format: Any, /) -> Any:
    return Struct(format).size


def pack(format: Any, /, *values: Any) -> Any:
    return left_open("struct.pack") if any_unknown(*values) else Struct(format).pack(*values)


def pack_into(format: Any, buffer: Any, offset: Any, /, *values: Any) -> None:
    Struct(format).pack_into(buffer, offset, *values)


def unpack(format: Any, buffer: Any, /) -> Any:
    return left_open("struct.unpack") if is_unknown(buffer) else Struct(format).unpack(buffer)


def unpack_from(format: Any, /, buffer: Any, offset: Any = 0) -> Any:
    return Struct(format).unpack_from(buffer, offset)


def iter_unpack(format: Any, buffer: Any, /) -> Any:
    return Struct(format).iter_unpack(buffer)
