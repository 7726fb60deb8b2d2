"""What an exported script needs on any runtime. The exporter copies only what a script mentions."""

import asyncio
import sys
from typing import Any


class _run:
    now_ns = 0
    until_ns: Any = None
    interrupt_ns: Any = None
    callbacks = 0
    tasks: Any = []  # each with its name; held so that none is garbage-collected
    numbers: Any = {}
    durations: Any = []
    choices: Any = []
    outside: Any = []  # (after callbacks, at nanoseconds, after timers, action)
    timers: Any = {}
    sets: Any = {}
    walks = 0
    renamed: Any = {}
    stop: Any = None
    uptime_ns = 0  # where the clock starts
    uses: Any = None  # what the unknowns do, in tables as in export/stub_uses.h
    classes: Any = {}  # those that are unknown, by name
    described = ""  # the text of the unknown that was last made into text
    listeners = 0
    hooks: Any = {}  # as in vm/core/world.h
    park: Any = None


def _call_hook(name: str, *args: Any) -> bool:
    """False if the models have set none. The hook of time.sleep may ask to park its thread."""
    function = _run.hooks.get(name)
    if function and function(*args) is True:
        _run.park()
    return bool(function)


def _shown(value: Any, within: Any = ()) -> str:
    if value is None or isinstance(value, (str, bool, int, float)):
        return str(value)
    if isinstance(value, BaseException):
        return type(value).__name__
    if not isinstance(value, (list, tuple, set, frozenset)):
        return getattr(type(value), "_describe", lambda _: f"<{type(value).__name__}>")(value)
    if id(value) in within:
        return "[...]"
    items = getattr(value, "in_order", lambda: value)()
    return "[" + ", ".join([_shown(item, within + (id(value),)) for item in items]) + "]"


def log(*values: Any) -> None:
    print(" ".join([_shown(value) for value in values]))


def between(low: Any, high: Any) -> Any:
    return _run.durations.pop(0) if _run.durations else low


def _last_name(label: str) -> str:
    name = ""
    for letter in reversed(list(label)):
        if letter.isalpha() or letter.isdigit() or letter == "_" or letter > "~":
            name = letter + name
        elif name:
            break
    return name


def _next_use(table: str, label: str, ordinary: Any) -> Any:
    values = (_run.uses or {}).get(table, {}).get(_last_name(label))
    return values.pop(0) if values else ordinary


def choose(count: int) -> int:
    return _run.choices.pop(0) if _run.choices else _next_use("choices", "choose", 0)


def _error_named(name: str, candidates: Any = ()) -> Any:
    for value in list(candidates) + list(_run.uses["names"].values()):
        kind = value if isinstance(value, type) else type(value)
        if issubclass(kind, BaseException) and kind.__name__ == name:
            return value
    return getattr(__import__("builtins"), name, None) or getattr(asyncio, name, _class_named(name))


def _class_named(name: str) -> Any:
    members = {"__init__": lambda *arguments, **options: None}
    return _run.classes.setdefault(name, type(name, (Exception,), members))


async def io(label: str, low: Any, high: Any, returns: Any = None, raises: Any = ()) -> Any:
    """Stands for work of which only the duration and the ending are known."""
    error = _next_use("errors", str(label), None)
    if low is not None:
        await asyncio.sleep(between(low, high))
    if error:
        raise _error_named(error, raises)
    ending = choose(len(raises) + 1) if raises and _run.uses is None else 0
    if ending:
        raise raises[ending - 1]
    return returns


def _time_ns() -> int:
    return 1800000000 * 10**9 + _run.now_ns


def opened(resource: Any) -> None:
    pass


def closed(resource: Any) -> None:
    pass


def mark(label: Any) -> None:
    pass


def _walk(members: Any) -> Any:
    if len(members) < 2:
        return members
    _run.walks += 1
    return [members[index] for index in _run.sets.get(_run.walks - 1, range(len(members)))]


def _cancel(wanted: str, name_of: Any) -> None:
    counts: Any = {}
    for task, coroutine in _run.tasks:
        name = name_of(task, coroutine)
        counts[name] = counts.get(name, 0) + 1
        if counts[name] > 1:
            name += "#" + str(counts[name])
        if name == wanted and not task.done():
            _call_external(task.cancel)
            return
    sys.stderr.write("there is no task " + repr(wanted) + " to cancel\n")


def _call_external(handler: Any) -> None:
    try:
        handler()
    except Exception as error:
        sys.stderr.write(repr(error) + "\n")


def _next_event_ns(deadline_ns: Any) -> Any:
    times = [event[1] for event in _run.outside if event[0] <= _run.callbacks and not event[2]]
    return min(times + ([] if deadline_ns is None else [deadline_ns]), default=None)


def _let_outside_in(after_timers: bool = False) -> None:
    for event in list(_run.outside):
        if event[0] <= _run.callbacks and event[1] <= _run.now_ns and event[2] == after_timers:
            _run.outside.remove(event)
            event[3]()


def _pass_time(instant_ns: Any, move_clock: Any, press_ctrl_c: Any) -> None:
    """Waits for that instant, or for ever if it is None. Ctrl-C or `until` may come first."""
    interrupted = _run.interrupt_ns is not None and (
        instant_ns is None or _run.interrupt_ns <= instant_ns
    )
    if interrupted:
        instant_ns = _run.interrupt_ns
    if instant_ns is None and _run.listeners:
        move_clock(_run.until_ns or _run.now_ns)
    if instant_ns is None:
        _run.stop("running" if _run.listeners else "deadlock")
    if _run.until_ns is not None and instant_ns > _run.until_ns:
        move_clock(_run.until_ns)
        _run.stop("running")
    move_clock(instant_ns)
    if interrupted:
        _run.interrupt_ns = None
        press_ctrl_c()


class _Attributes:
    """For attributes whose names are no identifiers."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner

    def __getitem__(self, name: str) -> Any:
        return getattr(self.owner, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self.owner, name, value)

    def __delitem__(self, name: str) -> None:
        delattr(self.owner, name)
