"""What a counterexample does, in terms that outlast a change to the source."""

import difflib
import pathlib
from typing import Any

from objects import call_entry
from sources import COMPILED

TOPICS = ("truths", "identities", "items", "keys")


class Plan:
    def __init__(self, file: str, **settings: Any) -> None:
        self.file = find_file(file)
        top = next(folder for folder in self.file.parents if not (folder / "__init__.py").exists())
        self.roots = [top, top / "lib", find_file("."), find_file(".") / "src"]
        self.is_for_board = settings.get("is_for_board", False)
        self.entry = settings.get("entry")
        # It is given the module, and gives what is to be run. With none, the file is a script.
        self.start: Any = settings.get("start", self.entry and call_entry)
        parts = self.file.with_suffix("").relative_to(top).parts
        self.module = ".".join(parts).removesuffix(".__init__") if self.start else "__main__"
        self.function = settings.get("function")  # that has the bug
        self.awaiting = settings.get("awaiting", "")  # a word in the await where a cancel shows it
        self.watching = settings.get("watching")  # a variable or an attribute
        self.needs = settings.get("needs")  # a library that must be installed
        self.stubbed = settings.get("stubbed", [])  # functions of the project
        self.cancels = settings.get("cancels", [])  # the tasks to cancel, by name
        self.slow = settings.get("slow", 0)  # seconds that outlast a timeout, if one is to fire
        self.doubles_items = settings.get("doubles_items", False)  # of containers that are made up
        # These go by the line that asks a stub. Each has a list, for its questions in turn.
        self.answers = {topic: settings.get(topic, {}) for topic in TOPICS}
        # These go by a stub's last name.
        self.durations = settings.get("durations", {})
        self.errors = settings.get("errors", {})
        self.callbacks = settings.get("callbacks", {})
        self.installed = settings.get("installed", {})
        self.lines_like: dict[Any, Any] = {}

    def answers_at(self, topic: str, line: str) -> list[Any]:
        """A line that the fix has changed has those of the one that it was."""
        table = self.answers[topic]
        if line not in table and (topic, line) not in self.lines_like:
            likes = difflib.get_close_matches(line, table, len(table) or 1, 0.7)
            gone = [old for old in likes if not any(old in f.lines for f in COMPILED.values())]
            self.lines_like[topic, line] = gone[0] if gone else None
        return table.get(line) or table.get(self.lines_like[topic, line], [])


def find_file(path: str) -> pathlib.Path:
    """From the working folder, or from any folder above this file."""
    folders = [pathlib.Path.cwd(), *pathlib.Path(__file__).resolve().parents]
    for folder in folders:
        if (folder / path).exists():
            return (folder / path).resolve()
    raise FileNotFoundError(path)
