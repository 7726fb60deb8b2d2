"""The objects that a scan made up, for a regression test to start from."""

import ast
import asyncio
import collections
import inspect
import sys
from typing import Any

from loading import COMPILED
from stubs import Stub, stub_named


class Arguments(collections.UserDict[str, Any]):
    """The names in an expression of a constructor. Those that are not global are stubs."""

    def __init__(self, module: Any, **known: Any) -> None:
        super().__init__(known)
        self.module = module

    def __missing__(self, name: str) -> Any:
        if name in vars(self.module) or name in self.module.__builtins__:
            raise KeyError(name)
        return Stub(name)


def first_value(instance: Any, name: str) -> Any:
    """What a constructor would have given to an attribute, such as one that the fix has added."""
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
                return eval(value, vars(module), Arguments(module, self=instance))
    return stub_named(f"self.{name}")


def attribute_names(targets: Any) -> list[str]:
    return [target.attr for target in targets if isinstance(target, ast.Attribute)]


def made_up(cls: Any) -> Any:
    """An instance whose constructor has not run. What it lacks is made on first use."""

    def make_attribute(self: Any, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        object.__setattr__(self, name, first_value(self, name))
        return getattr(self, name)

    members = {"__getattr__": make_attribute, "__del__": lambda self: None}
    loose = type(cls)(cls.__name__, (cls,), {**members, "__module__": cls.__module__})
    loose.__abstractmethods__ = frozenset()
    built_in = next(base for base in cls.__mro__ if base.__module__ == "builtins")
    instance = built_in.__new__(loose)
    Stub.run.watch(vars(instance))
    return instance


def call_with_stubs(function: Any) -> Any:
    parameters = inspect.signature(function).parameters.values()
    needed = [p for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    by_name = {p.name: Stub(p.name) for p in needed if p.kind is p.KEYWORD_ONLY}
    return function(*[Stub(p.name) for p in needed if p.name not in by_name], **by_name)


def call_entry(source: Any) -> Any:
    """The plan's entry is a function of the module, or a method of one of its classes."""
    name = Stub.run.plan.entry
    if name in vars(source):
        return call_with_stubs(getattr(source, name))
    cls: Any = next(c for c in vars(source).values() if isinstance(c, type) and name in vars(c))
    owner = call_with_stubs(cls) if inspect.isfunction(cls.__init__) else made_up(cls)
    return call_with_stubs(getattr(owner, name))


def pending_future() -> Any:
    return asyncio.get_running_loop().create_future()


def pending_task() -> Any:
    """It waits until it is cancelled."""
    return asyncio.ensure_future(asyncio.Event().wait())
