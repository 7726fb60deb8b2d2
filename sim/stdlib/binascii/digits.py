"""Bytes as digits of base 16 or 64, and their checksums."""

from typing import Any

HEX = b"0123456789abcdef"
BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
PAD = 61


def to_hex(data: bytes) -> bytes:
    return bytes([HEX[byte >> shift & 15] for byte in data for shift in (4, 0)])


def values_in(alphabet: bytes, text: bytes) -> list[int]:
    """-1 stands for what is no digit."""
    return [alphabet.find(text[at : at + 1]) for at in range(len(text))]


def hex_values(text: bytes) -> list[int]:
    return [value - 6 * (value > 15) for value in values_in(HEX + b"ABCDEF", text)]


def joined(values: list[int], width: int) -> bytes:
    """Bits that are left over are dropped."""
    data, bits, count = [], 0, 0
    for value in values:
        bits, count = (bits << width | value) & 0xFFFF, count + width
        if count >= 8:
            count -= 8
            data.append(bits >> count & 255)
    return bytes(data)


def to_base64(data: bytes, newline: Any) -> bytes:
    text = []
    for at in range(0, len(data), 3):
        group = data[at : at + 3]
        bits = int.from_bytes((group + b"\0\0")[:3], "big")
        text += [BASE64[bits >> 18 - 6 * i & 63] if i <= len(group) else PAD for i in range(4)]
    return bytes(text + [10] if newline else text)


def base64_values(text: bytes, stops_at_padding: bool) -> tuple[list[int], bool]:
    """The digits among the text, and whether their last group is whole or padded."""
    values: list[int] = []
    pads = 0
    for at, value in enumerate(values_in(BASE64, text)):
        if value >= 0:
            values.append(value)
            pads = 0
        elif text[at] == PAD and len(values) % 4 >= 2:
            pads += 1
            if stops_at_padding and len(values) % 4 + pads >= 4:
                break
    return values, len(values) % 4 == 0 or len(values) % 4 + pads >= 4


def crc32_of(data: bytes, crc: int) -> int:
    crc = ~crc & 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xEDB88320 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF
