"""The objects that a scan made up, for a regression test to start from."""

import ast
import asyncio
import builtins
import collections
import contextlib
import functools
import inspect
import sys
import types
from typing import Any

from operations import COLLECTIONS, error_from, filled
from sources import COMPILED, tries_around
from stubs import Stub, stub_error, stub_named

# Quick work ends within a moment. Slow work and any timeout end within an age.
MOMENT = 1
AGE = 5000


class Arguments(collections.UserDict[str, Any]):
    """The names in an expression of a constructor. Those that are not global are stubs."""

    def __init__(self, module: Any, instance: Any) -> None:
        super().__init__({"self": instance})
        self.module = module

    def __missing__(self, name: str) -> Any:
        if name in vars(self.module) or name in self.module.__builtins__:
            raise KeyError(name)
        return Stub(name)


def first_value(instance: Any, name: str) -> Any:
    """What a constructor would have given to an attribute, such as one that the fix has added."""
    field = getattr(type(instance), "__dataclass_fields__", {}).get(name)
    if field and callable(field.default_factory):
        return field.default_factory()
    for cls in type(instance).__mro__:
        code = getattr(vars(cls).get("__init__"), "__code__", None)
        if not code or code.co_filename not in COMPILED:
            continue
        lines = {line for _, _, line in code.co_lines()}
        for node in ast.walk(COMPILED[code.co_filename].tree):
            if not isinstance(node, (ast.Assign, ast.AnnAssign)) or not node.value:
                continue
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if node.lineno in lines and name in attribute_names(targets):
                module = sys.modules[cls.__module__]
                value = compile(ast.Expression(node.value), "<constructor>", "eval")
                return eval(value, vars(module), Arguments(module, instance))
    return stub_named(f"self.{name}")


def attribute_names(targets: Any) -> list[str]:
    return [target.attr for target in targets if isinstance(target, ast.Attribute)]


def doubled(value: Any) -> Any:
    if isinstance(value, dict):
        return value | {Stub("another key"): item for item in value.values()}
    if isinstance(value, set):
        return value | {Stub("another item") for _ in value}
    return value * 2 if isinstance(value, (list, tuple, collections.deque)) else value


class Subclassable:
    __slots__ = ()

    def __init_subclass__(cls) -> None:
        """A class may forbid subclasses, or keep a list of them."""


def as_made(instance: Any, name: str, value: Any) -> Any:
    """What the plan gives to an attribute. The fix may have made an empty list an empty set."""
    if type(value) in COLLECTIONS and not value:
        with contextlib.suppress(Exception):
            first = first_value(instance, name)
            return first if type(first) in COLLECTIONS and not first else value
    return doubled(value) if Stub.run.plan.doubles_items else value


def made_up(cls: Any) -> Any:
    """An instance whose constructor has not run. What it lacks is made on first use."""

    def make_attribute(self: Any, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        object.__setattr__(self, name, first_value(self, name))
        if name == Stub.run.plan.watching:
            Stub.run.watch_instance(self, afresh=True)
        return getattr(self, name)

    def set_attribute(self: Any, name: str, value: Any) -> None:
        object.__setattr__(
            self, name, value if Stub.run.world.asker() else as_made(self, name, value)
        )

    members: Any = {"__getattr__": make_attribute, "__del__": lambda self: None}
    members["__setattr__"] = set_attribute
    for field in getattr(cls, "_fields", ()) if issubclass(cls, tuple) else ():
        members[field] = functools.cached_property(functools.partial(first_value, name=field))
    loose = type(cls)(cls.__name__, (Subclassable, cls), {**members, "__module__": cls.__module__})
    loose.__abstractmethods__ = frozenset()
    built_in = next(base for base in cls.__mro__ if base.__module__ == "builtins")
    instance = built_in.__new__(loose)
    Stub.run.watch_instance(instance)
    return instance


def call_with_stubs(function: Any) -> Any:
    arguments, options = filled(function)
    return function(*arguments, **options)


def error_named(name: str, frames: Any) -> Any:
    """One that the handlers around these frames know by that name. No constructor is run."""
    for frame in frames:
        classes = [each.type for node in tries_around(frame) for each in node.handlers if each.type]
        for node in [node for each in classes for node in ast.walk(each)]:
            if name in (getattr(node, "id", None), getattr(node, "attr", None)):
                cls = eval(ast.unparse(node), frame.f_globals, dict(frame.f_locals))
                return error_made(error_from(cls))
    known = {**Stub.run.world.errors, **vars(asyncio), **vars(builtins)}
    return error_made(known.get(name) or stub_error(name))


def error_made(cls: Any) -> Any:
    return made_up(cls) if inspect.isfunction(cls.__init__) else cls()


def call_entry(source: Any) -> Any:
    """The plan's entry is a function of the module, or a method of one of its classes."""
    name = Stub.run.plan.entry
    if name in vars(source):
        return call_with_stubs(getattr(source, name))
    cls: Any = next(c for c in vars(source).values() if isinstance(c, type) and name in vars(c))
    owner = call_with_stubs(cls) if inspect.isfunction(cls.__init__) else made_up(cls)
    return call_with_stubs(getattr(owner, name))


def nested(source: Any, name: str, **variables: Any) -> Any:
    """A function that is defined in another, with these for the variables that it shares."""
    owner, parts = source, [part for part in name.split(".") if part != "<locals>"]
    while not inspect.isfunction(owner):
        cls, owner = owner, inspect.unwrap(getattr(owner, parts.pop(0)))
    codes = {}
    code = owner.__code__
    for part in parts:
        codes.update({each.co_name: each for each in code.co_consts if inspect.iscode(each)})
        code = codes[part]
    cells = {key: types.CellType(value) for key, value in variables.items()}

    def cell_of(key: str) -> Any:
        if key not in cells:
            cells[key] = types.CellType(made_up(cls) if key == "self" else stub_named(key))
            if key in codes:
                cells[key].cell_contents = function_of(codes[key])
        return cells[key]

    def function_of(code: Any) -> Any:
        closure = tuple(cell_of(key) for key in code.co_freevars)
        return types.FunctionType(code, vars(source), closure=closure)

    return function_of(code)


def pending_task() -> Any:
    return asyncio.create_task(asyncio.sleep(AGE / 2, Stub("result")), name="background")


def event_made(is_set: bool) -> Any:
    Stub.run.awaitable.append(event := asyncio.Event())
    if is_set:
        event.set()
    return event


def future_made(done: bool) -> Any:
    Stub.run.awaitable.append(future := asyncio.get_running_loop().create_future())
    if done:
        future.set_result(Stub("result"))
    return future


def queue_made(qsize: int, is_full: bool = False) -> Any:
    queue: Any = asyncio.Queue(qsize if is_full else 0)
    Stub.run.awaitable.append(queue)
    for _ in range(qsize):
        queue.put_nowait(Stub("item"))
    return queue


async def use(result: Any) -> None:
    """Does with what a function gave what its callers would."""
    if inspect.isasyncgen(result):
        async for _ in result:
            pass
    elif inspect.isawaitable(result):
        if asyncio.isfuture(result):
            Stub.run.handed_a_future.add(asyncio.current_task())
        await result
    elif hasattr(result, "__aenter__"):
        async with result:
            await Stub("the body of the async with")


def callback_among(values: Any, name: str) -> Any:
    """The function, coroutine or method of that name, as something to call with no arguments."""
    for value in values:
        if isinstance(value, Stub):
            continue
        if getattr(getattr(value, "func", value), "__name__", None) == name:
            return lambda found=value: call_with_stubs(found) if callable(found) else found
        if inspect.isfunction(inspect.getattr_static(value, name, None)):
            owner = made_up(value) if isinstance(value, type) else value
            return functools.partial(call_with_stubs, getattr(owner, name))
    return None


def connected(factory: Any) -> Any:
    """What create_connection gives. The peer sends something at first, and after each write."""
    transport, protocol = Stub("create_connection().transport"), factory()

    def send() -> None:
        Stub.run.world.call_later("data_received", lambda: protocol.data_received(Stub("data")))

    def lose() -> None:
        Stub.run.world.effects.pop(transport.close, None)
        Stub.run.world.effects.pop(transport.abort, None)
        Stub.run.loop.call_soon(protocol.connection_lost, None)

    if not isinstance(protocol, Stub):
        Stub.run.world.effects |= {
            transport.write: send,
            transport.close: lose,
            transport.abort: lose,
        }
        protocol.connection_made(transport)
        send()
    return transport, protocol


def task_calling(name: str, *functions: Any) -> Any:
    """An error is put down to the state that was made up."""

    async def call_each() -> None:
        try:
            for function in functions:
                await use(function())
                await asyncio.sleep(0 if function is functions[-1] else MOMENT / 4)
        except Exception as error:
            Stub.run.note_complaint({"exception": error})

    return asyncio.create_task(call_each(), name=name)


def own_future(task: Any) -> Any:
    """The one that it waits for, unless only a lock's holder or the clock may settle that."""
    waiting = task.get_coro()
    while inspect.iscoroutine(getattr(waiting, "cr_await", None)):
        waiting = waiting.cr_await
    is_asyncios = waiting.cr_frame.f_globals["__name__"].startswith("asyncio.")
    return None if is_asyncios and waiting.__name__ in ("sleep", "acquire") else task._fut_waiter


def end_wait(thing: Any) -> None:
    if isinstance(thing, asyncio.Event):
        thing.set()
    elif isinstance(thing, asyncio.Queue) and thing.empty():
        thing.put_nowait(Stub("item"))
    elif type(thing) is asyncio.Future and not thing.done():
        thing.set_result(Stub("result"))


async def see_through(task: Any, ending_its_waits: bool) -> None:
    """The rest of the program is not there to end the task's waits, so this may play its part."""
    for _ in range(3 if ending_its_waits else 0):
        if not task.done():
            for thing in [*Stub.run.awaitable, own_future(task)]:
                end_wait(thing)
            await asyncio.sleep(MOMENT)
    if not task.done():
        await asyncio.sleep(AGE)
