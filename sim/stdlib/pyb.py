"""The pyboard's own names for pins and lamps."""
# runtimes: ON_MICROPYTHON

from typing import Any

from ._interrupts import Peripheral
from ._values import known
from .machine import Pin as Pin
from .machine import _output_named


class LED(Peripheral):
    def __init__(self, id: Any) -> None:
        self._name = f"LED({known(id, '?')})"
        self._output = _output_named(self._name, known(id, None) is not None)

    def on(self) -> None:
        self._output.set(255)

    def off(self) -> None:
        self._output.set(0)

    def toggle(self) -> None:
        self._output.set(0 if known(self._output.level, 1) else 255)

    def intensity(self, *level: Any) -> Any:
        return self._output.set(level[0]) if level else self._output.level
