# runtimes: ON_MICROPYTHON
from typing import Any

from cancelsim import Unworded, is_unknown  # type: ignore[import-not-found]

from ..data import any_unknown, bytes_of, integer_of, left_open
from .digits import base64_values, crc32_of, hex_values, joined, to_base64, to_hex


def hexlify(data: Any, sep: Any = b"") -> Any:
    data = bytes_of(data)
    if any_unknown(data, sep):
        return left_open("binascii.hexlify")
    return bytes_of(sep)[:1].join([to_hex(data[at : at + 1]) for at in range(len(data))])


def unhexlify(data: Any) -> Any:
    text = bytes_of(data)
    if is_unknown(text):
        return left_open("binascii.unhexlify")
    words = [hex_values(word) for word in text.split()]
    if any([len(values) % 2 or -1 in values for values in words]):
        raise ValueError(Unworded())
    return b"".join([joined(values, 4) for values in words])


def b2a_base64(data: Any, *, newline: Any = True) -> Any:
    data = bytes_of(data)
    return (
        left_open("binascii.b2a_base64") if any_unknown(data, newline) else to_base64(data, newline)
    )


def a2b_base64(data: Any) -> Any:
    text = bytes_of(data)
    if is_unknown(text):
        return left_open("binascii.a2b_base64")
    values, is_whole = base64_values(text, True)
    if not is_whole:
        raise ValueError("incorrect padding")
    return joined(values, 6)


def crc32(data: Any, crc: Any = 0) -> Any:
    data = bytes_of(data)
    return (
        left_open("binascii.crc32") if any_unknown(data, crc) else crc32_of(data, integer_of(crc))
    )
