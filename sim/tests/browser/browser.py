"""What the tests do with a page, in whichever browser."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser(ABC):
    @abstractmethod
    def open(self, page: Path, size: tuple[int, int] = (1400, 800)) -> None: ...

    @abstractmethod
    def press(self, *keys: str, shift: bool = False) -> None: ...

    @abstractmethod
    def click_at(self, x: float, y: float) -> None: ...

    @abstractmethod
    def awaited(self, promise: str) -> Any: ...

    @abstractmethod
    def picture(self) -> bytes: ...

    @abstractmethod
    def complaints(self) -> list[str]:
        """The errors and warnings that the open page has caused."""

    def value(self, expression: str) -> Any:
        """What the expression gives once the page has been drawn."""
        return self.awaited(f"{TWO_FRAMES}.then(() => ({expression}))")

    def click(self, selector: str, text: str = "") -> None:
        """Clicks the middle of the first element in view that matches and holds the text."""
        box = self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".filter(node => node.textContent.includes({json.dumps(text)}))"
            ".map(node => node.getBoundingClientRect().toJSON()).find(box => box.width > 0)"
        )
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def screenshot(self, path: Path) -> None:
        self.value("0")
        path.write_bytes(self.picture())
