"""patch and its forms."""
# runtimes: ON_CPYTHON

import inspect
import os
from functools import wraps
from typing import Any

from cancelsim import refuse, unmodelled  # type: ignore[import-not-found]

from .._assertions import is_known as _is_known
from ._mocks import DEFAULT as _DEFAULT
from ._mocks import AsyncMock as _AsyncMock
from ._mocks import MagicMock as _MagicMock
from ._mocks import _EitherMock
from ._mocks import create_autospec as _create_autospec

_ABSENT: Any = object()
_started: list[Any] = []


class _Patch:
    gives_argument = False

    def __enter__(self) -> Any:
        raise NotImplementedError

    def __exit__(self, *_: object) -> None:
        raise NotImplementedError

    def start(self) -> Any:
        entered = self.__enter__()
        _started.append(self)
        return entered

    def stop(self) -> None:
        if self in _started:
            _started.remove(self)
            self.__exit__()

    def __call__(self, test: Any) -> Any:
        if isinstance(test, type):
            for name in [name for name in vars(test) if name.startswith("test")]:
                setattr(test, name, self(getattr(test, name)))
            return test
        if hasattr(test, "_patches_") is not True:
            test = _patchable(test)
        test._patches_.append(self)
        return test


def _patchable(function: Any) -> Any:
    patches: list[_Patch] = []

    def start() -> list[Any]:
        entered = [(patch.gives_argument, patch.__enter__()) for patch in patches]
        return [mock for is_argument, mock in entered if is_argument]

    def stop() -> None:
        for patch in reversed(patches):
            patch.__exit__()

    def plain(*args: Any, **kwargs: Any) -> Any:
        mocks = start()
        try:
            return function(*args, *mocks, **kwargs)
        finally:
            stop()

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        mocks = start()
        try:
            return await function(*args, *mocks, **kwargs)
        finally:
            stop()

    patched: Any = wraps(function)(awaiting if inspect.iscoroutinefunction(function) else plain)
    patched._patches_ = patches
    return patched


class _Replacement(_Patch):
    """Of one attribute. `find_owner` is called each time that it starts."""

    def __init__(
        self,
        find_owner: Any,
        attribute: str,
        new: Any = _DEFAULT,
        spec: Any = None,
        create: bool = False,
        spec_set: Any = None,
        autospec: Any = None,
        new_callable: Any = None,
        **kwargs: Any,
    ) -> None:
        self.find_owner = find_owner
        self.attribute = attribute
        self.new = new
        self.gives_argument = _is_known(new) and new is _DEFAULT
        self.specs = {"spec": spec, "spec_set": spec_set}
        self.may_create = create
        self.autospec = autospec
        self.new_callable = new_callable
        self.settings = kwargs

    def mock_for(self, original: Any) -> Any:
        if self.autospec:
            spec = original if self.autospec is True else self.autospec
            return _create_autospec(spec, **self.settings)
        specs = {
            key: original if spec is True else spec for key, spec in self.specs.items() if spec
        }
        if self.new_callable:
            return self.new_callable(**specs, **self.settings)
        maker: Any = _AsyncMock if inspect.iscoroutinefunction(original) is True else _MagicMock
        if not _is_known(original):
            maker = _EitherMock
        return maker(name=self.attribute, **specs, **self.settings)

    def __enter__(self) -> Any:
        owner = self.owner = self.find_owner()
        original = getattr(owner, self.attribute, _ABSENT)
        if _is_known(original) and original is _ABSENT and not self.may_create:
            raise AttributeError(f"the target does not have the attribute {self.attribute!r}")
        # A class's own member is put back as it was, and not as it is read.
        members = vars(owner) if isinstance(owner, type) is True else {}
        self.original = members.get(self.attribute, original)
        new = self.mock_for(original) if self.gives_argument else self.new
        if self.autospec and isinstance(owner, type) is True and callable(self.original):
            setattr(owner, self.attribute, lambda *args, **kwargs: new(*args, **kwargs))
        else:
            setattr(owner, self.attribute, new)
        return new

    def __exit__(self, *_: object) -> None:
        if _is_known(self.original) and self.original is _ABSENT:
            delattr(self.owner, self.attribute)
        else:
            setattr(self.owner, self.attribute, self.original)


class _Entries(_Patch):
    def __init__(self, in_dict: Any, values: Any = (), clear: bool = False, **kwargs: Any) -> None:
        if isinstance(in_dict, str) is True:
            in_dict = os.environ if in_dict == "os.environ" else unmodelled(f"the dict {in_dict}")
        environ: Any = os.environ
        self.target = environ._settled if _is_known(in_dict) and in_dict is environ else in_dict
        self.values = {**dict(values), **kwargs}
        self.clears = clear

    def __enter__(self) -> Any:
        self.original = self.target.copy()
        if self.clears:
            self.target.clear()
        self.target.update(self.values)
        return self.target

    def __exit__(self, *_: object) -> None:
        self.target.clear()
        self.target.update(self.original)


class _Several(_Patch):
    def __init__(self, target: Any, /, create: bool = False, **values: Any) -> None:
        self.parts = [
            _Replacement(lambda: target, name, new, create=create) for name, new in values.items()
        ]

    def __enter__(self) -> Any:
        made = [(part, part.__enter__()) for part in self.parts]
        return {part.attribute: new for part, new in made if part.gives_argument}

    def __exit__(self, *_: object) -> None:
        for part in reversed(self.parts):
            part.__exit__()


class _Patcher:
    dict = _Entries
    multiple = _Several

    def __call__(self, target: str, /, *args: Any, **kwargs: Any) -> _Patch:
        def find_owner() -> None:
            refuse("this target of patch() is not modelled; use patch.object")

        return _Replacement(find_owner, target.rpartition(".")[2], *args, **kwargs)

    def object(self, target: Any, attribute: str, *args: Any, **kwargs: Any) -> _Patch:
        return _Replacement(lambda: target, attribute, *args, **kwargs)

    def stopall(self) -> None:
        while _started:
            _started[-1].stop()


patch: Any = _Patcher()
