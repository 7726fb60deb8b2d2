"""Loads a project's real source, with stubs for whatever could reach outside the process."""

import asyncio
import builtins
import collections
import contextlib
import importlib.util
import operator
import pathlib
import sys
import threading
import types
from typing import Any

from operations import OPERATIONS
from sources import COMPILED, names_bound_by, source_file
from stubs import Stub, StubSuper, stub_named

# These are imported as they are.
REAL_MODULES = (
    "__future__ abc array base64 binascii bisect collections contextlib contextvars copy "
    "dataclasses datetime decimal enum errno fractions functools heapq inspect itertools json math "
    "numbers operator queue string struct sys types typing weakref"
).split()
# Of these libraries, if they are installed, the names that begin so are real too.
REAL_NAMES = {
    "async_timeout": ("timeout", "Timeout"),
    "anyio": tuple(
        "Broken Busy Cancel Capacity Closed Condition EndOf Event Lock Semaphore TASK_ Task Would "
        "aclose_ create_memory create_task current_ fail_ get_cancelled lowlevel move_on run "
        "sleep".split()
    ),
}
OTHER_NAMES = {"typing_extensions": "typing", "uasyncio": "asyncio", "utime": "time"}


def module_like(real: Any, **changes: Any) -> Any:
    module = types.ModuleType(real.__name__)
    vars(module).update(vars(real), **changes)
    return module


def stand_in_for(name: str) -> Any:
    """A module that is not the project's."""
    name = OTHER_NAMES.get(name, name)
    if name == "asyncio":
        starts = ("open_", "start_", "create_subprocess", "subprocess", "set_event_loop_policy")
        outside = {key: Stub(f"asyncio.{key}") for key in dir(asyncio) if key.startswith(starts)}
        if Stub.run.plan.start:  # the test starts the loop
            outside["run"] = lambda main, **options: main.close()
        return module_like(asyncio, **outside, __getattr__=board_name)
    if name == "typing":
        return module_like(importlib.import_module(name), __getattr__=absent_type)
    if name == "async_timeout" and sys.version_info >= (3, 11):
        return asyncio.timeouts
    if name in REAL_NAMES and importlib.util.find_spec(name):
        real = importlib.import_module(name)
        names = {key for key in dir(real) if key.startswith(REAL_NAMES[name])} - {"run_process"}
        return Stub(name, **{key: getattr(real, key) for key in names})
    if name == "concurrent":
        real = importlib.import_module("concurrent.futures")
        safe = [key for key in real.__all__ if "Executor" not in key]
        return Stub(name, futures=Stub("futures", **{key: getattr(real, key) for key in safe}))
    if name == "time":
        now = Stub.run.loop.time
        ticks = {"ticks_ms": lambda: round(now() * 1000), "ticks_diff": operator.sub}
        return Stub(name, time=now, monotonic=now, perf_counter=now, **ticks)
    if name == "micropython":
        return Stub(name, const=lambda value: value)
    if name == "os":
        environ: Any = collections.defaultdict(lambda: Stub("os.environ"))
        return Stub(name, environ=environ, getenv=environ.get)
    if name == "threading":
        safe = ["Lock", "RLock", "local", "get_ident", "current_thread", "main_thread"]
        return Stub(name, **{key: getattr(threading, key) for key in safe})
    return importlib.import_module(name) if name in REAL_MODULES else Stub(name)


def board_name(name: str) -> Any:
    """What MicroPython's asyncio has besides."""
    names = {
        "sleep_ms": lambda ms: asyncio.sleep(ms / 1000),
        "wait_for_ms": lambda work, ms: asyncio.wait_for(work, None if ms is None else ms / 1000),
        "ThreadSafeFlag": ThreadSafeFlag,
    }
    if name not in names or not Stub.run.plan.is_for_board:
        raise AttributeError(name)
    return names[name]


class ThreadSafeFlag(asyncio.Event):
    async def wait(self) -> Any:
        await super().wait()
        self.clear()


def absent_type(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return Stub(f"typing.{name}")


@contextlib.contextmanager
def tracing(tracer: Any, profiler: Any) -> Any:
    before = sys.gettrace(), sys.getprofile()
    sys.settrace(tracer)
    sys.setprofile(profiler)
    try:
        yield
    finally:
        sys.settrace(before[0])
        sys.setprofile(before[1])


class Project:
    """The modules of one run. Each is run when one of its names is first needed."""

    def __init__(self, roots: list[pathlib.Path]) -> None:
        self.roots = roots
        self.modules: dict[str, Any] = {}
        self.unrun: dict[str, pathlib.Path] = {}
        self.hidden: dict[str, Any] = {}  # what sys.modules had
        self.builtins = {
            **vars(builtins),
            **OPERATIONS,
            **{name: Stub(name) for name in ("open", "input", "print")},
            "super": StubSuper,
            "__import__": self.import_name,
        }

    def owns(self, code: Any) -> bool:
        return code.co_filename in COMPILED

    def forget(self) -> None:
        for name, module in self.hidden.items():
            del sys.modules[name]
            sys.modules.update({name: module} if module else {})

    def path_of(self, name: str) -> Any:
        """A file, or the folder of a namespace package; or None."""
        if name.partition(".")[0] in (*REAL_MODULES, "asyncio"):
            return None
        stems = [root.joinpath(*name.split(".")) for root in self.roots]
        paths = [path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py"))]
        is_standard = name in sys.stdlib_module_names
        return next(
            (path for path in paths + ([] if is_standard else stems) if path.exists()), None
        )

    def add(self, name: str, path: pathlib.Path) -> Any:
        module = self.modules[name] = types.ModuleType(name)
        is_package = path.is_dir() or path.name == "__init__.py"
        vars(module).update(
            __file__=str(path),
            __package__=name if is_package else name.rpartition(".")[0],
            __builtins__=self.builtins,
            __getattr__=lambda member: self.member(module, member),
        )
        if is_package:
            module.__path__ = [str(path if path.is_dir() else path.parent)]
        if path.is_file():
            self.unrun[name] = path
        # dataclasses and enum look for a class's module there.
        self.hidden[name], sys.modules[name] = sys.modules.get(name), module
        return module

    def execute(self, module: Any, is_strict: bool = False) -> Any:
        """Unless it is strict, a statement that fails for want of a real library binds stubs."""
        path = self.unrun.pop(module.__name__, None)
        with contextlib.nullcontext() if is_strict else tracing(None, None):
            for node, code in source_file(path).statements if path else ():
                try:
                    exec(code, vars(module))
                except Exception:
                    if is_strict:
                        raise
                    for name in names_bound_by(node):
                        vars(module).setdefault(name, stub_named(name))
        Stub.run.watch(vars(module))
        return module

    def member(self, module: Any, name: str) -> Any:
        if name.startswith("__") and name not in ("__all__", "__version__"):
            raise AttributeError(name)
        if name in vars(self.execute(module)):
            return vars(module)[name]
        if name == "__all__":
            raise AttributeError(name)
        full_name = f"{module.__name__}.{name}"
        return self.module(full_name) if self.path_of(full_name) else stub_named(full_name)

    def module(self, name: str) -> Any:
        if name in self.modules:
            return self.modules[name]
        if path := self.path_of(name):
            return self.add(name, path)
        package, _, member = name.rpartition(".")
        if package.partition(".")[0] in REAL_MODULES:
            return importlib.import_module(name)
        if package:
            return getattr(self.module(package), member, Stub(name))
        return self.modules.setdefault(name, stand_in_for(name))

    def import_name(
        self, name: str, scope: Any = None, _: Any = None, members: Any = (), level: int = 0
    ) -> Any:
        name = importlib.util.resolve_name("." * level + name, (scope or {}).get("__package__"))
        if not Stub.run.plan.installed.get(name.rpartition(".")[2], True):
            raise ModuleNotFoundError(name)
        module = self.module(name)
        if members and "*" in members and not isinstance(module, Stub):
            self.execute(module)
        return module if members else self.module(name.partition(".")[0])
