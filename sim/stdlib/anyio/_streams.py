"""Memory object streams, and signals as a stream."""
# runtimes: ON_CPYTHON

import asyncio
from typing import Any

from .._signals import add_loop_handler, remove_loop_handler
from .._values import known
from .streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream, _Channel


class _StreamMaker:
    """It is called as a function, with or without a type in brackets."""

    def __getitem__(self, item_type: Any) -> Any:
        return self

    def __call__(self, max_buffer_size: Any = 0, item_type: Any = None) -> Any:
        if known(max_buffer_size, 1) < 0:
            raise ValueError("max_buffer_size cannot be negative")
        channel = _Channel(known(max_buffer_size, 1))
        return MemoryObjectSendStream(channel), MemoryObjectReceiveStream(channel)


create_memory_object_stream = _StreamMaker()


class open_signal_receiver:
    def __init__(self, *signals: Any) -> None:
        self._signals = signals
        self._received: Any = asyncio.Queue()

    def __enter__(self) -> Any:
        for signal in self._signals:
            add_loop_handler(asyncio.get_running_loop(), signal, self._received.put_nowait, signal)
        return self

    def __exit__(self, *_: object) -> None:
        for signal in self._signals:
            remove_loop_handler(signal)

    def __aiter__(self) -> Any:
        return self

    async def __anext__(self) -> Any:
        await asyncio.sleep(0)
        return await self._received.get()
