"""Runs programs that report what happens to them, and writes a line for each report.

The command line names a file of programs, each after a line with its length, then where to begin in
it and how many callbacks a run may take.
"""

import asyncio
import sys
from typing import Any

from common import _call_hook, _run


class _Stopped(SystemExit):
    """Leaves a program whose outcome has been written."""


class _Recorder:
    def __init__(self, task_number: Any, write: Any) -> None:
        self.task_number = task_number
        self.write = write
        self.limit = int(sys.argv[3])
        self.start()

    def start(self) -> None:
        self.is_over = False
        self.line = ""
        self.stamp = 0
        self.leaving: Any = {}
        _run.now_ns = _run.callbacks = _run.walks = 0
        _run.tasks, _run.outside, _run.durations, _run.choices = [], [], [], []
        _run.numbers, _run.timers, _run.sets, _run.renamed = {}, {}, {}, {}
        _run.listeners, _run.hooks = 0, {}
        _run.uptime_ns, _run.uses, _run.classes, _run.described = 0, None, {}, ""
        _run.stop = self.stop

    def note(self, kind: str, site: int, detail: str = "") -> None:
        if self.is_over:
            raise _Stopped
        task = 0 if kind == "outcome" else self.task_number()
        detail = detail.replace("\\", "\\\\").replace("\n", "\\n").replace("\0", "\\0")
        self.write(f"{_run.callbacks} {_run.now_ns} {task} {site} {kind} {detail}\n")

    def end(self, outcome: str) -> None:
        if not self.is_over:
            if self.line:
                self.print()
            self.note("outcome", 0, outcome)
        self.is_over = True

    def stop(self, outcome: str) -> None:
        self.end(outcome)
        raise _Stopped

    def check_limit(self) -> None:
        if self.is_over or _run.callbacks > self.limit:
            self.stop("limit")

    def print(self, *values: Any, sep: Any = None, end: Any = None, **options: Any) -> None:
        text = (" " if sep is None else sep).join([str(value) for value in values])
        lines = (self.line + text + ("\n" if end is None else end)).split("\n")
        self.line = lines.pop()
        for line in lines:
            self.note("log", 0, line)

    def caught(self, site: int, error: Any = None) -> None:
        self.note("caught", site, type(sys.exc_info()[1] if error is None else error).__name__)

    def cleaning(self, site: int) -> None:
        self.note("finally_entered", site)

    # The body of each coroutine lies within `with` this, so that a CancelledError which only
    # passes from it to its caller is not delivered again.
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        if isinstance(error, asyncio.CancelledError):
            self.stamp += 1
            self.leaving[self.task_number(), id(error)] = self.stamp, error

    async def wait(self, awaitable: Any, site: int, passing: Any = None) -> Any:
        began = self.stamp
        if passing is not None:
            self.__exit__(None, passing, None)
        try:
            return await awaitable
        except asyncio.CancelledError as error:
            if self.leaving.get((self.task_number(), id(error)), (0,))[0] <= began:
                self.note("cancel_delivered", site)
            raise

    def manager(self, manager: Any, site: int) -> Any:
        is_one = hasattr(manager, "__aenter__") and hasattr(manager, "__aexit__")
        return _Watched(self, manager, site) if is_one else manager

    def iterable(self, iterable: Any, site: int) -> Any:
        return _Watched(self, iterable, site) if hasattr(iterable, "__aiter__") else iterable

    def run_programs(self, names: Any, keep: Any) -> None:
        with open(sys.argv[1], "rb") as programs:
            programs.seek(int(sys.argv[2]))
            while length := programs.readline():
                self.start()
                self.run_program(programs.read(int(length)), dict(names), keep)

    def run_program(self, source: bytes, names: Any, keep: Any) -> None:
        names.update(_R=self, __name__="__main__")
        try:
            code = compile(source, "program", "exec")
        except SyntaxError as error:
            self.end("unfit " + str(error))
            return
        try:
            try:
                exec(code, names)
            finally:
                if not self.is_over:
                    _call_hook("exit")
            self.end("returned")
        except asyncio.CancelledError:
            self.end("cancelled")
        except BaseException as error:
            self.end("raised " + type(error).__name__)
            keep(error)
        keep((names, _run.tasks))


class _Watched:
    """Stands in for the object of an `async with` or an `async for`."""

    def __init__(self, recorder: _Recorder, real: Any, site: int) -> None:
        self.wait, self.real, self.site = recorder.wait, real, site

    def __aenter__(self) -> Any:
        return self.wait(self.real.__aenter__(), self.site)

    def __aexit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        return self.wait(self.real.__aexit__(kind, error, traceback), self.site, error)

    def __aiter__(self) -> Any:
        self.real = self.real.__aiter__()
        return self

    def __anext__(self) -> Any:
        return self.wait(self.real.__anext__(), self.site)
