"""Child processes. A few commands are known, and any other may write anything and take any time."""

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._alarms import Alarm
from ._network import Endpoint
from ._strangers import SOONEST, Stranger

KILL = 9
processes: Any = []  # asyncio's, until they have been reaped
_HARMLESS_SIGNALS = (0, 17, 18, 19, 20, 28)


def pipe() -> Any:
    near, far = Endpoint(None, None), Endpoint(None, None)
    near.peer, far.peer = far, near
    return near, far


class _Output(Stranger):
    """It ends only when its process does."""

    def expect(self, wants_end: bool = False) -> None:
        if not wants_end:
            super().expect()

    def _hang_up(self) -> None:
        self._next = None

    def end(self) -> None:
        if self._next is not None:
            self._next.cancel()
        super()._hang_up()


class UnknownChild:
    """`ends` are the parent's ends of its three pipes."""

    _exit: Any = None
    on_exit: Any = None

    def __init__(self, name: str) -> None:
        self.ends = [_Output(None, None, "what " + name + " wrote") for _ in range(3)]
        self._status = cancelsim.unknown("the status of " + name)
        self._exit = Alarm(self._end, soonest=2 * SOONEST)

    def _end(self) -> None:
        self._exit = None
        for output in self.ends[1:]:
            output.end()
        self.on_exit(self._status)

    def signal(self, number: int) -> None:
        """It may handle any other signal, and take its time."""
        if number == KILL and self._exit is not None:
            self._status = -KILL
            self._exit.cancel()
            self._exit = Alarm(self._end, 0)


class KnownChild:
    """cat, echo, false, sleep or true."""

    _exit: Any = None
    _is_ending = False
    on_exit: Any = None

    def __init__(self, words: Any, has_input: bool) -> None:
        pipes = [pipe() for _ in range(3)]
        self.ends = [near for near, _ in pipes]
        self._own = [far for _, far in pipes]
        self._status = 1 if words[0] == "false" else 0
        if words[0] == "echo":
            self._own[1].send((" ".join(words[1:]) + "\n").encode())
        if words[0] == "cat" and has_input:
            self._own[0].watcher = self._copy
        else:
            self._is_ending = words[0] != "sleep"
            self._exit = Alarm(self._end, float(words[1]) if words[0] == "sleep" else 0)

    def _copy(self) -> None:
        source = self._own[0]
        if source.has_data():
            self._own[1].send(source.receive(1 << 30))
        if source.at_end and not self._is_ending:
            self._is_ending = True
            self._exit = Alarm(self._end, 0)

    def _end(self) -> None:
        self._exit = self._own[0].watcher = None
        for end in self._own[1:]:
            end.shut_down()
        self.on_exit(self._status)

    def signal(self, number: int) -> None:
        if number in _HARMLESS_SIGNALS or self._is_ending:
            return
        self._is_ending, self._status = True, -number
        self._own[0].watcher = None
        if self._exit is not None:
            self._exit.cancel()
        self._exit = Alarm(self._end, 0)


def _is_known_command(words: Any) -> bool:
    for word in words:
        if cancelsim.is_unknown(word) or not isinstance(word, str):
            return False
        if not word.replace(".", "").isalnum():
            return False
    if len(words) == 2 and words[0] == "sleep":
        return words[1].replace(".", "", 1).isdigit()
    return list(words) in (["cat"], ["true"], ["false"]) or list(words[:1]) == ["echo"]


def start_child(name: str, words: Any, has_input: bool) -> Any:
    return KnownChild(words, has_input) if _is_known_command(words) else UnknownChild(name)
