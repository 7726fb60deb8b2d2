"""The harness of a script for CPython. The exporter copies only what a script mentions."""

import asyncio
import atexit
import gc
import heapq
import inspect
import os
import re
import signal
import sys
import time
import types
import weakref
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

_NEVER_NS = 2**63 - 1


def _nanoseconds(seconds: Any) -> int:
    if isinstance(seconds, _Reading):
        return seconds.time_ns
    return round(max(-_NEVER_NS, min(seconds * 1e9, _NEVER_NS)))


class _Reading(float):
    """A float that also keeps its nanosecond, which a large reading would lose."""

    time_ns: int

    def __new__(cls, time_ns: int) -> Any:
        self = super().__new__(cls, time_ns / 10**9)
        self.time_ns = time_ns
        return self

    def __add__(self, other: Any) -> Any:
        is_near = isinstance(other, (int, float)) and abs(other) < 4e9
        return _Reading(self.time_ns + _nanoseconds(other)) if is_near else float(self) + other

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, _Reading):
            return (self.time_ns - other.time_ns) / 10**9
        return self + -other if isinstance(other, (int, float)) else float(self) - other


def _monotonic() -> float:
    return _Reading(_run.uptime_ns + _run.now_ns) if _run.uptime_ns else _run.now_ns / 1e9


def _move_clock(instant_ns: int) -> None:
    _run.now_ns = instant_ns


def _press_ctrl_c() -> None:
    if _call_hook("interrupt"):
        return
    handler: Any = signal.getsignal(signal.SIGINT)
    handler(signal.SIGINT, None)


class _VirtualLoop(asyncio.BaseEventLoop):
    """Its clock jumps to the next timer, and timers that tie fire in the order they were made."""

    _ready: Any
    _stopping: bool

    def __init__(self) -> None:
        super().__init__()
        self.timers: Any = []
        self.timers_made = 0
        self.busy_rounds = 0

    def time(self) -> float:
        return _monotonic()

    def call_later(self, delay: Any, *args: Any, **options: Any) -> Any:  # type: ignore[override]
        return self.start_timer(_run.now_ns + _nanoseconds(delay), *args, **options)

    def call_at(self, when: Any, *args: Any, **options: Any) -> Any:  # type: ignore[override]
        deadline_ns = _nanoseconds(when)
        deadline_ns -= _run.uptime_ns if deadline_ns < _NEVER_NS else 0
        return self.start_timer(deadline_ns, *args, **options)

    def start_timer(self, deadline_ns: int, callback: Any, *args: Any, context: Any = None) -> Any:
        handle = asyncio.TimerHandle(
            (_run.uptime_ns + deadline_ns) / 1e9, callback, args, self, context
        )
        self.timers_made += 1
        if deadline_ns < _NEVER_NS:
            heapq.heappush(self.timers, (deadline_ns, self.timers_made, handle))
        return handle

    def create_task(self, coro: Any, **options: Any) -> Any:
        # An eager task may make others before this call returns, so its place is taken first.
        entry = [None, coro]
        if asyncio.iscoroutine(coro):
            _run.tasks.append(entry)
        number = len(_run.tasks)
        entry[0] = super().create_task(coro, **options)
        _run.numbers[entry[0]] = number
        return entry[0]

    def run_forever(self) -> None:
        self.is_starting = True
        super().run_forever()

    def _write_to_self(self) -> None:
        pass

    def _run_once(self) -> None:
        if vars(self).pop("is_starting", False):
            _call_hook("run")
        while self.timers and self.timers[0][2].cancelled():
            heapq.heappop(self.timers)
        if not self._ready and not self._stopping:
            self.idle(self.timers[0][0] if self.timers else None)
        elif _run.uptime_ns:
            self.pass_time_if_polling()
        for _ in range(self.collect_timers()):
            handle = self._ready.popleft()
            if not handle.cancelled():
                _run.callbacks += 1
                self.run_callback(handle)
                if self.get_exception_handler():
                    _let_go(getattr(handle._callback, "__self__", None))
        handle = None

    def pass_time_if_polling(self) -> None:
        """Else a task that polls with a sleep of zero would hold the clock still for ever."""
        self.busy_rounds += 1
        if self.busy_rounds % 100 == 0 and self.busy_rounds > 1000 * len(asyncio.all_tasks(self)):
            _pass_time(_run.now_ns + 1000000, _move_clock, _press_ctrl_c)

    def idle(self, deadline_ns: Any) -> None:
        self.busy_rounds = 0
        if deadline_ns is None or deadline_ns > _run.now_ns:
            _pass_time(deadline_ns, _move_clock, _press_ctrl_c)

    def collect_timers(self) -> int:
        while self.timers and self.timers[0][0] <= _run.now_ns:
            self._ready.append(heapq.heappop(self.timers)[2])
        return len(self._ready)

    def run_callback(self, handle: Any) -> None:
        handle._run()
        del handle  # an error's traceback holds this frame, and must not hold its task


class _ReplayLoop(_VirtualLoop):
    """Also lets in events from outside, and breaks ties as it is told to."""

    def idle(self, deadline_ns: Any) -> None:
        super().idle(_next_event_ns(deadline_ns))

    def collect_timers(self) -> int:
        _let_outside_in()
        due = sorted(t for t in self.timers if t[0] <= _run.now_ns and not t[2].cancelled())
        if due and _run.timers.get(_run.callbacks):
            for index in _run.timers[_run.callbacks].pop(0):
                self.timers.remove(due[index])
                self._ready.append(due[index][2])
            heapq.heapify(self.timers)
        else:
            super().collect_timers()
        count = len(self._ready)
        if count:
            _let_outside_in(after_timers=True)
        return count

    def run_callback(self, handle: Any) -> None:
        handle._run()
        del handle  # an error's traceback holds this frame, and must not hold its task
        _let_outside_in()


def _let_go(task: Any) -> None:
    """A handler hears of an error that nobody retrieved only once nothing holds the task."""
    if isinstance(task, asyncio.Task) and task in _run.numbers and task._log_traceback:
        name = task.get_name()
        finished = types.SimpleNamespace(get_name=lambda: name, done=lambda: True)
        vars(finished).update(get_loop=lambda: None, __del__=lambda: None)
        _run.tasks[_run.numbers.pop(task) - 1][0] = finished


def _name_of(task: Any, coroutine: Any) -> str:
    if not re.fullmatch(r"Task-\d+|None", task.get_name()):
        return task.get_name()
    name = getattr(coroutine, "__name__", type(coroutine).__name__)
    return _run.renamed.get(name, name)


def _cancel_task(name: str) -> None:
    _cancel(name, _name_of)


def _tasks_left(loop: Any) -> Any:
    tasks = [task for task, _ in _run.tasks if task and task.get_loop() is loop]
    return _walk([task for task in tasks if not task.done()])


def _listed(task: Any) -> Any:
    """For one that was made by its class, and not by the loop."""
    if all(entry[1] is not task.get_coro() for entry in _run.tasks):
        _run.tasks.append([task, task.get_coro()])
        _run.numbers[task] = len(_run.tasks)
    return task


def _task_number(task: Any) -> int:
    if task in _run.numbers or _listed(task) in _run.numbers:
        return _run.numbers[task]
    return max(n for n, entry in enumerate(_run.tasks, 1) if entry[1] is task.get_coro())


class TaskSet(set[Any]):
    """A set that gives tasks in the order of creation, where a real one goes by their addresses."""

    def __init__(self, members: Any = ()) -> None:
        self.places: Any = {}
        self.added = 0
        self.update(members)

    def add(self, member: Any) -> None:
        if member not in self and inspect.isawaitable(member):
            self.added += 1
            is_task = isinstance(member, asyncio.Task)
            self.places[member] = (0, _task_number(member)) if is_task else (1, self.added)
        super().add(member)

    def update(self, *others: Any) -> None:
        for other in others:
            for member in other.in_order() if isinstance(other, TaskSet) else other:
                self.add(member)

    def in_order(self) -> Any:
        return sorted(super().__iter__(), key=lambda member: self.places.get(member, (2, 0)))

    def __iter__(self) -> Any:
        if not self.places:
            return super().__iter__()
        walker = sys._getframe(1).f_globals.get("__name__")
        if walker == "asyncio.tasks":
            return iter(self.in_order())
        if walker == "asyncio.taskgroups":
            return iter(_walk([task for task in self.in_order() if not task.done()]))
        return iter(_walk(self.in_order()))

    def pop(self) -> Any:
        for member in self if self.places else ():
            self.remove(member)
            return member
        return super().pop()

    def copy(self) -> Any:
        return TaskSet(self)

    def union(self, *others: Any) -> Any:
        result = self.copy()
        result.update(*others)
        return result

    def difference(self, *others: Any) -> Any:
        result = self.copy()
        result.difference_update(*others)
        return result

    def intersection(self, *others: Any) -> Any:
        result = self.copy()
        result.intersection_update(*others)
        return result

    def __or__(self, other: Any) -> Any:
        return self.union(other)

    __sub__, __and__ = difference, intersection

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def __repr__(self) -> str:
        return repr(set(super().__iter__()))


def _futures_of(members: TaskSet, caller: str) -> TaskSet:
    futures = TaskSet(filter(asyncio.isfuture, members.in_order()))
    for member in _walk([m for m in members.in_order() if not asyncio.isfuture(m)]):
        futures.add(asyncio.ensure_future(member))
    if caller != "wait":
        for place, done in enumerate(_walk([f for f in futures.in_order() if f.done()])):
            futures.places[done] = (-1, place)
    return futures


def _order_sets() -> None:
    tasks = vars(asyncio.tasks)
    tasks.update(set=TaskSet, _futures_of=_futures_of)
    if hasattr(asyncio, "TaskGroup"):
        vars(asyncio.taskgroups)["set"] = TaskSet
    for name in {"wait", "as_completed", "_AsCompletedIterator"} & tasks.keys():
        # A set comprehension does not look up the name `set`, so it has to be written another way.
        source = inspect.getsource(tasks[name])
        exec(re.sub(r"{ensure_future.* in (.*)}", rf"_futures_of(\1, {name!r})", source), tasks)
        vars(asyncio)[name] = tasks[name]
    all_tasks = asyncio.all_tasks
    vars(asyncio)["all_tasks"] = lambda *loop: TaskSet(all_tasks(*loop))


class _GeneratorSet(weakref.WeakKeyDictionary[Any, None]):
    """In order of first use, and without finished ones, whose presence hangs on the collector."""

    def unfinished(self) -> Any:
        return [generator for generator in self.keys() if generator.ag_frame]

    def __iter__(self) -> Any:
        return iter(_walk(self.unfinished()))

    def __len__(self) -> int:
        return len(self.unfinished())

    def add(self, generator: Any) -> None:
        self[generator] = None

    def discard(self, generator: Any) -> None:
        self.pop(generator, None)


def _order_generators() -> None:
    vars(asyncio.base_events)["weakref"] = types.SimpleNamespace(WeakSet=_GeneratorSet)


def _round_deadlines() -> None:
    """A timeout compares floats to see if it is due, and 0.035 + 0.01 is more than 0.045."""
    reschedule = asyncio.Timeout.reschedule

    def rounded(timeout: Any, when: Any) -> None:
        is_now = isinstance(when, float) and _nanoseconds(when) == _run.uptime_ns + _run.now_ns
        reschedule(timeout, _monotonic() if is_now else when)
        timeout._when = when

    asyncio.Timeout.reschedule = rounded  # type: ignore[method-assign, assignment]


def _busy(seconds: Any) -> None:
    if _call_hook("sleep", seconds, False):
        return
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    end_ns = _run.now_ns + _nanoseconds(seconds)
    while _run.now_ns < end_ns:
        _pass_time(end_ns, _move_clock, _press_ctrl_c)


def _use_virtual_time() -> None:
    vars(time).update(sleep=_busy, monotonic=_monotonic, time=lambda: _Reading(time.time_ns()))
    vars(time).update(monotonic_ns=lambda: _run.uptime_ns + _run.now_ns, time_ns=_time_ns)


def sleep_ms(t: Any) -> Any:
    return asyncio.sleep(t / 1000)


def wait_for_ms(aw: Any, timeout: Any) -> Any:
    return asyncio.wait_for(aw, None if timeout is None else timeout / 1000)


def _stop(outcome: str) -> None:
    sys.stdout.flush()
    print(f"{outcome} at {_run.now_ns / 1e9} s", file=sys.stderr, flush=True)
    os._exit(0 if outcome == "running" else 1)


def _leave_tasks_unfinished() -> None:
    """Python would close each as it exits, and so run `finally` blocks that asyncio never did."""
    for task, _ in _run.tasks:
        if task and task.done():
            task.__del__()  # reports an exception that nobody retrieved
    _run.tasks.append(_run.tasks)
    gc.freeze()


def begin(loop: Any, until: Any = None, interrupt_at: Any = None) -> None:
    _run.until_ns = None if until is None else _nanoseconds(until)
    _run.interrupt_ns = None if interrupt_at is None else _nanoseconds(interrupt_at)
    if not _run.stop:
        _run.stop = _stop
        atexit.register(_leave_tasks_unfinished)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    vars(asyncio)["new_event_loop"] = vars(asyncio.events)["new_event_loop"] = loop
    if sys.version_info < (3, 14):
        vars(asyncio.get_event_loop_policy())["new_event_loop"] = loop
    vars(asyncio.tasks)["all_tasks"] = _tasks_left
