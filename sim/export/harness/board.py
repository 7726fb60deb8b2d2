"""The harness of a script for MicroPython. The exporter copies only what a script mentions."""

import asyncio
import select
import sys
import time
from typing import Any

from common import (
    _call_hook,
    _cancel,
    _let_outside_in,
    _next_event_ns,
    _pass_time,
    _run,
    _time_ns,
    _walk,
)

_core: Any = sys.modules["asyncio.core"]


class _clock:
    """Runs in real time, but stands still while tasks compute, so that ties stay ties.

    A sleeping task is queued `ahead_ms` late, where the system's clock cannot reach it, and is
    made ready when this clock does.
    """

    ahead_ms = 1 << 28
    origin = 0
    ticks: Any = time
    poller = select.poll()

    @staticmethod
    def key(time_ms: int) -> int:
        return _clock.ticks.ticks_add(_clock.origin, _clock.ahead_ms + time_ms)

    @staticmethod
    def time_of(task: Any) -> int:
        return _clock.ticks.ticks_diff(task.ph_key, _clock.key(0))

    @staticmethod
    def deadline(now: int, delay_ms: int) -> int:
        return _clock.ticks.ticks_add(
            _clock.key(_run.now_ns // 1000000) if delay_ms else now, delay_ms
        )

    @staticmethod
    def move(instant_ns: int) -> None:
        time_ms = instant_ns // 1000000
        while (left := time_ms - _clock.ticks.ticks_diff(_core.ticks(), _clock.origin)) > 0:
            _clock.poller.poll(min(left, 1 << 28))
        _run.now_ns = instant_ns
        queue, due = _core._task_queue, []
        while _clock.ahead_ms and queue.peek() and _clock.time_of(queue.peek()) <= time_ms:
            due.append(queue.pop())
        for task in due:
            pending = task.data
            queue.push(task)
            task.data = pending


def ticks_ms() -> int:
    return _ticks_us() // 1000


def _ticks_us() -> int:
    return (_run.uptime_ns + _run.now_ns) // 1000


def _time() -> float:
    return _time_ns() / 10**9


def monotonic() -> float:
    return ticks_ms() / 1000


def _press_ctrl_c() -> None:
    raise KeyboardInterrupt


def busy_ms(ms: int) -> None:
    if not _call_hook("sleep", ms, True) and _clock.ticks.ticks_diff(ms, 0) > 0:
        _pass_time(_run.now_ns + ms * 1000000, _clock.move, _press_ctrl_c)


def busy(seconds: Any) -> None:
    busy_ms(int(1000.0 * seconds))


class _Flags:
    """select.poll without its pause. A dict by id is the same table, and has the same order.

    Once it has held five flags that order goes by their addresses, and the run's is used instead.
    """

    def __init__(self) -> None:
        self.table: Any = {}
        self.slots: Any = []

    def register(self, flag: Any, events: int) -> None:
        self.table[id(flag)] = flag
        if flag not in self.slots:
            if None not in self.slots:
                self.slots.append(None)
            self.slots[self.slots.index(None)] = flag

    modify = register

    def unregister(self, flag: Any) -> None:
        del self.table[id(flag)]
        self.slots[self.slots.index(flag)] = None

    def ipoll(self, delay_ms: int) -> Any:
        if len(self.slots) > 4:
            ready = _walk([flag for flag in self.slots if flag and flag.state])
        else:
            ready = [flag for flag in self.table.values() if flag.state]
        return [(flag, select.POLLIN) for flag in ready]


class _Poller(_core.IOQueue):
    """asyncio polls with no delay before each callback, and with one while it idles."""

    def __init__(self) -> None:
        super().__init__()
        self.poller = _Flags()

    def wait_io_event(self, delay_ms: int) -> None:
        deadline_ns = self.poll()
        while deadline_ns is None or deadline_ns > _run.now_ns:
            _pass_time(_next_event_ns(deadline_ns), _clock.move, _press_ctrl_c)
            deadline_ns = self.poll()
        if delay_ms > 0:
            _clock.move(_run.now_ns)
        else:
            _run.callbacks += 1

    def poll(self) -> Any:
        _let_outside_in()
        super().wait_io_event(0)
        first = _core._task_queue.peek()
        if first:
            return _clock.time_of(first) * 1000000
        # To wait for an interrupt handler to set a flag is no deadlock.
        return _run.until_ns + 1 if self.map and _run.until_ns is not None else None


def _name_of(task: Any, name: Any) -> str:
    if name is None:
        name = repr(task.coro).split("'")[1]
        return _run.renamed.get(name, name)
    return name


def _cancel_task(name: str) -> None:
    last, _core.cur_task = _core.cur_task, None
    _cancel(name, _name_of)
    _core.cur_task = last


def named(task: Any, name: Any) -> Any:
    """MicroPython's tasks have no names of their own."""
    if _run.tasks and name is not None:
        _run.tasks[-1][1] = str(name)
    return task


def _list_tasks() -> None:
    create_unlisted = _core.create_task

    def create_task(coro: Any) -> Any:
        _run.tasks.append([create_unlisted(coro), None])
        _run.numbers[id(_run.tasks[-1][0])] = len(_run.tasks)
        return _run.tasks[-1][0]

    _core.create_task = asyncio.create_task = create_task  # type: ignore[assignment]


def _stop(outcome: str) -> None:
    globals()["print"] = lambda *values, **options: None
    if outcome != "running":
        raise RuntimeError(outcome)
    raise SystemExit


def _report_on_standard_error() -> None:
    """MicroPython itself would print an uncaught exception among the log lines."""
    run = asyncio.run

    def reporting_run(main: Any) -> Any:
        try:
            return run(main)
        except SystemExit:
            raise
        except BaseException as error:
            sys.print_exception(error, sys.stderr)  # type: ignore[attr-defined]
            sys.exit(1)

    asyncio.run = reporting_run  # type: ignore[assignment]


def begin(until: Any = None, interrupt_at: Any = None) -> None:
    _run.until_ns = None if until is None else round(until * 1e9)
    _run.interrupt_ns = None if interrupt_at is None else int(interrupt_at * 1000) * 1000000
    _run.stop = _run.stop or _stop
    _clock.origin = _core.ticks()
    if _clock.ahead_ms:
        _core.ticks_add = _clock.deadline
    _core.IOQueue = _Poller
    _core.new_event_loop()
