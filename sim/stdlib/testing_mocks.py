"""The fixture of pytest-mock."""

import inspect
from typing import Any
from unittest import mock

from cancelsim import unknown  # type: ignore[import-not-found]


class Patcher:
    def __init__(self, run: Any) -> None:
        self.finalizers = run.finalizers

    def started(self, patch: Any) -> Any:
        self.finalizers.append(patch.stop)
        return patch.start()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.started(mock.patch(*args, **kwargs))

    def object(self, *args: Any, **kwargs: Any) -> Any:
        return self.started(mock.patch.object(*args, **kwargs))

    def multiple(self, *args: Any, **kwargs: Any) -> Any:
        return self.started(mock.patch.multiple(*args, **kwargs))

    def dict(self, *args: Any, **kwargs: Any) -> Any:
        return self.started(mock.patch.dict(*args, **kwargs))


class mocker:
    def __init__(self, run: Any) -> None:
        self.patch = Patcher(run)
        self.Mock = self.stub = mock.Mock
        self.NonCallableMock = mock.NonCallableMock
        self.PropertyMock = mock.PropertyMock
        self.create_autospec = mock.create_autospec
        self.stopall = mock.patch.stopall
        self.seal = mock.seal
        self.sentinel = mock.sentinel
        self.DEFAULT = mock.DEFAULT
        self.MagicMock = mock.MagicMock
        self.AsyncMock = self.async_stub = mock.AsyncMock
        self.call = mock.call
        self.ANY = mock.ANY

    def __getattr__(self, name: str) -> Any:
        return unknown(f"mocker.{name}")

    def spy(self, owner: Any, name: str) -> Any:
        real = getattr(owner, name)

        def plain(*args: Any, **kwargs: Any) -> Any:
            spy.spy_return = real(*args, **kwargs)
            return spy.spy_return

        async def awaiting(*args: Any, **kwargs: Any) -> Any:
            spy.spy_return = await real(*args, **kwargs)
            return spy.spy_return

        effect = awaiting if inspect.iscoroutinefunction(real) is True else plain
        spy = self.patch.object(owner, name, autospec=True, side_effect=effect, spy_return=None)
        return spy
