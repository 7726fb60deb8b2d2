"""What a test asks of pytest. testing.py runs it."""

# runtimes: ON_CPYTHON
from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

from .regex import search as _search
from .testing import Failed, Mark, Skipped
from .testing import MonkeyPatch as MonkeyPatch
from .testing import Param as _Param
from .testing import fixture as fixture


class _Marks:
    def __getattr__(self, name: str) -> Any:
        return Mark(name)


mark = _Marks()


def param(*values: Any, marks: Any = (), id: Any = None) -> Any:
    return _Param(*values, marks=marks)


def fail(reason: str = "", pytrace: bool = True) -> None:
    raise Failed(reason)


def skip(reason: str = "", **_: Any) -> None:
    raise Skipped(reason)


def xfail(reason: str = "") -> None:
    raise Skipped(reason)


def _group_contains(group: Any, expected: Any, pattern: Any, depth: Any) -> bool:
    for error in group.exceptions if depth != 0 else ():
        if depth in (None, 1) and isinstance(error, expected):
            if pattern is None or _search(pattern, str(error)):
                return True
        if hasattr(error, "exceptions"):
            if _group_contains(error, expected, pattern, depth and depth - 1):
                return True
    return False


class ExceptionInfo:
    def __init__(self, expected: Any, pattern: Any) -> None:
        self._expects_ = expected
        self._pattern = pattern

    def __enter__(self) -> Any:
        return self

    def __exit__(self, kind: Any, error: Any, _: Any) -> bool:
        if kind is None:
            raise Failed(f"DID NOT RAISE {self._expects_}")
        if not is_unknown(self._expects_) and not isinstance(error, self._expects_):
            return False
        self.type, self.value, self.typename = kind, error, kind.__name__
        return self._pattern is None or self.match(self._pattern)

    def __getattr__(self, name: str) -> Any:
        if name in ("type", "value", "typename"):
            raise AttributeError(name)
        return unknown(f"excinfo.{name}")

    def group_contains(self, expected: Any, *, match: Any = None, depth: Any = None) -> bool:
        return _group_contains(self.value, expected, match, depth)

    def errisinstance(self, kind: Any) -> bool:
        return isinstance(self.value, kind)

    def match(self, pattern: Any) -> bool:
        text = str(self.value)
        for note in getattr(self.value, "__notes__", ()):
            text += "\n" + note
        matches = _search(pattern, text)
        if not is_unknown(matches) and not matches:
            raise AssertionError(f"the pattern {pattern!r} does not match {text!r}")
        return True


def raises(expected: Any, *call: Any, match: Any = None, **kwargs: Any) -> Any:
    caught = ExceptionInfo(expected, match)
    if call:
        with caught:
            call[0](*call[1:], **kwargs)
    return caught


class RaisesGroup(ExceptionInfo):
    """Any group will do."""

    def __init__(self, *_: Any, **options: Any) -> None:
        super().__init__(Exception, None)


class warns:
    """Warnings are not modelled, so it asks nothing."""

    def __init__(self, *_: Any, **options: Any) -> None:
        pass

    def __enter__(self) -> Any:
        return unknown("warnings")

    def __exit__(self, *_: object) -> None:
        pass


deprecated_call = warns


class approx:
    def __init__(self, expected: Any, rel: Any = None, abs: Any = None) -> None:
        self._expected = expected
        self._relative = 1e-6 if rel is None and abs is None else rel or 0
        self._absolute = 1e-12 if abs is None else abs

    def _is_near(self, found: Any, expected: Any) -> Any:
        if not is_unknown(expected) and isinstance(expected, (list, tuple)):
            return len(found) == len(expected) and all(map(self._is_near, found, expected))
        if not is_unknown(expected) and isinstance(expected, dict):
            return found.keys() == expected.keys() and all(
                self._is_near(found[key], expected[key]) for key in expected
            )
        margin = max(self._relative * abs(expected), self._absolute)
        return expected - margin <= found <= expected + margin

    def __eq__(self, found: Any) -> Any:
        return self._is_near(found, self._expected)
