"""Connections and child processes, as resources for the leak check."""

from typing import Any

import cancelsim  # type: ignore[import-not-found]

_names: Any = []  # of those that are open


class Claim:
    """Whoever opens or first uses the thing has to close it. If that task ends, the next to use
    it takes over."""

    _name: Any = None
    _keeper: Any = None
    _site = 0

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def open(self) -> None:
        self._take(False)

    def use(self) -> None:
        if self._name is None or (self._keeper is not None and self._keeper.done()):
            self._take(True)

    def _take(self, is_for_caller: bool) -> None:
        site = self._site or cancelsim.here()
        self.close()
        name, number = self._kind, 1
        while name in _names:
            number += 1
            name = f"{self._kind} #{number}"
        self._keeper = cancelsim.claim(name, site, is_for_caller)
        if self._keeper is not None:
            self._name, self._site = name, site
            _names.append(name)

    def close(self) -> None:
        if self._name is not None:
            cancelsim.close(self._name)
            _names.remove(self._name)
        self.abandon()

    def abandon(self) -> None:
        """It is gone, but nobody closed it, so its name stays taken."""
        self._name = self._keeper = None
