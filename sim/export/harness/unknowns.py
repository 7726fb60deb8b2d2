"""Stands in for what an imported program uses and nobody has defined, as the simulator does."""

import math
from typing import Any

from common import _class_named, _error_named, _last_name, _next_use, _run, between, choose, io


class unknown:
    """Whatever is read from it is unknown too, and the same again. Its truth is chosen once."""

    def __init__(self, label: Any = "unknown", maker: Any = None, negates: Any = None) -> None:
        self._label, self._maker, self._negates = label, maker, negates
        self._truth: Any = None
        self._kept: Any = {}
        self._is_text = False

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
        cls = _class_named(_last_name(self._label))
        cls.__getattr__ = lambda _, name: getattr(self, name)
        return cls

    def _asked(self, ordinary: bool) -> bool:
        return choose(2) == 0 if _run.uses is None else _next_use("answers", self._label, ordinary)

    def _describe(self) -> str:
        _run.described = self._label if self._is_text else "<" + self._label + ">"
        return _run.described

    __repr__ = __str__ = _describe

    def __format__(self, spec: str) -> str:
        return self._describe()

    def __getattr__(self, name: str) -> Any:
        return self._kept.setdefault(name, unknown(self._longer("." + name)))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return _result_of(self, self._label)

    def __bool__(self) -> bool:
        if self._negates is not None:
            return not self._negates
        if self._truth is None:
            self._truth = self._asked(True)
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
        for _ in range(2 if _run.uses is None else 8):
            if not self._asked(False):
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
    return lambda *arguments, **options: io(
        call._label, 0.001, None, unknown(call._longer("()"), call)
    )


def called(callee: Any, label: str) -> Any:
    if not isinstance(callee, unknown):
        return callee
    return lambda *arguments, **options: _result_of(callee, label)


def _result_of(callee: Any, label: str) -> Any:
    error = _next_use("errors", label, None)
    if error:
        raise _error_named(error)
    return unknown(unknown(label)._longer("()"), maker=callee)


def _is(one: Any, other: Any) -> bool:
    for value in one, other:
        if isinstance(value, unknown):
            return _next_use("identities", value._label, one is other)
    return one is other


def _text(made: Any) -> Any:
    """Text that was made from an unknown is unknown."""
    if not isinstance(made, str) or not _run.described or _run.described not in made:
        return made
    text = unknown(made)
    text._is_text = True
    return text


def _filled(template: Any, values: Any) -> Any:
    for value in values if isinstance(values, tuple) else [values]:
        if isinstance(value, unknown):
            return value._other()
    return template % values


def _text_method(owner: Any, name: str) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        parts = arguments
        if name == "join" and len(arguments) == 1 and not isinstance(arguments[0], unknown):
            arguments = (parts := tuple(arguments[0]),)
        for value in parts:
            if isinstance(value, unknown):
                return value._other()
        return getattr(owner, name)(*arguments, **options)

    return call if isinstance(owner, (str, bytes, bytearray)) else getattr(owner, name)


def decorate(decorator: Any, function: Any) -> Any:
    return function if isinstance(decorator, unknown) else decorator(function)


def optional(name: str) -> None:
    if _last_name(name) in (_run.uses or {}).get("installed", ()):
        raise getattr(__import__("builtins"), "ModuleNotFoundError", ImportError)(name)


def _guess(surprise: str) -> bool:
    name = "".join([each if each.isalpha() or each.isdigit() else "_" for each in surprise])
    return name in (_run.uses or {}).get("guesses", ())


def _is_awaited() -> bool:
    return False


def _is_open(mapping: Any) -> bool:
    return False


def _presumed(doubt: str, label: str, value: Any) -> Any:
    return value


def _made_up(cls: Any) -> Any:
    """An instance whose constructor has not run, and whose attributes are made on first use."""
    if not isinstance(cls, type) or issubclass(cls, BaseException):
        return unknown(getattr(cls, "__name__", "unknown"))

    def make(self: Any, name: str) -> Any:
        for base in getattr(cls, "__mro__", [cls]):
            if name in getattr(base, "__makers__", ()):
                object.__setattr__(self, name, base.__makers__[name](self))
                return getattr(self, name)
        return unknown("self." + name)

    return object.__new__(type(cls.__name__, (cls,), {"__getattr__": make}))


def _reported(name: str, value: Any) -> Any:
    return value


def _forgive() -> None:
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


def _limit(value: Any, second: int = 1) -> Any:
    """A plain run is patient. A witness says how long the timeout is."""
    return between(3600 * second, None) if isinstance(value, unknown) else value


def _limit_ms(value: Any) -> Any:
    return _limit(value, 1000)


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
