"""Stands in for what an imported program uses and nobody has defined, as the simulator does."""

import math
from typing import Any

from common import between, choose, io


class unknown:
    """Whatever is read from it is unknown too, and the same again. Its truth is chosen once."""

    def __init__(self, label: Any = "unknown", maker: Any = None, negates: Any = None) -> None:
        self._label, self._maker, self._negates = label, maker, negates
        self._truth: Any = None
        self._kept: Any = {}

    def _longer(self, tail: str) -> str:
        return self._label + tail if len(self._label.encode()) < 80 else self._label

    def _other(self, *operands: Any) -> Any:
        return unknown(self._label)

    def _answer(self, question: str, other: Any) -> Any:
        try:
            return self._kept.setdefault((question, other), self._other())
        except TypeError:
            return self._other()

    def _denial(self, question: str, other: Any) -> Any:
        return unknown(self._label, negates=self._answer(question, other))

    def _class(self) -> Any:
        members = {
            "__init__": lambda *arguments, **options: None,
            "__getattr__": lambda _, name: getattr(self, name),
        }
        return self._kept.setdefault("class", type(self._label, (Exception,), members))

    def _describe(self) -> str:
        return "<" + self._label + ">"

    __repr__ = __str__ = _describe

    def __format__(self, spec: str) -> str:
        return self._describe()

    def __getattr__(self, name: str) -> Any:
        return self._kept.setdefault(name, unknown(self._longer("." + name)))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return unknown(self._longer("()"), maker=self)

    def __bool__(self) -> bool:
        if self._negates is not None:
            return not self._negates
        if self._truth is None:
            self._truth = choose(2) == 0
        return self._truth

    def __hash__(self) -> int:
        return id(self) >> 4

    def __eq__(self, other: Any) -> Any:
        return self is other or self._answer("==", other)

    def __ne__(self, other: Any) -> Any:
        return self is not other and self._denial("==", other)

    def __lt__(self, other: Any) -> Any:
        return self is not other and self._answer("<", other)

    def __ge__(self, other: Any) -> Any:
        return self is other or self._denial("<", other)

    def __gt__(self, other: Any) -> Any:
        return self is not other and self._answer(">", other)

    def __le__(self, other: Any) -> Any:
        return self is other or self._denial(">", other)

    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _other
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _other
    __lshift__ = __rshift__ = __and__ = __or__ = __xor__ = __neg__ = __invert__ = _other
    __rlshift__ = __rrshift__ = __rand__ = __ror__ = __rxor__ = __enter__ = _other

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        pass

    def __contains__(self, item: Any) -> bool:
        return bool(self._answer("in", item))

    def __getitem__(self, key: Any) -> Any:
        return self._answer("[]", key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if self[key] is self[key]:
            self._kept["[]", key] = value

    def __iter__(self) -> Any:
        for _ in range(2):
            if choose(2):
                return
            yield self._other()

    def __await__(self) -> Any:
        return _awaitable(self).__await__()

    def __aenter__(self) -> Any:
        return _awaitable(self)

    def __aexit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        return io(self._label, 0.001, None)

    def __aiter__(self) -> Any:
        return _UnknownStream(iter(self))


class _UnknownStream:
    def __init__(self, items: Any) -> None:
        self.items = items

    async def __anext__(self) -> Any:
        await io("__anext__", 0.001, None)
        for item in self.items:
            return item
        raise StopAsyncIteration


def awaited(callee: Any, label: Any = None) -> Any:
    if not isinstance(callee, unknown):
        return callee
    call = unknown(label or callee._label)
    return lambda *arguments, **options: io(call._label, 0.001, None, call())


def called(callee: Any, label: str) -> Any:
    if not isinstance(callee, unknown):
        return callee
    return lambda *arguments, **options: unknown(label + "()", maker=callee)


def decorate(decorator: Any, function: Any) -> Any:
    return function if isinstance(decorator, unknown) else decorator(function)


def optional(name: str) -> None:
    pass


def unmodelled(reason: str) -> Any:
    return unknown()


def is_unknown(value: Any) -> bool:
    return isinstance(value, unknown)


def libm(name: str, *numbers: Any) -> Any:
    return _lenient(getattr(math, name))(*numbers)


def refuse(reason: Any) -> None:
    raise NotImplementedError(reason)


def _awaitable(value: Any) -> Any:
    return io(value._label, 0.001, None, value._other()) if isinstance(value, unknown) else value


def _seconds(value: Any) -> Any:
    return between(0.001, None) if isinstance(value, unknown) else value


def _milliseconds(value: Any) -> Any:
    return between(1, None) if isinstance(value, unknown) else value


def _classes(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple([_classes(item) for item in value])
    if isinstance(value, unknown):
        return (value if value._maker is None else value._maker)._class()
    return value


def _unpacked(value: Any, count: int) -> Any:
    return [value[index] for index in range(count)] if isinstance(value, unknown) else value


def _lenient_join(join: Any) -> Any:
    def call(parts: Any) -> Any:
        parts = [parts] if isinstance(parts, unknown) else list(parts)
        return _lenient(lambda *known: join(known))(*parts)

    return call


def _lenient(builtin: Any) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        if builtin is isinstance and not isinstance(arguments[0], unknown):
            return isinstance(arguments[0], _classes(arguments[1]))
        for value in arguments:
            if isinstance(value, unknown):
                is_kept = builtin in (len, isinstance, hasattr)
                return value._answer(repr(builtin), arguments[1:]) if is_kept else value._other()
        return builtin(*arguments, **options)

    return call
