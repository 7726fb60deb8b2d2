# runtimes: ON_CPYTHON
import sys
from typing import Any

from cancelsim import Unworded, is_unknown  # type: ignore[import-not-found]

from ..data import any_unknown, bytes_of, integer_of, left_open
from .digits import base64_values, crc32_of, hex_values, joined, to_base64, to_hex


class Error(ValueError):
    pass


def _ascii(text: Any) -> Any:
    if is_unknown(text) or not isinstance(text, str):
        return bytes_of(text)
    if len(text.encode()) != len(text):
        raise ValueError("string argument should contain only ASCII characters")
    return text.encode()


def hexlify(data: Any, sep: Any = ..., bytes_per_sep: Any = 1) -> Any:
    data = bytes_of(data)
    if any_unknown(data, sep, bytes_per_sep):
        return left_open("binascii.hexlify")
    if sep is not ... and len(sep) != 1:
        raise ValueError("sep must be length 1.")
    if sep is ... or not bytes_per_sep:
        return to_hex(data)
    step = abs(bytes_per_sep)
    first = -(-len(data) % step) if bytes_per_sep > 0 else 0
    groups = [data[max(at, 0) : at + step] for at in range(first, len(data), step)]
    return _ascii(sep).join([to_hex(group) for group in groups])


def unhexlify(hexstr: Any, /, **newer: Any) -> Any:
    text = _ascii(hexstr)
    if is_unknown(text) or newer:
        return left_open("binascii.unhexlify")
    values = hex_values(text)
    if len(values) % 2 or -1 in values:
        raise Error(Unworded())
    return joined(values, 4)


b2a_hex = hexlify
a2b_hex = unhexlify


def b2a_base64(data: Any, /, *, newline: Any = True, **newer: Any) -> Any:
    data = bytes_of(data)
    if any_unknown(data, newline) or newer:
        return left_open("binascii.b2a_base64")
    return to_base64(data, newline)


def a2b_base64(data: Any, /, **newer: Any) -> Any:
    text = _ascii(data)
    if is_unknown(text) or newer:
        return left_open("binascii.a2b_base64")
    values, is_whole = base64_values(text, sys.version_info < (3, 13))
    if not is_whole:
        raise Error(Unworded() if len(values) % 4 == 1 else "Incorrect padding")
    return joined(values, 6)


def crc32(data: Any, crc: Any = 0, /) -> Any:
    data = bytes_of(data)
    return (
        left_open("binascii.crc32") if any_unknown(data, crc) else crc32_of(data, integer_of(crc))
    )


def crc_hqx(data: Any, crc: Any, /) -> Any:
    data = bytes_of(data)
    if any_unknown(data, crc):
        return left_open("binascii.crc_hqx")
    crc = integer_of(crc) & 0xFFFF
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ (0x1021 if crc & 0x8000 else 0)) & 0xFFFF
    return crc
