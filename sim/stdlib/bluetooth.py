"""The radio, of which only its interrupt is modelled."""
# runtimes: ON_MICROPYTHON

from typing import Any

from cancelsim import unknown  # type: ignore[import-not-found]

from ._interrupts import Peripheral, set_handler


class BLE(Peripheral):
    _name = "BLE"

    def irq(self, handler: Any) -> None:
        set_handler(BLE, "the radio", handler, lambda: (unknown("event"), unknown("data")))
