"""Records programs on MicroPython, where the preloaded shim makes the system's clock virtual."""

import asyncio
import sys
from typing import Any

from board import _clock, _core, _list_tasks, _Poller
from common import _run
from record import _Recorder


class _Tasks:
    """asyncio's own cur_task goes on naming a task after that has given way."""

    is_inside = False

    @staticmethod
    def number() -> int:
        return _run.numbers.get(id(_core.cur_task), 0) if _Tasks.is_inside else 0


def _watch_loop(recorder: _Recorder) -> None:
    wait_io_event, run = _Poller.wait_io_event, _core.run_until_complete

    def checked(poller: _Poller, delay_ms: int) -> None:
        _Tasks.is_inside = False
        _clock.poller.poll(0)  # tells the shim that nothing spins
        recorder.check_limit()
        wait_io_event(poller, delay_ms)
        _Tasks.is_inside = True

    def watched_run(task: Any = None) -> Any:
        try:
            return run(task)
        finally:
            _Tasks.is_inside = False

    _Poller.wait_io_event = checked  # type: ignore[method-assign, assignment]
    _core.run_until_complete = watched_run


def _watch_timeouts(recorder: _Recorder) -> None:
    real = asyncio.TimeoutError

    class Watched(BaseException):
        def __new__(cls) -> Any:
            recorder.note("timeout_translated", 0)
            return real()

    _core.TimeoutError = Watched


def _record() -> None:
    if _core.ticks():
        raise RuntimeError("the virtual clock could not be preloaded into this interpreter")
    recorder = _Recorder(_Tasks.number, sys.stdout.write)
    globals()["print"] = recorder.print
    _clock.ahead_ms = 0
    _core.Loop.set_exception_handler(lambda loop, context: None)
    _list_tasks()
    _watch_loop(recorder)
    _watch_timeouts(recorder)
    shared_sleep = _core.sleep_ms(0)

    def reset(leftovers: Any) -> None:
        shared_sleep.state = _core.cur_task = None

    reset(None)
    recorder.run_programs(globals(), reset)
