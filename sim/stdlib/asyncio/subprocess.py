"""Subprocesses. A child is a resource until it has ended, or has been told to."""
# runtimes: ON_CPYTHON

import asyncio
import sys
from typing import Any

import cancelsim  # type: ignore[import-not-found]

from .._children import KILL, processes, start_child
from .._claims import Claim
from .._values import known
from ._streams import StreamReader, StreamReaderProtocol, StreamWriter
from ._transports import SocketTransport

PIPE = -1
STDOUT = -2
DEVNULL = -3
_TERMINATE = 15


class _Pipe(SocketTransport):
    def claim(self) -> None:
        pass


class Process:
    stdin: Any = None
    stdout: Any = None
    stderr: Any = None
    returncode: Any = None
    _is_gone = _has_lost_output = False

    def __init__(self, child: Any, streams: Any, limit: Any, name: str) -> None:
        self._claim = Claim(name)
        self._loop = asyncio.get_running_loop()
        self._child = child
        self._waiters: Any = []
        self._transport = cancelsim.unknown("a process's transport")
        self.pid = cancelsim.unknown("a process's number")
        processes.append(self)
        child.on_exit = lambda status: self._loop.call_soon(self._on_exit, status)
        for index, name in enumerate(("stdin", "stdout", "stderr")):
            if known(streams[index], PIPE) == PIPE:
                reader = StreamReader(limit)
                protocol = StreamReaderProtocol(reader)
                pipe = _Pipe(self._loop, child.ends[index], protocol)
                setattr(self, name, reader if index else StreamWriter(pipe, protocol, None, None))

    def _on_exit(self, status: Any) -> None:
        self.returncode = status
        self._claim.close()
        if self.stdin is not None:
            self.stdin.close()
        self._loop.call_soon(self._forget)
        if sys.version_info < (3, 11) or sys.version_info >= (3, 13):
            self._wake()

    def _forget(self) -> None:
        self._is_gone = True
        processes.remove(self)
        self._wake()

    def _wake(self) -> None:
        while self._waiters:
            waiter = self._waiters.pop(0)
            if not waiter.done():
                waiter.set_result(self.returncode)

    async def wait(self) -> Any:
        if known(self.returncode, 0) is not None:
            return self.returncode
        waiter = self._loop.create_future()
        self._waiters.append(waiter)
        try:
            return await waiter
        finally:
            if waiter in self._waiters:
                self._waiters.remove(waiter)

    def send_signal(self, signal: Any) -> None:
        if self._is_gone:
            raise ProcessLookupError
        self._claim.close()
        self._child.signal(int(known(signal, _TERMINATE)))

    def terminate(self) -> None:
        self.send_signal(_TERMINATE)

    def kill(self) -> None:
        self.send_signal(KILL)

    async def _feed(self, data: Any) -> None:
        has_data = known(data, b"") is not None
        if self.stdin is None or (sys.version_info < (3, 12) and not has_data):
            return
        if has_data:
            self.stdin.write(data)
        self.stdin.close()

    async def _collect(self, stream: Any, blocks: Any) -> Any:
        return None if stream is None else await stream._read_to_end(blocks)

    async def communicate(self, input: Any = None) -> Any:
        if self._has_lost_output:
            cancelsim.report(
                "dropped-result",
                "communicate() is called again, but the cancelled call lost what it had read",
                cancelsim.here(),
            )
        read: Any = ([], [])
        try:
            _, output, errors = await asyncio.gather(
                self._feed(input),
                self._collect(self.stdout, read[0]),
                self._collect(self.stderr, read[1]),
            )
            await self.wait()
        except asyncio.CancelledError:
            self._has_lost_output = bool(read[0] or read[1])
            raise
        return output, errors


async def _start(words: Any, streams: Any, limit: Any) -> Process:
    name = known(words[0], None) if words else None
    name = "the process " + name if isinstance(name, str) else "a child process"
    child = start_child(name, words, known(streams[0], PIPE) == PIPE)
    process = Process(child, streams, limit, name)
    try:
        for _ in range(3):
            await asyncio.sleep(0)
    except asyncio.CancelledError:
        if not process._is_gone:
            process.kill()
            await process.wait()
        raise
    if known(process.returncode, 0) is None:
        process._claim.open()
    return process


async def create_subprocess_exec(
    program: Any,
    *args: Any,
    stdin: Any = None,
    stdout: Any = None,
    stderr: Any = None,
    limit: Any = 65536,
    **kwds: Any,
) -> Process:
    return await _start((program, *args), (stdin, stdout, stderr), limit)


async def create_subprocess_shell(
    cmd: Any,
    stdin: Any = None,
    stdout: Any = None,
    stderr: Any = None,
    limit: Any = 65536,
    **kwds: Any,
) -> Process:
    words = cmd.split() if isinstance(known(cmd, None), str) else (cmd,)
    return await _start(words, (stdin, stdout, stderr), limit)
