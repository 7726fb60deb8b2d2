"""The abstract classes that programs test for or inherit from."""
# runtimes: ON_CPYTHON

from typing import Any

from ._errors import EndOfStream
from ._scopes import CancelScope as CancelScope
from ._tasks import _TaskGroup as TaskGroup  # noqa: F401


class AsyncResource:
    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self: Any, *_: object) -> None:
        await self.aclose()


class ObjectSendStream(AsyncResource):
    pass


class ObjectReceiveStream(AsyncResource):
    def __aiter__(self) -> Any:
        return self

    async def __anext__(self: Any) -> Any:
        try:
            return await self.receive()
        except EndOfStream:
            raise StopAsyncIteration from None
