"""Test cases, and running one test with its set-up, tear-down and clean-ups."""
# runtimes: ON_CPYTHON

import asyncio
import contextvars
import inspect
import sys
from collections.abc import Callable
from typing import Any

from ._assertions import Assertions as _Assertions
from ._assertions import is_false as _is_false
from ._assertions import is_true as _is_true

_classes: list[Any] = []
_class_cleanups: list[tuple[Any, Any, Any]] = []


class SkipTest(Exception):
    pass


def skip(reason: Any) -> Any:
    def mark(test: Any) -> Any:
        test._is_skipped_ = True
        return test

    return mark if isinstance(reason, str) else mark(reason)


def skipIf(condition: Any, reason: str) -> Any:
    # A test whose condition is unknown is run.
    return skip(str(reason)) if _is_true(condition) else lambda test: test


def skipUnless(condition: Any, reason: str) -> Any:
    return skipIf(_is_false(condition), reason)


def expectedFailure(test: Any) -> Any:
    test._must_fail_ = True
    return test


class _Part:
    """Part of a test, whose failure is noted and keeps no other part from running."""

    def __init__(self, failures: list[BaseException], caught: Any = BaseException) -> None:
        self.failures = failures
        self.caught = caught

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        if not isinstance(error, self.caught) or isinstance(error, KeyboardInterrupt):
            return False
        self.failures.append(error)
        return True


class TestCase(_Assertions):
    def __init_subclass__(cls) -> None:
        _classes.append(cls)

    def __init__(self, methodName: str = "runTest") -> None:
        self._testMethodName = methodName
        self._cleanups: list[tuple[Any, Any, Any]] = []
        self._failures_: list[BaseException] = []

    def setUp(self) -> None:
        pass

    def tearDown(self) -> None:
        pass

    @classmethod
    def setUpClass(cls) -> None:
        pass

    @classmethod
    def tearDownClass(cls) -> None:
        pass

    def addCleanup(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        self._cleanups.append((function, args, kwargs))

    @classmethod
    def addClassCleanup(cls, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        _class_cleanups.append((function, args, kwargs))

    def enterContext(self, cm: Any) -> Any:
        entered = cm.__enter__()
        self.addCleanup(cm.__exit__, None, None, None)
        return entered

    def doCleanups(self) -> None:
        while self._cleanups:
            function, args, kwargs = self._cleanups.pop()
            with _Part(self._failures_):
                self._call_(function, *args, **kwargs)

    def subTest(self, msg: Any = None, **params: Any) -> _Part:
        return _Part(self._failures_, Exception)

    def skipTest(self, reason: str) -> None:
        raise SkipTest(reason)

    def id(self) -> str:
        return f"{type(self).__name__}.{self._testMethodName}"

    def _call_(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        function(*args, **kwargs)

    def _set_up_(self) -> None:
        self.setUp()

    def _tear_down_(self) -> None:
        self.tearDown()

    def _run_(self, method: Callable[[], Any]) -> None:
        with _Part(self._failures_):
            self._set_up_()
        if not self._failures_:
            with _Part(self._failures_):
                self._call_(method)
            with _Part(self._failures_):
                self._tear_down_()
        self.doCleanups()


class _Runner:
    """What 3.10 has in place of asyncio.Runner."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_debug(True)
        asyncio.set_event_loop(self.loop)

    def get_loop(self) -> asyncio.AbstractEventLoop:
        return self.loop

    def run(self, coroutine: Any, context: contextvars.Context) -> None:
        self.loop.run_until_complete(context.run(self.loop.create_task, coroutine))

    def close(self) -> None:
        tasks = asyncio.all_tasks(self.loop)
        for task in tasks:
            task.cancel()
        if tasks:
            self.loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
            self.loop.run_until_complete(self.loop.shutdown_asyncgens())
        asyncio.set_event_loop(None)
        self.loop.close()


class IsolatedAsyncioTestCase(TestCase):
    loop_factory: Any = None

    async def asyncSetUp(self) -> None:
        pass

    async def asyncTearDown(self) -> None:
        pass

    def addAsyncCleanup(self, func: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        self.addCleanup(func, *args, **kwargs)

    async def enterAsyncContext(self, cm: Any) -> Any:
        async def leave() -> None:
            await cm.__aexit__(None, None, None)

        entered = await cm.__aenter__()
        self.addAsyncCleanup(leave)
        return entered

    def _call_(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        result = self._context_.run(function, *args, **kwargs)
        if inspect.iscoroutine(result) is True:
            self._runner_.run(result, context=self._context_)

    def _set_up_(self) -> None:
        self._runner_.get_loop()
        self._call_(self.setUp)
        self._call_(self.asyncSetUp)

    def _tear_down_(self) -> None:
        self._call_(self.asyncTearDown)
        self._call_(self.tearDown)

    def _run_(self, method: Callable[[], Any]) -> None:
        self._context_ = contextvars.copy_context()
        self._runner_: Any
        if sys.version_info >= (3, 11):
            self._runner_ = asyncio.Runner(debug=True, loop_factory=type(self).loop_factory)
        else:
            self._runner_ = _Runner()
        try:
            super()._run_(method)
        finally:
            self._runner_.close()


def _failures_of(cls: Any, method_name: str) -> list[BaseException]:
    method = getattr(cls, method_name)
    if hasattr(method, "_is_skipped_") is True:
        return []
    test = cls(method_name)
    test._run_(getattr(test, method_name))
    if hasattr(method, "_must_fail_") is True:
        return [] if test._failures_ else [AssertionError("unexpected success")]
    return list(test._failures_)


def _run_tests(cls: Any, method_names: list[str]) -> None:
    """Raises the first failure. It returns if each test passes or is skipped."""
    if hasattr(cls, "_is_skipped_") is True or not method_names:
        return
    failures: list[BaseException] = []
    with _Part(failures):
        cls.setUpClass()
        for name in method_names:
            failures += _failures_of(cls, name)
        cls.tearDownClass()
    while _class_cleanups:
        function, args, kwargs = _class_cleanups.pop()
        with _Part(failures):
            function(*args, **kwargs)
    for error in failures:
        if not isinstance(error, SkipTest):
            raise error


def _run_test(cls: Any, method_name: str, hooks: Any) -> None:
    """`hooks` has the module's own set-up and tear-down, by name."""
    hooks.get("setUpModule", tuple)()
    _run_tests(cls, [method_name])
    hooks.get("tearDownModule", tuple)()


def _test_names(cls: Any) -> set[str]:
    own = {name for name in vars(cls) if name.startswith("test")}
    return own.union(*[_test_names(base) for base in cls.__bases__ if base is not object])


def main(*args: Any, **kwargs: Any) -> None:
    for cls in sorted(_classes, key=lambda cls: cls.__name__):
        _run_tests(cls, sorted(_test_names(cls)))
