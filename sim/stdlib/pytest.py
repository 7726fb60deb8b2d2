"""What a test asks of pytest. testing.py runs it."""

# runtimes: ON_CPYTHON
from typing import Any

from cancelsim import is_unknown  # type: ignore[import-not-found]

from .testing import Mark, Skipped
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
    raise AssertionError(reason)


def skip(reason: str = "", **_: Any) -> None:
    raise Skipped(reason)


def xfail(reason: str = "") -> None:
    raise Skipped(reason)


class ExceptionInfo:
    def __init__(self, expected: Any, pattern: Any) -> None:
        self._expected = expected
        self._pattern = pattern

    def __enter__(self) -> Any:
        return self

    def __exit__(self, kind: Any, error: Any, _: Any) -> bool:
        if kind is None:
            raise AssertionError(f"DID NOT RAISE {self._expected}")
        if not is_unknown(self._expected) and not isinstance(error, self._expected):
            return False
        self.type, self.value, self.typename = kind, error, kind.__name__
        return self._pattern is None or self.match(self._pattern)

    def errisinstance(self, kind: Any) -> bool:
        return isinstance(self.value, kind)

    def match(self, pattern: Any) -> bool:
        """A pattern is compared only as far as it is plain text."""
        if (
            is_unknown(pattern)
            or not isinstance(pattern, str)
            or any(c in pattern for c in "\\.*+?[(|{")
        ):
            return True
        text = str(self.value)
        if not is_unknown(text):
            start = "^" if pattern.startswith("^") else ""
            end = "$" if pattern.endswith("$") else ""
            if pattern not in start + text + end:
                raise AssertionError(f"the pattern {pattern!r} does not match {text!r}")
        return True


def raises(expected: Any, *call: Any, match: Any = None, **kwargs: Any) -> Any:
    caught = ExceptionInfo(expected, match)
    if call:
        with caught:
            call[0](*call[1:], **kwargs)
    return caught


class approx:
    def __init__(self, expected: Any, rel: Any = None, abs: Any = None) -> None:
        self._expected = expected
        self._relative = 1e-6 if rel is None and abs is None else rel or 0
        self._absolute = 1e-12 if abs is None else abs

    def _is_near(self, found: Any, expected: Any) -> Any:
        if not is_unknown(expected) and isinstance(expected, (list, tuple)):
            return len(found) == len(expected) and all(map(self._is_near, found, expected))
        margin = max(self._relative * abs(expected), self._absolute)
        return expected - margin <= found <= expected + margin

    def __eq__(self, found: Any) -> Any:
        return self._is_near(found, self._expected)
