"""The fixture of pytest-mock."""

from typing import Any
from unittest import mock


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

    def dict(self, *args: Any, **kwargs: Any) -> Any:
        return self.started(mock.patch.dict(*args, **kwargs))


class mocker:
    def __init__(self, run: Any) -> None:
        self.patch = Patcher(run)
        self.Mock = self.stub = mock.Mock
        self.MagicMock = mock.MagicMock
        self.AsyncMock = self.async_stub = mock.AsyncMock
        self.call = mock.call
        self.ANY = mock.ANY

    def spy(self, owner: Any, name: str) -> Any:
        return self.patch.object(owner, name, wraps=getattr(owner, name))
