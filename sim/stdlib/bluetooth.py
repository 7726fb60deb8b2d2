"""The radio, of which only its interrupt and its identifiers are modelled."""
# runtimes: ON_MICROPYTHON

from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

from ._interrupts import Peripheral, set_handler


class UUID:
    _bytes: Any  # little-endian

    def __new__(cls, value: Any) -> Any:
        return unknown("UUID()") if is_unknown(value) else object.__new__(cls)

    def __init__(self, value: Any) -> None:
        if isinstance(value, int):
            self._bytes = value.to_bytes(2, "little") if 0 <= value <= 0xFFFF else b""
        elif isinstance(value, str):
            digits = value.replace("-", "")
            self._bytes = bytes([int(digits[at : at + 2], 16) for at in range(30, -2, -2)])
        else:
            self._bytes = value._bytes if isinstance(value, UUID) else bytes(value)
        if len(self._bytes) not in (2, 4, 16):
            raise ValueError("invalid UUID")

    def __iter__(self) -> Any:
        return iter(self._bytes)

    def __eq__(self, other: Any) -> Any:
        if is_unknown(other):
            return other == self._bytes
        return isinstance(other, UUID) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)


class BLE(Peripheral):
    _name = "BLE"

    def irq(self, handler: Any) -> None:
        set_handler(BLE, "the radio", handler, lambda: (unknown("event"), unknown("data")))
