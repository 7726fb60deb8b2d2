"""The assertions of a TestCase. One about an unknown value cannot be judged, so it holds."""

from collections.abc import Callable
from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

from ..regex import search


def is_known(value: Any) -> bool:
    return not is_unknown(value)


def is_false(verdict: Any) -> bool:
    return is_known(verdict) and not verdict


def is_true(verdict: Any) -> bool:
    return is_known(verdict) and bool(verdict)


def name_of(classes: Any) -> str:
    return str(classes) if isinstance(classes, tuple) else str(classes.__name__)


class Raises:
    def __init__(self, test: "Assertions", expected: Any, pattern: Any, message: Any) -> None:
        self.test = test
        self._expects_ = expected
        self.pattern = pattern
        self.message = message
        self.culprit = ""

    def __enter__(self) -> "Raises":
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        if kind is None:
            self.test._fail_(self.message, f"{name_of(self._expects_)} not raised{self.culprit}")
        if is_false(isinstance(error, self._expects_)):
            return False
        self.exception = error
        if self.pattern is not None and is_false(search(self.pattern, str(error))):
            self.test._fail_(self.message, f'"{self.pattern}" does not match "{error}"')
        return True


class Unwatched:
    """Logs and warnings are not modelled, so what a block is said to give of them is unknown."""

    def __enter__(self) -> Any:
        return unknown("what was logged or warned of")

    def __exit__(self, *_: object) -> None:
        pass


def around(manager: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The manager, or the call that is given with it made inside it."""
    if not args:
        return manager
    with manager:
        args[0](*args[1:], **kwargs)
    return None


def are_close(first: Any, second: Any, places: int | None, delta: Any) -> Any:
    if is_true(first == second):
        return True
    if delta is not None:
        return abs(first - second) <= delta
    return round(abs(first - second), 7 if places is None else places) == 0


class Assertions:
    failureException: Any = AssertionError
    longMessage = True
    maxDiff: int | None = 640

    def fail(self, msg: Any = None) -> None:
        raise self.failureException(msg)

    def _fail_(self, message: Any, standard: str) -> None:
        if message is None:
            self.fail(standard)
        self.fail(f"{standard} : {message}" if self.longMessage else message)

    def _check_(self, verdict: Any, message: Any, complaint: str, *operands: Any) -> None:
        if is_false(verdict):
            self._fail_(message, complaint.format(*[repr(operand) for operand in operands]))

    def _check_not_(self, verdict: Any, message: Any, complaint: str, *operands: Any) -> None:
        self._check_(not is_true(verdict), message, complaint, *operands)

    def _check_identity_(self, first: Any, second: Any, wanted: bool, *failure: Any) -> None:
        if is_known(first) and is_known(second):
            self._check_((first is second) == wanted, *failure, first, second)

    def assertTrue(self, expr: Any, msg: Any = None) -> None:
        self._check_(expr, msg, "{} is not true", expr)

    def assertFalse(self, expr: Any, msg: Any = None) -> None:
        self._check_not_(expr, msg, "{} is not false", expr)

    def assertEqual(self, first: Any, second: Any, msg: Any = None) -> None:
        self._check_(first == second, msg, "{} != {}", first, second)

    def assertNotEqual(self, first: Any, second: Any, msg: Any = None) -> None:
        self._check_(first != second, msg, "{} == {}", first, second)

    def assertLess(self, a: Any, b: Any, msg: Any = None) -> None:
        self._check_(a < b, msg, "{} not less than {}", a, b)

    def assertLessEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        self._check_(a <= b, msg, "{} not less than or equal to {}", a, b)

    def assertGreater(self, a: Any, b: Any, msg: Any = None) -> None:
        self._check_(a > b, msg, "{} not greater than {}", a, b)

    def assertGreaterEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        self._check_(a >= b, msg, "{} not greater than or equal to {}", a, b)

    def assertIs(self, expr1: Any, expr2: Any, msg: Any = None) -> None:
        self._check_identity_(expr1, expr2, True, msg, "{} is not {}")

    def assertIsNot(self, expr1: Any, expr2: Any, msg: Any = None) -> None:
        self._check_identity_(expr1, expr2, False, msg, "unexpectedly identical: {}")

    def assertIsNone(self, obj: Any, msg: Any = None) -> None:
        self._check_identity_(obj, None, True, msg, "{} is not None")

    def assertIsNotNone(self, obj: Any, msg: Any = None) -> None:
        self._check_identity_(obj, None, False, msg, "unexpectedly None")

    def assertIn(self, member: Any, container: Any, msg: Any = None) -> None:
        if is_known(member) and is_known(container):
            self._check_(member in container, msg, "{} not found in {}", member, container)

    def assertNotIn(self, member: Any, container: Any, msg: Any = None) -> None:
        if is_known(member) and is_known(container):
            complaint = "{} unexpectedly found in {}"
            self._check_not_(member in container, msg, complaint, member, container)

    def assertIsInstance(self, obj: Any, cls: Any, msg: Any = None) -> None:
        if is_known(cls):
            self._check_(isinstance(obj, cls), msg, "{} is not an instance of {}", obj, cls)

    def assertNotIsInstance(self, obj: Any, cls: Any, msg: Any = None) -> None:
        self._check_not_(isinstance(obj, cls), msg, "{} is an instance of {}", obj, cls)

    def assertIsSubclass(self, cls: Any, superclass: Any, msg: Any = None) -> None:
        self._check_(
            issubclass(cls, superclass), msg, "{} is not a subclass of {}", cls, superclass
        )

    def assertHasAttr(self, obj: Any, name: str, msg: Any = None) -> None:
        self._check_(hasattr(obj, name), msg, "{} has no attribute {}", obj, name)

    def assertNotHasAttr(self, obj: Any, name: str, msg: Any = None) -> None:
        self._check_not_(hasattr(obj, name), msg, "{} unexpectedly has attribute {}", obj, name)

    def assertStartsWith(self, s: Any, prefix: Any, msg: Any = None) -> None:
        self._check_(s.startswith(prefix), msg, "{} doesn't start with {}", s, prefix)

    def assertEndsWith(self, s: Any, suffix: Any, msg: Any = None) -> None:
        self._check_(s.endswith(suffix), msg, "{} doesn't end with {}", s, suffix)

    def assertAlmostEqual(
        self, first: Any, second: Any, places: int | None = None, msg: Any = None, delta: Any = None
    ) -> None:
        self._check_(are_close(first, second, places, delta), msg, "{} != {}", first, second)

    def assertNotAlmostEqual(
        self, first: Any, second: Any, places: int | None = None, msg: Any = None, delta: Any = None
    ) -> None:
        self._check_not_(are_close(first, second, places, delta), msg, "{} == {}", first, second)

    def assertSequenceEqual(
        self, seq1: Any, seq2: Any, msg: Any = None, seq_type: Any = None
    ) -> None:
        if seq_type is not None:
            self.assertIsInstance(seq1, seq_type, msg)
            self.assertIsInstance(seq2, seq_type, msg)
        if is_known(seq1) and is_known(seq2):
            self.assertEqual(list(seq1), list(seq2), msg)

    def assertListEqual(self, list1: Any, list2: Any, msg: Any = None) -> None:
        self.assertSequenceEqual(list1, list2, msg, list)

    def assertTupleEqual(self, tuple1: Any, tuple2: Any, msg: Any = None) -> None:
        self.assertSequenceEqual(tuple1, tuple2, msg, tuple)

    def assertSetEqual(self, set1: Any, set2: Any, msg: Any = None) -> None:
        self.assertEqual(set1, set2, msg)

    def assertDictEqual(self, d1: Any, d2: Any, msg: Any = None) -> None:
        self.assertEqual(d1, d2, msg)

    def assertMultiLineEqual(self, first: Any, second: Any, msg: Any = None) -> None:
        self.assertEqual(first, second, msg)

    def assertCountEqual(self, first: Any, second: Any, msg: Any = None) -> None:
        if is_known(first) and is_known(second):
            ones, others = list(first), list(second)
            counts = [ones.count(item) == others.count(item) for item in ones + others]
            self._check_(all(counts), msg, "Element counts were not equal: {} and {}", ones, others)

    def assertRegex(self, text: Any, expected_regex: Any, msg: Any = None) -> None:
        complaint = "Regex didn't match: {} not found in {}"
        self._check_(search(expected_regex, text), msg, complaint, expected_regex, text)

    def assertNotRegex(self, text: Any, unexpected_regex: Any, msg: Any = None) -> None:
        complaint = "Regex matched: {} in {}"
        self._check_not_(search(unexpected_regex, text), msg, complaint, unexpected_regex, text)

    def assertRaises(self, expected_exception: Any, *args: Any, **kwargs: Any) -> Any:
        return self.assertRaisesRegex(expected_exception, None, *args, **kwargs)

    def assertRaisesRegex(
        self, expected_exception: Any, expected_regex: Any, *args: Any, **kwargs: Any
    ) -> Any:
        message = None if args else kwargs.get("msg")
        raises = Raises(self, expected_exception, expected_regex, message)
        if args and isinstance(getattr(args[0], "__name__", None), str) is True:
            raises.culprit = f" by {args[0].__name__}"
        return around(raises, args, kwargs)

    def assertWarns(self, expected_warning: Any, *args: Callable[..., Any], **kwargs: Any) -> Any:
        return around(Unwatched(), args, kwargs)

    def assertWarnsRegex(
        self, expected_warning: Any, expected_regex: Any, *args: Any, **kwargs: Any
    ) -> Any:
        return around(Unwatched(), args, kwargs)

    def assertLogs(self, logger: Any = None, level: Any = None) -> Unwatched:
        return Unwatched()

    def assertNoLogs(self, logger: Any = None, level: Any = None) -> Unwatched:
        return Unwatched()
