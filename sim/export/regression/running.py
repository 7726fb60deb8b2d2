"""Runs a project's code on a virtual clock, cancels it at each turn, and records what it does."""

import asyncio
import collections
import contextlib
import enum
import gc
import importlib
import inspect
import itertools
import re
import sys
import types
import unittest.mock
import warnings
from typing import Any

from loading import Project, tracing
from planning import Plan
from sources import first_line_at, is_in_clean_up
from stubs import Call, Stub, instruction_at, last_name
from world import STUB_DELAY, World

STUB_TIMEOUT = 3600.0  # one that is not
MOST_TURNS = 500  # a run with more of either is taken to be endless
MOST_CALLS = 20000
MOST_CANCELLED_TURNS = 200
MOST_TURNS_BETWEEN = 6  # two interrupts
ENDS_OF_LOOPS = (StopIteration, StopAsyncIteration)
INTERRUPT = "<interrupt>"  # in place of the name of a task to cancel
OUTSIDE_METHODS = (
    "add_ remove_ sock_ subprocess_ connect_ getaddrinfo getnameinfo sendfile start_tls "
    "create_connection create_server create_datagram create_unix"
).split()


class Stopped(SystemExit):
    """The run can go no further, or would never end."""


class Task(asyncio.Task[Any]):
    def cancel(self, *message: Any, **options: Any) -> bool:
        if not self.done():
            Stub.run.note_cancel(self)
        return super().cancel(*message, **options)

    def result(self) -> Any:
        if sys._getframe(1).f_code is not asyncio.Handle._run.__code__:  # which only wakes a task
            Stub.run.results_taken.add(self)
        return super().result()

    def __await__(self) -> Any:
        result = yield from super().__await__()
        Stub.run.results_taken.add(self)
        return result


class VirtualLoop(asyncio.BaseEventLoop):
    """Its clock jumps to the next timer, and it has stubs for sockets, processes and threads."""

    def __init__(self, run: Any) -> None:
        super().__init__()
        self.run = run
        self._selector = types.SimpleNamespace(select=run.take_turn)
        self.set_exception_handler(lambda loop, context: run.note_complaint(context))
        for name in dir(asyncio.AbstractEventLoop):
            if name.startswith(tuple(OUTSIDE_METHODS)):
                setattr(self, name, Stub(f"loop.{name}"))

    def time(self) -> float:
        return self.run.now

    def call_at(self, when: Any, *callback: Any, **options: Any) -> Any:  # type: ignore[override]
        if isinstance(when, Stub):
            is_pause = sys._getframe(2).f_code is asyncio.sleep.__code__
            when = self.time() + (STUB_DELAY if is_pause or self.run.plan.slow else STUB_TIMEOUT)
        return super().call_at(when, *callback, **options)

    def create_task(self, coro: Any, **options: Any) -> Any:
        task = Task(coro._stub_work() if isinstance(coro, Stub) else coro, loop=self, **options)
        self.run.note_task(task)
        return task

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        return asyncio.ensure_future(Stub("run_in_executor")())

    def _process_events(self, events: Any) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


class Itself:
    """Equal to another only if they stand for one object."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Itself) and self.value is other.value

    def __repr__(self) -> str:
        return "something else"


def summary(value: Any) -> Any:
    """What is compared of a value from one time to another."""
    if isinstance(value, Stub):
        return Itself(value)
    if value is None or isinstance(value, (bool, int, float, str, bytes)):
        return value
    if isinstance(value, (list, dict, set, bytearray, collections.deque)):
        return f"{len(value)} items"
    if isinstance(value, asyncio.Event):
        return "set" if value.is_set() else "clear"
    if isinstance(value, asyncio.Queue):
        return f"{value.qsize()} items"
    return value if isinstance(value, enum.Enum) else Itself(value)


def name_of(task: Any) -> str:
    is_named = not task.get_name().startswith("Task-")
    return task.get_name() if is_named else getattr(task.get_coro(), "__name__", "task")


class Delivery:
    """A CancelledError that has come to the function that has the bug."""

    def __init__(self, run: Any, frame: Any) -> None:
        self.call = run.frames[frame]
        self.was_asked_for = self.call.task in run.cancelled
        self.words = ["", *re.findall(r"\w+", first_line_at(frame))]
        self.is_in_clean_up = is_in_clean_up(frame)
        self.done_before = [call for call in run.calls if call.is_done]
        self.calls_before = len(run.calls)
        self.values = run.watched_values()


class Run:
    """One run, with cancels at these turns of the loop, and perhaps one stub that is slow."""

    def __init__(self, plan: Plan, cancel_turns: Any = (), slow_wait: Any = None) -> None:
        self.plan, self.cancel_turns, self.slow_wait = plan, cancel_turns, slow_wait
        self.now, self.turn, self.turn_count = 1000.0, 0, 0
        self.world = World(self)
        self.is_over = False
        self.story = "with the durations of the plan, and no cancel from outside"
        self.calls: list[Call] = []
        self.frames: dict[Any, Call] = {}
        self.tasks: dict[Any, Any] = {}  # each with the call that made it
        self.cancelled: dict[Any, Any] = {}  # tasks, each with the task that cancelled it
        self.reached_by_cancel: set[Any] = set()
        self.cancelled_by_asyncio: list[Any] = []  # by way of a task that waited for them
        self.results_taken: set[Any] = set()
        self.handed_a_future: set[Any] = set()  # tasks that await what the project gave them
        self.waiting_when_raised: dict[Call, list[Any]] = {}  # of the tasks that the call made
        self.permits: Any = collections.Counter()  # how many are out, of each lock or semaphore
        self.complaints: list[str] = []  # to the loop's exception handler, or as warnings
        self.failed_callbacks: list[str] = []
        self.holders: dict[int, Any] = {}
        self.first_values: dict[int, Any] = {}  # of what the plan watches, by its holder
        self.last_values: dict[int, Any] = {}
        self.awaitable: list[Any] = []  # events, futures and queues that were made up
        self.deliveries: list[Delivery] = []
        self.unfinished: list[Any] = []
        self.play()

    def __str__(self) -> str:
        return self.story

    def play(self) -> None:
        Stub.run = self
        self.project = Project(self.plan.roots)
        self.loop = VirtualLoop(self)
        with contextlib.ExitStack() as stack:
            stack.callback(self.project.forget)
            caught = stack.enter_context(warnings.catch_warnings(record=True))
            warnings.simplefilter("always")
            self.warnings = caught
            self.patch_asyncio(stack)
            module = self.project.add(self.plan.module, self.plan.file)
            if self.plan.start:
                self.project.execute(module)
            stack.enter_context(tracing(self.trace, self.note_built_in))
            with contextlib.suppress(asyncio.CancelledError, SystemExit):
                self.run_program(module)
            self.conclude()
            self.clear_away()

    def run_program(self, module: Any) -> None:
        if self.plan.start:
            self.loop.call_soon(lambda: asyncio.ensure_future(self.plan.start(module)))
            self.loop.run_forever()  # until all has come to rest
            return
        try:
            self.project.execute(module, is_strict=True)
        except Exception as error:
            self.note_complaint({"exception": error})

    def patch_asyncio(self, stack: Any) -> None:
        def new_loop() -> Any:
            self.loop = VirtualLoop(self) if self.loop.is_closed() else self.loop
            return self.loop

        def patch(owner: Any, **members: Any) -> None:
            stack.enter_context(unittest.mock.patch.multiple(owner, **members))

        patch(asyncio.events, new_event_loop=new_loop, set_event_loop=lambda loop: None)
        patch(asyncio.events, get_event_loop=new_loop)
        patch(asyncio, new_event_loop=new_loop, set_event_loop=lambda loop: None)
        patch(asyncio, get_event_loop=new_loop)
        for cls in asyncio.Lock, asyncio.Semaphore:
            patch(cls, **self.counting(cls.acquire, cls.release))

    def counting(self, real_acquire: Any, real_release: Any) -> Any:
        async def acquire(lock: Any) -> Any:
            await real_acquire(lock)
            self.permits[lock] += not self.is_over
            return True

        def release(lock: Any) -> None:
            self.permits[lock] -= not self.is_over
            real_release(lock)

        return {"acquire": acquire, "release": release}

    def conclude(self) -> None:
        """Nothing that happens after this is recorded."""
        if self.is_over:
            return
        self.unfinished = [task for task in self.tasks if not task.done()]
        self.last_values = self.watched_values()
        for task in self.tasks:
            if task.done() and task._log_traceback:
                self.note_complaint({"exception": task.exception()})
        self.complaints += [str(warning.message) for warning in self.warnings or ()]
        self.is_over = True

    def clear_away(self) -> None:
        for task in self.tasks:
            task._log_destroy_pending = False
            with contextlib.suppress(BaseException):
                task.get_coro().close()
        self.loop.close()
        self.frames.clear()
        gc.collect(1)

    def take_turn(self, idle_time: Any) -> Any:
        """A cancel may come before the loop waits, or with the timer that ends the wait."""
        if any([self.cancel(name) for name in self.cancels_of_next_turn()]):
            return []
        if idle_time is None or self.turn > MOST_TURNS:
            self.conclude()
            self.turn = 0  # the end of asyncio.run takes turns too
            raise Stopped
        self.now += idle_time
        for name in self.cancels_of_next_turn() if idle_time else ():
            self.loop.call_soon(self.cancel, name)
        return []

    def cancels_of_next_turn(self) -> list[str]:
        self.turn += 1
        self.turn_count = max(self.turn_count, self.turn)
        names = self.plan.cancels or [INTERRUPT] * len(self.cancel_turns)
        due = zip(names, () if self.is_over else self.cancel_turns, strict=False)
        return [name for name, turn in due if turn == self.turn]

    def cancel(self, name: str) -> bool:
        """A task that is not in the project's code has nothing to get wrong, so it is left."""
        if name == INTERRUPT:
            return self.world.interrupt()
        stem, _, number = name.partition("#")
        tasks = [task for task in self.tasks if name_of(task) == stem]
        tasks = tasks or (list(self.tasks)[:1] if stem == "main" else [])
        task = dict(enumerate(tasks, 1)).get(int(number or 1))
        frames = [f for f, call in self.frames.items() if call.task is task and not call.is_done]
        place = next((f for f in reversed(frames) if not self.frames[f].has_raised), None)
        if not task or not (place or task in self.handed_a_future) or not task.cancel():
            return False
        where = f", at {place.f_code.co_filename}:{place.f_lineno}" if place else ""
        self.story = f"with {name} cancelled on turn {self.turn} of the loop{where}"
        return True

    def running_task(self) -> Any:
        return asyncio.current_task(self.loop) if self.loop.is_running() else None

    def note(self, name: str, is_done: bool = False) -> Call:
        call = Call(last_name(name), is_done)
        call.task = self.running_task()
        if not self.is_over:
            self.calls.append(call)
        if len(self.calls) > MOST_CALLS:
            self.conclude()
            raise Stopped
        return call

    def note_built_in(self, frame: Any, event: str, function: Any) -> None:
        if event == "c_call" and self.project.owns(frame.f_code):
            self.note(function.__name__, is_done=True)

    def note_task(self, task: Any) -> None:
        frame: Any = sys._getframe()
        while frame and frame not in self.frames:
            frame = frame.f_back
        if not self.is_over and not self.is_shutting_down():
            self.tasks[task] = self.frames.get(frame)

    def is_shutting_down(self) -> bool:
        return not self.loop.is_running() and any(task.done() for task in self.tasks)

    def note_cancel(self, task: Any) -> None:
        """asyncio also hands a cancel down to the task that is awaited, which nobody asked for."""
        if self.is_over or self.is_shutting_down():
            return
        self.reached_by_cancel.add(task)
        sender = sys._getframe(2)
        if sender.f_code is Task.cancel.__code__ or sender.f_globals is vars(asyncio.tasks):
            self.cancelled_by_asyncio.append(task)
        if sender.f_code is not Task.cancel.__code__:
            self.cancelled[task] = self.running_task()

    def note_complaint(self, context: Any) -> None:
        if not self.is_over:
            self.complaints.append(repr(context.get("exception") or context["message"]))
            self.failed_callbacks += self.complaints[-1:] if "handle" in context else []

    def watch(self, members: Any) -> None:
        self.holders[id(members)] = members.__getitem__

    def watch_instance(self, instance: Any, afresh: bool = False) -> None:
        """Its attribute may be in a slot. A property is left alone, since that would run code."""

        def read(name: str) -> Any:
            member = inspect.getattr_static(instance, name)
            is_slot = isinstance(member, types.MemberDescriptorType)
            return member.__get__(instance) if is_slot else member

        self.holders[id(instance)] = read
        if afresh:
            self.first_values.pop(id(instance), None)
            self.note_first_values()

    def note_first_values(self) -> None:
        unset = dict.fromkeys(self.holders, ...)
        self.first_values = unset | self.watched_values() | self.first_values

    def watched_values(self) -> dict[int, Any]:
        values = {}
        for key, read in self.holders.items() if self.plan.watching else ():
            with contextlib.suppress(KeyError, AttributeError):
                values[key] = summary(read(self.plan.watching))
        return values

    def trace(self, frame: Any, event: str, argument: Any) -> Any:
        is_called_by_project = frame.f_back and self.project.owns(frame.f_back.f_code)
        if self.is_over or not self.project.owns(frame.f_code):
            if is_called_by_project and frame.f_globals is not globals() and not self.is_over:
                self.note(frame.f_code.co_name, is_done=True)
            return None
        if frame not in self.frames:
            self.frames[frame] = self.note(frame.f_code.co_name)
            self.watch_owner(frame)
        self.frames[frame].has_raised = False
        frame.f_trace_lines = False
        return self.trace_call

    def watch_owner(self, frame: Any) -> None:
        self.watch(frame.f_globals)
        if not self.plan.watching or frame.f_code.co_name in ("__init__", "<module>"):
            return
        for value in frame.f_locals.values():
            if type(value).__module__ in self.project.modules:
                self.watch_instance(value)
        self.note_first_values()

    def trace_call(self, frame: Any, event: str, argument: Any) -> Any:
        call = self.frames.get(frame)
        if self.is_over or not call:
            return None
        if event == "return":
            call.is_done = instruction_at(frame)[0].startswith("RETURN")
            call.has_raised = not call.is_done and argument is None and call.error is not None
            if call.has_raised:
                children = [task for task, maker in self.tasks.items() if maker is call]
                self.waiting_when_raised[call] = [task for task in children if not task.done()]
        elif argument[0] not in ENDS_OF_LOOPS or instruction_at(frame)[0] == "RAISE_VARARGS":
            call.error = argument[1]
            is_cancel = isinstance(call.error, asyncio.CancelledError)
            if is_cancel and call.name == self.plan.function and not self.is_over:
                self.deliveries.append(Delivery(self, frame))
        return self.trace_call


def each_run(plan: Plan) -> Any:
    if plan.needs:
        importlib.import_module(plan.needs)  # with stubs for its scopes, no run could fail
    yield (first := Run(plan))
    most = MOST_CANCELLED_TURNS // len(plan.cancels or [1]) ** 2
    turns = range(1, min(first.turn_count, most) + 2)
    if plan.cancels:
        for chosen in itertools.combinations_with_replacement(turns, len(plan.cancels)):
            yield Run(plan, cancel_turns=chosen)
        return
    for wait in turns[: first.world.waits + 1] if plan.slow else ():
        yield Run(plan, slow_wait=wait)
    for turn in turns if first.world.handlers else ():
        yield (once := Run(plan, cancel_turns=[turn]))
        for again in range(turn + 1, min(once.turn_count, turn + MOST_TURNS_BETWEEN) + 1):
            yield Run(plan, cancel_turns=[turn, again])


def runs_of(plan: Plan) -> Any:
    """The plan as it stands, and then with its cancel or its timeout at each place in turn."""
    runs = []
    for run in each_run(plan):
        runs.append(run)
        yield run
    if not any(call.name == plan.function for run in runs for call in run.calls):
        raise RuntimeError(f"no run came to {plan.function}(); see {runs[0].complaints}")
    if not any(plan.awaiting in each.words for run in runs for each in run.deliveries):
        plan.awaiting = ""  # it has been rewritten, so every await of the function is judged
        yield from runs
