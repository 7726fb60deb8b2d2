"""Calls one coroutine of open code as its callers might, on state that is made up.

The lowering of open code writes the calls, and chooses among the makers here. `scan` cancels the
task named `caller`; or `scope_owner` if there is one, which passes that on as anyio does.
"""

import asyncio
import sys
from collections import OrderedDict, deque
from typing import Any

from cancelsim import choose, forgive, is_unknown, made_up, unknown  # type: ignore[import-not-found]

from ._children import processes

# Quick work ends within a moment. Slow work and any timeout end within an age.
MOMENT = 1
AGE = 5000
NUDGES = 3
# A task that is made up must not seem to be a child of the caller, so some are made beforehand.
SPARE_TASKS = 2


class World:
    """What has been made up. It holds all of that, as a real caller would."""

    def __init__(self) -> None:
        self.things: list[Any] = []
        self.locks: list[Any] = []
        self.events: list[Any] = []
        self.queues: list[Any] = []
        self.futures: list[Any] = []
        self.tasks: list[Any] = []
        self.subject: Any = None
        self.caller: Any = None
        self.spawned: Any = None
        self.hosts: Any = ()
        self.is_host: Any = {}
        self.fields: Any = {}
        self.request: Any = None
        self.exposure = 0
        self.release: Any = None
        self.scope: Any = None
        self.arguments: Any = {}
        self.has_company = False
        self.was_nudged = False
        self.spare_tasks: list[Any] = []


world = World()


def held(thing: Any) -> Any:
    world.things.append(thing)
    return thing


def anything(label: str) -> Any:
    return held(unknown(label))


def instance(cls: Any) -> Any:
    return held(made_up(cls))


def argument(name: str, value: Any) -> Any:
    """All callers ask for the same thing, unless each takes one of its own and gives that back."""
    owner = None if world.release is None else asyncio.current_task()
    return world.arguments.setdefault((owner, name), value)


def ordered_dict() -> Any:
    return held(OrderedDict())


def loop() -> Any:
    return asyncio.get_event_loop()


def as_loop(found: Any) -> Any:
    return loop() if is_unknown(found) else found


def as_false(found: Any) -> Any:
    return False if is_unknown(found) else found


def known_lock(made: Any) -> Any:
    """Only its holder may end a wait for it."""
    world.locks.append(made)
    return made


def lock() -> Any:
    return known_lock(asyncio.Lock())


def semaphore() -> Any:
    if sys.implementation.name == "micropython":
        return unknown("Semaphore")
    else:
        return known_lock(asyncio.Semaphore())


def signal() -> Any:
    """A semaphore that begins with no permit, and so is waited on as an event is."""
    if sys.implementation.name == "micropython":
        return unknown("Semaphore")
    else:
        return held(asyncio.Semaphore(0))


def condition() -> Any:
    if sys.implementation.name == "micropython":
        return unknown("Condition")
    else:
        return held(asyncio.Condition(lock()))


def event(is_set: bool) -> Any:
    made = asyncio.Event()
    if is_set:
        made.set()
    world.events.append(made)
    return made


def as_event(made: Any) -> Any:
    return asyncio.Event() if is_unknown(made) else made


def queue(*items: Any, room: int = 0) -> Any:
    if sys.implementation.name == "micropython":
        return unknown("Queue")
    else:
        made: Any = asyncio.Queue(room)
        for item in items:
            made.put_nowait(item)
        world.queues.append(made)
        return made


def full_queue() -> Any:
    return queue(unknown("item"), room=1)


def line(*items: Any) -> Any:
    return held(deque(items, 1000))


def future(is_done: bool) -> Any:
    if sys.implementation.name == "micropython":
        return unknown("Future")
    else:
        made: Any = asyncio.Future()
        if is_done:
            made.set_result(unknown("result"))
        world.futures.append(made)
        return made


def as_future(found: Any, field: str) -> Any:
    """An unknown request that others come to answer may be the one that the caller made."""
    if world.caller is None:
        return found
    if asyncio.current_task() is not world.caller:
        is_made_up = is_unknown(found) or found in world.futures
        return world.fields.get(field, found) if is_made_up else found
    world.fields[field] = found
    return found


def request(exposure: int) -> Any:
    """The future that some other function has left for an answer, and waits for."""
    world.request, world.exposure = future(False), exposure
    return world.request


def as_request(found: Any, exposures: int) -> Any:
    if not world.exposure & exposures:
        return found
    is_made_up = is_unknown(found) or found in world.futures or found in world.tasks
    return world.request if is_made_up else found


async def background() -> Any:
    await asyncio.sleep(AGE / 2)
    return unknown("result")


def caller_runs(method: str) -> bool:
    if method in world.hosts and method not in world.is_host:
        world.is_host[method] = choose(2) == 0
    return bool(method == world.spawned or world.is_host.get(method))


def task(owner: Any, method: str, lets_cancel_out: bool) -> Any:
    """One that runs the owner's method: the caller itself, if that is or may be what it runs."""
    if owner is world.subject and caller_runs(method):
        return world.caller
    made = world.spare_tasks.pop() if world.spare_tasks else asyncio.create_task(background())
    if lets_cancel_out and sys.implementation.name != "micropython":
        made.set_name(method)
    world.tasks.append(made)
    return made


def as_task(found: Any, method: str) -> Any:
    """Another object keeps the task that runs a method of the subject's."""
    is_made_up = is_unknown(found) or found in world.tasks
    return world.caller if is_made_up and caller_runs(method) else found


async def use(result: Any, is_generator: bool) -> None:
    if is_generator:
        async for _ in result:
            pass
    else:
        await result


def any_error() -> Any:
    """A handler that named the class would have every unknown call guessed to raise it."""
    return Exception


async def attempt(call: Any, is_generator: bool) -> None:
    """An error is put down to the state that was made up."""
    try:
        await use(call(world.subject), is_generator)
    except any_error():
        return
    if world.release is not None:
        if world.has_company:
            await asyncio.sleep(MOMENT / 4)
        await follow_up(world.release)


async def scope_owner() -> None:
    try:
        await asyncio.sleep(10 * AGE)
    except asyncio.CancelledError:
        world.scope.cancel()


async def caller(call: Any, is_generator: bool) -> None:
    if world.scope is not None:
        with world.scope:
            await attempt(call, is_generator)
        return
    await attempt(call, is_generator)
    if world.spawned is None:
        await asyncio.sleep(0)


async def other_caller(call: Any, is_generator: bool) -> None:
    await attempt(call, is_generator)


def waits_for_lock(waiting: Any) -> bool:
    if sys.implementation.name == "micropython":
        return False
    else:
        future = waiting._fut_waiter
        return any([made._waiters and future in made._waiters for made in world.locks])


def own_future(waiting: Any) -> Any:
    """The one that the task waits for, unless a lock's holder, a child or the clock settles it."""
    future = waiting._fut_waiter
    if any([future in process._waiters for process in processes]):
        return None
    # What stands for a sleep's future is made anew on each reading.
    return future if future is waiting._fut_waiter and not waits_for_lock(waiting) else None


def nudge(waiting: Any) -> None:
    """Plays the rest of the program, which is not there to end the task's wait."""
    world.was_nudged = True
    for made in world.events:
        made.set()
    if sys.implementation.name != "micropython":
        for made in world.queues:
            if made.empty():
                made.put_nowait(unknown("item"))
            elif made.full():
                made.get_nowait()
        for made in [own_future(waiting), *world.futures]:
            if type(made) is asyncio.Future and not made.done():
                made.set_result(unknown("result"))


async def follow_up(companion: Any) -> None:
    call, is_awaited, is_generator, _ = companion
    try:
        result = call(world.subject)
        if is_awaited:
            await use(result, is_generator)
    except any_error():
        pass
    except asyncio.CancelledError:
        # Those who wait for a task may expect to share its end.
        if world.spawned is None:
            raise


async def see_through(waiting: Any, wakers: Any) -> None:
    """A wait is ended by a nudge, by nothing, or by one of the object's own methods."""
    await asyncio.sleep(MOMENT)
    way = 1 if waiting.done() else choose(2 + len(wakers))
    if way == 0:
        for _ in range(NUDGES):
            if not waiting.done():
                nudge(waiting)
                await asyncio.sleep(MOMENT)
    elif way > 1:
        held(asyncio.create_task(follow_up(wakers[way - 2])))
    if not waiting.done():
        await asyncio.sleep(AGE)


def wakers_among(companions: Any) -> Any:
    return [companion for companion in companions if companion[3]]


async def call_alone(call: Any, is_generator: bool, companions: Any) -> None:
    world.caller = asyncio.create_task(caller(call, is_generator))
    await see_through(world.caller, wakers_among(companions))
    if waits_for_lock(world.caller):
        await world.caller
    index = choose(len(companions) + 1) if companions and world.caller.done() else 0
    if index:
        await see_through(held(asyncio.create_task(follow_up(companions[index - 1]))), ())


async def call_in_company(call: Any, is_generator: bool, companions: Any, is_first: bool) -> None:
    """If the last in line then waits for ever, so does the program."""
    if not is_first:
        held(asyncio.create_task(other_caller(call, is_generator)))
    world.caller = asyncio.create_task(caller(call, is_generator))
    last = asyncio.create_task(other_caller(call, is_generator))
    if world.release is None:
        await see_through(world.caller, wakers_among(companions))
    await asyncio.sleep(AGE)
    # A nudge is no turn that the code gave, and so none that it has to pass on.
    if not last.done() and not world.was_nudged:
        await last


async def exercise(
    subject: Any,
    call: Any,
    is_generator: bool = False,
    spawned: Any = None,
    companions: Any = (),
    release: Any = None,
    hosts: Any = (),
    may_have_company: bool = False,
    make_scope: Any = None,
) -> None:
    """`spawned` names the coroutine if it is only ever a task's own. A companion is a call that may
    trip over what it leaves behind, with whether that is awaited, is a generator, and may end a
    wait; `release` is one that gives back what it takes, or None. `hosts` names the methods whose
    tasks may be the one that calls it. `make_scope` is anyio's CancelScope, or None."""
    world.hosts = hosts
    world.subject = subject
    world.spawned = spawned
    world.release = release
    world.spare_tasks = [asyncio.create_task(background()) for _ in range(SPARE_TASKS)]
    if make_scope is not None and choose(2):
        world.scope = make_scope()
        held(asyncio.create_task(scope_owner()))
        await call_alone(call, is_generator, ())
        return
    company = choose(3) if may_have_company else 0
    world.has_company = company != 0
    if company:
        await call_in_company(call, is_generator, companions, company == 2)
    else:
        await call_alone(call, is_generator, companions)


async def main(choose_entry: Any) -> None:
    forgive()
    await choose_entry()
