"""The two ends of a memory object stream."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

from ..._values import Counted
from .._errors import BrokenResourceError, ClosedResourceError, EndOfStream, WouldBlock
from .._scopes import _cancelled_scope, _is_cancel_under_way, _scope_of
from ..abc import ObjectReceiveStream, ObjectSendStream


class _Channel:
    def __init__(self, capacity: Any) -> None:
        self.capacity = capacity
        self.items: Any = []
        self.senders: Any = []  # of _Waiter
        self.receivers: Any = []
        self.open_ends = {"send": 0, "receive": 0}


class _Waiter:
    def __init__(self, line: Any, *item: Any) -> None:
        self.task = asyncio.current_task()
        self.item = item  # one, or none
        self.woken = asyncio.Event()
        self.line = line
        line.append(self)

    async def wait(self) -> None:
        try:
            await self.woken.wait()
        finally:
            if self in self.line:
                self.line.remove(self)

    def is_being_cancelled(self) -> bool:
        return (
            _is_cancel_under_way(self.task)
            or _cancelled_scope(_scope_of.get(self.task)) is not None
        )


class _End(Counted):
    _is_link_ = True
    _side = ""
    _closed = False

    def __init__(self, channel: _Channel) -> None:
        self._channel = channel
        channel.open_ends[self._side] += 1

    def _require_open(self) -> None:
        if self._closed:
            raise ClosedResourceError

    def clone(self) -> Any:
        self._require_open()
        return type(self)(self._channel)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        channel = self._channel
        channel.open_ends[self._side] -= 1
        if not channel.open_ends[self._side]:
            for waiter in channel.receivers if self._side == "send" else channel.senders:
                waiter.woken.set()

    async def aclose(self) -> None:
        self.close()

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class MemoryObjectReceiveStream(_End, ObjectReceiveStream):
    _side = "receive"

    def receive_nowait(self) -> Any:
        self._require_open()
        channel = self._channel
        if channel.senders:
            sender = channel.senders.pop(0)
            channel.items.append(sender.item[0])
            sender.item = ()
            sender.woken.set()
        if not channel.items:
            raise WouldBlock if channel.open_ends["send"] else EndOfStream
        return channel.items.pop(0)

    async def receive(self) -> Any:
        await asyncio.sleep(0)
        channel = self._channel
        if self._closed or channel.items or channel.senders or not channel.open_ends["send"]:
            return self.receive_nowait()
        receiver = _Waiter(channel.receivers)
        await receiver.wait()
        if not receiver.item:
            raise EndOfStream
        return receiver.item[0]


class MemoryObjectSendStream(_End, ObjectSendStream):
    _side = "send"

    def _offer(self, item: Any) -> bool:
        self._require_open()
        channel = self._channel
        if not channel.open_ends["receive"]:
            raise BrokenResourceError
        while channel.receivers:
            receiver = channel.receivers.pop(0)
            if not receiver.is_being_cancelled():
                receiver.item = (item,)
                receiver.woken.set()
                return True
        if len(channel.items) >= channel.capacity:
            return False
        channel.items.append(item)
        return True

    def send_nowait(self, item: Any) -> None:
        if not self._offer(item):
            raise WouldBlock

    async def send(self, item: Any) -> None:
        await asyncio.sleep(0)
        if self._offer(item):
            return
        sender = _Waiter(self._channel.senders, item)
        await sender.wait()
        if sender.item:
            raise BrokenResourceError
