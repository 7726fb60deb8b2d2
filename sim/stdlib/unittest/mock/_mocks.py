"""Mock and its kinds. Names of the model's own end in _, so that they hide no mocked attribute."""
# runtimes: ON_CPYTHON

import inspect
from typing import Any

from cancelsim import is_awaited as _is_awaited  # type: ignore[import-not-found]

from .._assertions import is_known as _is_known
from ._calls import Anything as _Anything
from ._calls import Call as _Call
from ._calls import Caller as _Caller
from ._calls import Sentinels as _Sentinels
from ._calls import has_calls as _has_calls

ANY: Any = _Anything()
call: Any = _Caller("")
sentinel: Any = _Sentinels()
DEFAULT: Any = sentinel.DEFAULT

_DELETED: Any = object()
_RECORDS = ("called", "call_count", "call_args", "call_args_list", "mock_calls", "method_calls")
_AWAIT_RECORDS = ("await_count", "await_args", "await_args_list")


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_exception(value: Any) -> bool:
    if isinstance(value, type) is True:
        return issubclass(value, BaseException)
    return isinstance(value, BaseException) is True


def _check(verdict: Any, complaint: str) -> None:
    if not verdict:
        raise AssertionError(complaint)


class NonCallableMock:
    def __new__(cls, /, *args: Any, **kwargs: Any) -> Any:
        # A class of its own takes the special methods and properties that are given to this one.
        return object.__new__(type(cls.__name__, (cls,), {}))

    def __init__(
        self,
        spec: Any = None,
        *,
        wraps: Any = None,
        name: str | None = None,
        spec_set: Any = None,
        unsafe: bool = False,
        **kwargs: Any,
    ) -> None:
        self._children_: dict[str, Any] = {}
        self._parent_: Any = None  # in a tuple, since a mock may be false
        self._name_ = name
        self._wraps_ = wraps
        self._effect_: Any = None
        self._result_ = DEFAULT
        self._is_sealed_ = False
        self._is_autospec_ = False
        self.mock_add_spec(spec if spec_set is None else spec_set, spec_set is not None)
        self._forget_()
        self.configure_mock(**kwargs)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        spec = self._spec_
        if spec is None or isinstance(spec, (list, tuple)):
            return type(self)
        return spec if isinstance(spec, type) else type(spec)

    def mock_add_spec(self, spec: Any, spec_set: bool = False) -> None:
        self._spec_ = spec if _is_known(spec) else None
        self._sets_only_spec_ = spec_set

    def configure_mock(self, /, **kwargs: Any) -> None:
        for path in sorted(kwargs, key=lambda path: path.count(".")):
            *owners, last = path.split(".")
            target = self
            for owner in owners:
                target = getattr(target, owner)
            setattr(target, last, kwargs[path])

    def attach_mock(self, mock: Any, attribute: str) -> None:
        mock._parent_ = mock._name_ = None
        setattr(self, attribute, mock)

    def _forget_(self) -> None:
        self.called = False
        self.call_count = 0
        self.call_args: Any = None
        self.call_args_list: list[_Call] = []
        self.mock_calls: list[_Call] = []
        self.method_calls: list[_Call] = []

    def reset_mock(self, *, return_value: bool = False, side_effect: bool = False) -> None:
        self._forget_()
        if return_value:
            self._result_ = DEFAULT
        if side_effect:
            self._effect_ = None
        for child in (*self._children_.values(), self._result_):
            if isinstance(child, NonCallableMock) is True and child._line_()[1:2] == [self]:
                child.reset_mock(return_value=return_value, side_effect=side_effect)

    def _spec_has_(self, name: str) -> bool:
        if isinstance(self._spec_, (list, tuple)):
            return name in self._spec_
        return self._spec_ is None or hasattr(self._spec_, name) is not False

    def _child_class_(self, name: str) -> Any:
        return Mock

    def _new_child_(self, name: str) -> Any:
        member = None
        if name != "()" and not isinstance(self._spec_, (list, tuple)) and self._spec_ is not None:
            member = getattr(self._spec_, name, None)
        if member is not None and inspect.iscoroutinefunction(member) is True:
            child = AsyncMock()
        elif self._is_autospec_ and member is not None:
            child = create_autospec(member)
        else:
            child = self._child_class_(name)()
        if self._wraps_ is not None and name != "()" and not _is_special(name):
            child._wraps_ = getattr(self._wraps_, name)
        return self._adopt_(child, name)

    def _adopt_(self, value: Any, name: str) -> Any:
        is_free = isinstance(value, NonCallableMock) is True and not (
            value._parent_ or value._name_
        )
        if is_free and value not in self._line_():
            value._parent_ = (self,)
            value._name_ = name
        return value

    def _line_(self) -> list[Any]:
        return [self, *self._parent_[0]._line_()] if self._parent_ else [self]

    def __getattr__(self, name: str) -> Any:
        if self._children_.get(name) is _DELETED or _is_special(name) or name[0] == "_" == name[-1]:
            raise AttributeError(name)
        if name not in self._children_:
            if self._is_sealed_ or not self._spec_has_(name):
                raise AttributeError(f"Mock object has no attribute {name!r}")
            if name.startswith(("assert", "assret")) and self._spec_ is None:
                raise AttributeError(f"{name!r} is not a valid assertion")
            self._children_[name] = self._new_child_(name)
        return self._children_[name]

    def __setattr__(self, name: str, value: Any) -> None:
        is_own = name[0] == "_" and name[-1] == "_" and not _is_special(name)
        if is_own or name in (*_RECORDS, *_AWAIT_RECORDS, "return_value", "side_effect"):
            object.__setattr__(self, name, value)
        elif self._sets_only_spec_ and not self._spec_has_(name):
            raise AttributeError(f"Mock object has no attribute {name!r}")
        elif _is_special(name) and callable(value):
            setattr(type(self), name, self._adopt_(value, name))
        else:
            self._children_[name] = self._adopt_(value, name)
            object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        self.__dict__.pop(name, None)
        self._children_[name] = _DELETED

    @property
    def return_value(self) -> Any:
        if self._result_ is DEFAULT and self._wraps_ is None:
            self._result_ = self._new_child_("()")
        return self._result_

    @return_value.setter
    def return_value(self, value: Any) -> None:
        self._result_ = self._adopt_(value, "()")

    @property
    def side_effect(self) -> Any:
        return self._effect_

    @side_effect.setter
    def side_effect(self, effect: Any) -> None:
        is_single = effect is None or _is_exception(effect) or callable(effect) is not False
        self._effect_ = effect if is_single else iter(effect)

    def _path_(self) -> str:
        if not self._parent_:
            return self._name_ or "mock"
        return f"{self._parent_[0]._path_()}{'' if self._name_ == '()' else '.'}{self._name_}"

    def __repr__(self) -> str:
        name = "" if self._path_() == "mock" else f" name={self._path_()!r}"
        return f"<{type(self).__name__}{name} id='1'>"

    def _check_count_(self, count: int, wanted: int | None, verb: str) -> None:
        """None wants one or more."""
        complaint = f"Expected {self._path_()!r} to have been {verb}"
        if wanted is None:
            _check(count, f"{complaint}.")
        else:
            _check(count == wanted, f"{complaint} {wanted} times, and not {count}.")

    def _check_among_(self, calls: list[_Call], args: Any, kwargs: Any) -> None:
        wanted = _Call(None, args, kwargs)
        if wanted not in calls:
            raise AssertionError(f"expected {wanted._text_(self._path_())}, and found {calls}")

    def assert_called(self) -> None:
        self._check_count_(self.call_count, None, "called")

    def assert_called_once(self) -> None:
        self._check_count_(self.call_count, 1, "called")

    def assert_not_called(self) -> None:
        self._check_count_(self.call_count, 0, "called")

    def assert_called_with(self, /, *args: Any, **kwargs: Any) -> None:
        self._check_among_(self.call_args_list[-1:], args, kwargs)

    def assert_called_once_with(self, /, *args: Any, **kwargs: Any) -> None:
        self.assert_called_once()
        self.assert_called_with(*args, **kwargs)

    def assert_any_call(self, /, *args: Any, **kwargs: Any) -> None:
        self._check_among_(self.call_args_list, args, kwargs)

    def assert_has_calls(self, calls: Any, any_order: bool = False) -> None:
        _check(_has_calls(self.mock_calls, list(calls), any_order), "Calls not found.")


class Mock(NonCallableMock):
    def __init__(
        self, spec: Any = None, side_effect: Any = None, return_value: Any = DEFAULT, **kwargs: Any
    ) -> None:
        settings = {path: kwargs.pop(path) for path in list(kwargs) if "." in path}
        super().__init__(spec, side_effect=side_effect, return_value=return_value, **kwargs)
        self.configure_mock(**settings)

    def _record_(self, args: Any, kwargs: Any) -> None:
        self.called = True
        self.call_count += 1
        self.call_args = _Call(None, args, kwargs)
        self.call_args_list.append(self.call_args)
        path = ""
        for mock in self._line_():
            mock.mock_calls.append(_Call(path, args, kwargs))
            if path and "()" not in path and "__" not in path:
                mock.method_calls.append(mock.mock_calls[-1])
            path = f"{mock._name_}{'.' if path[:1] not in '(' else ''}{path}"

    def _apply_effect_(self, args: Any, kwargs: Any, exhausted: type[Exception]) -> Any:
        effect = self._effect_
        if effect is None:
            return DEFAULT
        if _is_exception(effect):
            raise effect
        if callable(effect) is not False:
            return effect(*args, **kwargs)
        result = next(effect, exhausted)
        if _is_exception(result):
            raise result
        return result

    def _is_passed_on_(self) -> bool:
        return self._result_ is DEFAULT and self._wraps_ is not None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self._record_(args, kwargs)
        result = self._apply_effect_(args, kwargs, StopIteration)
        if not _is_known(result) or result is not DEFAULT:
            return result
        return self._wraps_(*args, **kwargs) if self._is_passed_on_() else self.return_value


async def _iterate(items: Any) -> Any:
    for item in items:
        yield item


class _Special:
    """A special method, which is a mock that is made when it is first used."""

    def __init__(self, result: Any = DEFAULT, convert: Any = None) -> None:
        self.result = result
        self.convert = convert

    def __set_name__(self, owner: Any, name: str) -> None:
        self.name = name

    def __get__(self, mock: Any, owner: Any = None) -> Any:
        if mock is None:
            return self
        if not mock._spec_has_(self.name):
            raise AttributeError(self.name)
        is_awaited = self.name in ("__aenter__", "__aexit__", "__anext__")
        method: Any = AsyncMock() if is_awaited else MagicMock()
        method.return_value = self.result
        if self.convert:
            method.side_effect = lambda: self.convert(method.return_value)
        setattr(mock, self.name, method)
        return method


class _Specials:
    __enter__ = _Special()
    __exit__ = _Special(False)
    __aenter__ = _Special()
    __aexit__ = _Special(False)
    __iter__ = _Special((), iter)
    __aiter__ = _Special((), _iterate)
    __next__ = _Special()
    __anext__ = _Special()
    __len__ = _Special(0)
    __contains__ = _Special(False)
    __getitem__ = _Special()
    __setitem__ = _Special()
    __delitem__ = _Special()
    __int__ = _Special(1)
    __float__ = _Special(1.0)
    __add__ = _Special()
    __sub__ = _Special()
    __mul__ = _Special()
    __truediv__ = _Special()

    def __bool__(self) -> bool:
        return True

    def _child_class_(self, name: str) -> Any:
        return MagicMock


class NonCallableMagicMock(_Specials, NonCallableMock):
    pass


class MagicMock(_Specials, Mock):
    pass


class AsyncMock(_Specials, Mock):
    _is_coroutine_function_ = True

    def _forget_(self) -> None:
        super()._forget_()
        self.await_count = 0
        self.await_args: Any = None
        self.await_args_list: list[_Call] = []

    def _child_class_(self, name: str) -> Any:
        return AsyncMock if self._spec_ is None or name == "()" else MagicMock

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self._record_(args, kwargs)
        return self._execute_mock_call(args, kwargs)

    async def _execute_mock_call(self, args: Any, kwargs: Any) -> Any:
        self.await_count += 1
        self.await_args = _Call(None, args, kwargs)
        self.await_args_list.append(self.await_args)
        result = self._apply_effect_(args, kwargs, StopAsyncIteration)
        if inspect.iscoroutinefunction(self._effect_) is True:
            result = await result
        if not _is_known(result) or result is not DEFAULT:
            return result
        if not self._is_passed_on_():
            return self.return_value
        result = self._wraps_(*args, **kwargs)
        return await result if inspect.iscoroutinefunction(self._wraps_) is True else result

    def assert_awaited(self) -> None:
        self._check_count_(self.await_count, None, "awaited")

    def assert_awaited_once(self) -> None:
        self._check_count_(self.await_count, 1, "awaited")

    def assert_not_awaited(self) -> None:
        self._check_count_(self.await_count, 0, "awaited")

    def assert_awaited_with(self, /, *args: Any, **kwargs: Any) -> None:
        self._check_among_(self.await_args_list[-1:], args, kwargs)

    def assert_awaited_once_with(self, /, *args: Any, **kwargs: Any) -> None:
        self.assert_awaited_once()
        self.assert_awaited_with(*args, **kwargs)

    def assert_any_await(self, /, *args: Any, **kwargs: Any) -> None:
        self._check_among_(self.await_args_list, args, kwargs)

    def assert_has_awaits(self, calls: Any, any_order: bool = False) -> None:
        _check(_has_calls(self.await_args_list, list(calls), any_order), "Awaits not found.")


class _EitherMock(AsyncMock):
    """It replaces what is unknown, and so is a coroutine function only where it is awaited."""

    def _child_class_(self, name: str) -> Any:
        return MagicMock

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        maker: Any = AsyncMock if _is_awaited() else Mock
        return maker.__call__(self, *args, **kwargs)


class PropertyMock(Mock):
    def _child_class_(self, name: str) -> Any:
        return MagicMock

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self()

    def __set__(self, instance: Any, value: Any) -> None:
        self(value)


def create_autospec(
    spec: Any, spec_set: bool = False, instance: bool = False, **kwargs: Any
) -> Any:
    """It has the attributes of `spec`, but checks no call against a signature."""
    if inspect.iscoroutinefunction(spec) is True:
        return AsyncMock(**kwargs)
    is_class = isinstance(spec, type) is True
    if not is_class and (callable(spec) is not False or isinstance(spec, property)):
        return MagicMock(**kwargs)
    mock: Any = MagicMock() if is_class and not instance else NonCallableMagicMock()
    mock.mock_add_spec(spec, spec_set)
    mock._is_autospec_ = True
    if is_class and not instance:
        mock.return_value = create_autospec(spec, spec_set, True)
    mock.configure_mock(**kwargs)
    return mock


def seal(mock: Any) -> None:
    mock._is_sealed_ = True
    for child in mock._children_.values():
        if isinstance(child, NonCallableMock) is True and child._parent_:
            seal(child)
