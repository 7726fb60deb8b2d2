"""The base classes of protocols and transports."""
# runtimes: ON_CPYTHON

from typing import Any


class BaseProtocol:
    __slots__ = ()

    def connection_made(self, transport: Any) -> None:
        pass

    def connection_lost(self, exc: Any) -> None:
        pass

    def pause_writing(self) -> None:
        pass

    def resume_writing(self) -> None:
        pass


class Protocol(BaseProtocol):
    __slots__ = ()

    def data_received(self, data: Any) -> None:
        pass

    def eof_received(self) -> Any:
        pass


class BufferedProtocol(BaseProtocol):
    __slots__ = ()

    def get_buffer(self, sizehint: Any) -> Any:
        pass

    def buffer_updated(self, nbytes: Any) -> None:
        pass

    def eof_received(self) -> Any:
        pass


class DatagramProtocol(BaseProtocol):
    __slots__ = ()

    def datagram_received(self, data: Any, addr: Any) -> None:
        pass

    def error_received(self, exc: Any) -> None:
        pass


class SubprocessProtocol(BaseProtocol):
    __slots__ = ()

    def pipe_data_received(self, fd: Any, data: Any) -> None:
        pass

    def pipe_connection_lost(self, fd: Any, exc: Any) -> None:
        pass

    def process_exited(self) -> None:
        pass


class BaseTransport:
    def __init__(self, extra: Any = None) -> None:
        self._extra = extra or {}

    def get_extra_info(self, name: Any, default: Any = None) -> Any:
        return self._extra.get(name, default)


class ReadTransport(BaseTransport):
    pass


class WriteTransport(BaseTransport):
    def writelines(self: Any, list_of_data: Any) -> None:
        self.write(b"".join(list_of_data))


class Transport(ReadTransport, WriteTransport):
    pass


class DatagramTransport(BaseTransport):
    pass


class SubprocessTransport(BaseTransport):
    pass
