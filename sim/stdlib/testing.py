"""Runs one of pytest's tests. The import finds the tests and fixtures, and names their parameters.

Each test has fixtures of its own, whatever their scope, as when it is run alone. The plain
fixtures that come first are set up and torn down outside the loop, and all the rest is one task.
"""

# ruff: noqa: B905
import asyncio
import contextvars
import inspect
import os
import sys
from typing import Any

from cancelsim import is_unknown, unknown, unmodelled  # type: ignore[import-not-found]

from .unittest._cases import _run_test, _Runner

MISSING = object()


class Skipped(BaseException):
    pass


class Failed(BaseException):
    """No `except Exception` in a test takes it."""


class Mark:
    def __init__(self, name: str, args: Any = (), kwargs: Any = None) -> None:
        self.name = name
        self.args = args
        self.kwargs = kwargs or {}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs and not is_unknown(args[0]) and callable(args[0]):
            args[0]._marks_ = [*marks_of(args[0]), self]
            return args[0]
        return Mark(self.name, (*self.args, *args), {**self.kwargs, **kwargs})

    def holds(self) -> bool:
        """A condition that is not known skips nothing."""
        condition = self.args[0] if self.args else self.kwargs.get("condition", True)
        return not is_unknown(condition) and not isinstance(condition, str) and bool(condition)


def listed(marks: Any) -> Any:
    marks = [] if is_unknown(marks) else marks if isinstance(marks, (list, tuple)) else [marks]
    return [mark for mark in marks if not is_unknown(mark) and isinstance(mark, Mark)]


def marks_of(owner: Any) -> Any:
    return listed(getattr(owner, "_marks_", ()))


class Param:
    def __init__(self, *values: Any, marks: Any = (), id: Any = None) -> None:
        self.values = values
        self.marks = listed(marks)


class Fixture:
    def __init__(self, params: Any = None, **options: Any) -> None:
        self.params = params
        self.options = options
        self.function: Any = None

    def __call__(self, function: Any) -> Any:
        self.function = function
        return self


def fixture(function: Any = None, **options: Any) -> Any:
    return Fixture(**options)(function) if function else Fixture(**options)


class Request:
    def __init__(self, run: Any, param: Any) -> None:
        self.addfinalizer = run.finalizers.append
        self.getfixturevalue = lambda name: run.named.get(name, unknown(name))
        self.instance = run.instance
        if param is not MISSING:
            self.param = param

    def __getattr__(self, name: str) -> Any:
        if name == "param":
            raise AttributeError(name)
        return unknown(f"request.{name}")


class MonkeyPatch:
    def __init__(self) -> None:
        self.undoing: Any = []

    def __getattr__(self, name: str) -> Any:
        return unknown(f"monkeypatch.{name}")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    @classmethod
    def context(cls) -> Any:
        return cls()

    def setattr(self, owner: Any, name: str, value: Any, raising: bool = True) -> None:
        old = getattr(owner, name) if raising else getattr(owner, name, MISSING)
        if not is_unknown(owner) and isinstance(owner, type):
            old = owner.__dict__.get(name, MISSING)
        self.undoing.append(
            lambda: delattr(owner, name) if old is MISSING else setattr(owner, name, old)
        )
        setattr(owner, name, value)

    def delattr(self, owner: Any, name: str, raising: bool = True) -> None:
        if raising or hasattr(owner, name):
            self.setattr(owner, name, None)
            delattr(owner, name)

    def setitem(self, mapping: Any, key: Any, value: Any) -> None:
        old = mapping.get(key, MISSING)
        self.undoing.append(
            lambda: mapping.pop(key, None) if old is MISSING else mapping.update({key: old})
        )
        mapping[key] = value

    def delitem(self, mapping: Any, key: Any, raising: bool = True) -> None:
        if raising or key in mapping:
            self.setitem(mapping, key, mapping[key])
            del mapping[key]

    def setenv(self, name: str, value: Any, prepend: Any = None) -> None:
        self.setitem(os.environ, name, str(value))

    def delenv(self, name: str, raising: bool = True) -> None:
        self.setitem(os.environ, name, "")
        del os.environ[name]

    def undo(self) -> None:
        while self.undoing:
            self.undoing.pop()()


class Step:
    """A fixture or a test, as the import describes it. `kind` has words such as "async"."""

    def __init__(self, name: str, value: Any, parameters: Any, kind: Any) -> None:
        is_fixture = not is_unknown(value) and isinstance(value, Fixture)
        self.name = name
        self.function = value.function if is_fixture else value
        self.params = value.params if is_fixture else None
        # A decorator may run the coroutine itself, on a loop of its own.
        is_plain = "yield" not in kind and not is_unknown(self.function)
        is_plain = is_plain and inspect.iscoroutinefunction(self.function) is False
        self.kind = kind.replace("async", "") if is_plain else kind
        # mock.patch fills the first parameters itself.
        patches = getattr(self.function, "_patches_", ()) if not is_unknown(value) else ()
        self.parameters = parameters[sum(patch.gives_argument for patch in patches) :]


continuations: Any = []


def provide(value: Any = None) -> None:
    continuations.pop()(value)


def call_hook(hook: Any, argument: Any) -> None:
    """It may leave its argument out."""
    if hook is not None and not is_unknown(hook):
        function = getattr(hook, "__func__", hook)
        hook(*[argument][: function.__code__.co_argcount - (function is not hook)])


class Run:
    """One test with one set of parameters."""

    def __init__(self, steps: Any, instance: Any, case: Any, built_in: Any, hooks: Any) -> None:
        """`hooks` has the module's `setup_function` and its like, by name."""
        self.instance = instance
        self.hooks = hooks
        self.test = steps[-1].function
        self.named, self.params, _ = case
        self.steps = [step for step in steps if step.name not in self.named]
        self.built_in = built_in
        self.loop: Any = None
        self.finalizers: Any = []
        self.add_hook(self.set_up_class, "outer")
        self.add_hook(self.set_up_module, "conftest")

    def argument(self, step: Step, name: str) -> Any:
        if name == "request":
            return Request(self, self.params.get(step.name, MISSING))
        if name not in self.named:
            make = self.built_in.get(name)
            self.named[name] = make(self) if make else unknown(name)
        return self.named[name]

    def call(self, step: Step) -> Any:
        if step.kind == "case":
            return _run_test(type(self.instance), step.name, self.hooks)
        receiver = [self.instance] if "method" in step.kind else []
        value = step.function(*receiver, **{n: self.argument(step, n) for n in step.parameters})
        if "yield" in step.kind and "async" not in step.kind:
            self.finalizers.append(lambda: next(value, None))
            return next(value)
        return value

    def set_up_module(self) -> None:
        self.set_up_with(self.hooks.get, ("setup_module", "teardown_module"), None)
        if self.instance is None:
            self.set_up_with(self.hooks.get, ("setup_function", "teardown_function"), self.test)

    def set_up_class(self) -> None:
        if self.instance is not None:
            owner = type(self.instance)
            self.set_up_with(self.class_hook, ("setup_class", "teardown_class"), owner)
            self.set_up_with(self.method_hook, ("setup_method", "teardown_method"), self.test)

    def add_hook(self, hook: Any, origin: str) -> None:
        """It counts as an automatic fixture, after those that are defined further out."""
        after = [at + 1 for at, step in enumerate(self.steps) if origin in step.kind]
        self.steps.insert(max([0, *after]), Step("", hook, (), ""))

    def class_hook(self, name: str) -> Any:
        return getattr(type(self.instance), name, None)

    def method_hook(self, name: str) -> Any:
        return getattr(self.instance, name, None)

    def set_up_with(self, find: Any, names: Any, argument: Any) -> None:
        call_hook(find(names[0]), argument)
        if find(names[1]) is not None:
            self.finalizers.append(lambda: call_hook(find(names[1]), argument))

    def run(self, named: Any) -> None:
        runner: Any = asyncio.Runner() if sys.version_info >= (3, 11) else _Runner()
        self.loop = runner.get_loop()
        try:
            self.run_outside(
                self.steps,
                lambda rest: runner.run(
                    named(self.run_within(rest)), context=contextvars.copy_context()
                ),
            )
        finally:
            runner.close()

    def run_outside(self, steps: Any, run_loop: Any) -> None:
        outer_count = len(self.finalizers)
        try:
            for at, step in enumerate(steps):
                if "async" in step.kind:
                    run_loop(steps[at:])
                    return
                if "wraps" in step.kind:
                    self.wrap(step, steps[at + 1 :], run_loop)
                    return
                self.named[step.name] = self.call(step)
        finally:
            self.tear_down(outer_count)

    def wrap(self, step: Step, rest: Any, run_loop: Any) -> None:
        """The fixture calls `provide` where it would yield, and sees no error of the rest."""
        errors = []

        def go_on(value: Any) -> None:
            self.named[step.name] = value
            try:
                self.run_outside(rest, run_loop)
            except BaseException as error:
                errors.append(error)

        continuations.append(go_on)
        self.call(step)
        if errors:
            raise errors[0]

    def tear_down(self, outer_count: int) -> None:
        if len(self.finalizers) > outer_count:
            try:
                self.finalizers.pop()()
            finally:
                self.tear_down(outer_count)

    async def run_within(self, steps: Any) -> None:
        outer_count = len(self.finalizers)
        try:
            for step in steps:
                value = self.call(step)
                if "async" in step.kind and "yield" in step.kind:
                    ending = Ending(value)
                    value = await anext(value)
                    self.finalizers.append(ending)
                elif "async" in step.kind:
                    value = await value
                self.named[step.name] = value
        finally:
            await self.tear_down_within(outer_count)

    async def tear_down_within(self, outer_count: int) -> None:
        if len(self.finalizers) > outer_count:
            try:
                ending = self.finalizers.pop()()
                if isinstance(ending, Ending):
                    await anext(ending.generator, None)
            finally:
                await self.tear_down_within(outer_count)


class Ending:
    """The rest of a fixture that is an asynchronous generator."""

    def __init__(self, generator: Any) -> None:
        self.generator = generator

    def __call__(self) -> Any:
        return self


def as_param(row: Any, width: int) -> Any:
    if not is_unknown(row) and isinstance(row, Param):
        return row
    return Param(row) if width == 1 else Param(*row)


def widened(cases: Any, names: Any, rows: Any, indirect: Any) -> Any:
    """Each case with each row. A case is its arguments, its fixtures' params, and its marks."""
    wider = []
    if is_unknown(rows):
        rows = [Param(*map(unknown, names))]
    for row in rows:
        row = as_param(row, len(names))
        for named, params, marks in cases:
            case = (dict(named), dict(params), marks + row.marks)
            for name, value in zip(names, row.values):
                case[indirect is True or name in (indirect or ())][name] = value
            wider.append(case)
    return wider


class Metafunc:
    """What `pytest_generate_tests` is given."""

    def __init__(self, steps: Any) -> None:
        self.function = steps[-1].function
        self.fixturenames = [name for step in steps for name in step.parameters]
        self.marks: Any = []

    def __getattr__(self, name: str) -> Any:
        return unknown(f"metafunc.{name}")

    def parametrize(self, *args: Any, **kwargs: Any) -> None:
        self.marks.append(Mark("parametrize", args, kwargs))


def cases_of(steps: Any, marks: Any) -> Any:
    cases: Any = [({}, {}, marks)]
    for mark in marks:
        if mark.name == "parametrize":
            given = {**dict(zip(("argnames", "argvalues", "indirect"), mark.args)), **mark.kwargs}
            names, rows = given["argnames"], given["argvalues"]
            if isinstance(names, str):
                names = [name.strip() for name in names.split(",") if name.strip()]
            elif len(names) == 1 and not is_unknown(rows):
                rows = [row if isinstance(row, Param) else row[0] for row in rows]
            cases = widened(cases, names, rows, given.get("indirect"))
    for step in steps:
        is_given = not cases or step.name in cases[0][0] or step.name in cases[0][1]
        if step.params is not None and not is_given and step.name != "anyio_backend":
            cases = widened(cases, [step.name], step.params, True)
    return cases


def monkeypatch(run: Run) -> Any:
    patcher = MonkeyPatch()
    run.finalizers.append(patcher.undo)
    return patcher


def event_loop(run: Run) -> Any:
    return run.loop


def anyio_backend(run: Run) -> Any:
    return "asyncio"


def run_test(
    steps: Any, owner: Any, module_marks: Any, built_in: Any, named: Any, hooks: Any
) -> None:
    """The test is the last of the steps, and each fixture comes after those that it needs.

    `named` awaits its argument, and gives the task the test's name.
    """
    if any([step.name == "event_loop_policy" for step in steps]):
        unmodelled("the loop of the fixture event_loop_policy is taken for asyncio's own")
    steps = [step for step in steps if step.name not in ("event_loop", "event_loop_policy")]
    test = steps[-1]
    marks = marks_of(test.function) + marks_of(owner) + listed(module_marks)
    generated = Metafunc(steps)
    call_hook(hooks.get("pytest_generate_tests"), generated)
    for case in cases_of(steps, marks + generated.marks):
        names = [mark.name for mark in case[2] if mark.name == "skip" or mark.holds()]
        if "skip" in names or "skipif" in names or ("trio" in names and "asyncio" not in names):
            continue
        run = Run(steps, owner() if owner else None, case, built_in, hooks)
        try:
            run.run(named)
        except Skipped:
            pass
        except Failed as failure:
            if "xfail" not in names:
                raise AssertionError(*failure.args) from None
        except Exception:
            if "xfail" not in names:
                raise
        else:
            for mark in case[2]:
                if mark.name == "xfail" and mark.holds() and mark.kwargs.get("strict") is True:
                    raise AssertionError("it passed, and is marked xfail(strict=True)")
