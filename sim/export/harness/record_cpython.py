"""Records programs on CPython."""

import asyncio
import gc
import logging
import os
import signal
import sys
import warnings
from typing import Any

from cpython import (
    _order_generators,
    _order_sets,
    _round_deadlines,
    _task_number,
    _use_virtual_time,
    _VirtualLoop,
)
from record import _Recorder


def _current_task_number() -> int:
    task = asyncio.current_task() if asyncio._get_running_loop() else None
    return _task_number(task) if task else 0


def _watch_timeouts(recorder: _Recorder) -> None:
    real = asyncio.TimeoutError

    class Watched(asyncio.TimeoutError):
        def __new__(cls, *made: Any) -> Any:
            # `raise` of a class calls it again if what it made is no instance of it.
            if made:
                return made[0]
            if sys._getframe(1).f_code.co_name != "_insert_timeout_error":
                recorder.note("timeout_translated", 0)
            return real()

    for name in ("asyncio.exceptions", "asyncio.tasks", "asyncio.timeouts"):
        if name in sys.modules:
            vars(sys.modules[name])["TimeoutError"] = Watched


def _watch_for_runaways(recorder: _Recorder) -> None:
    run_once = _VirtualLoop._run_once
    progress = [True]

    def checked(loop: _VirtualLoop) -> None:
        progress[0] = True
        recorder.check_limit()
        run_once(loop)

    def check_progress(number: int, frame: Any) -> None:
        if not progress[0]:
            sys.stdout.flush()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        progress[0] = False

    _VirtualLoop._run_once = checked  # type: ignore[method-assign, assignment]
    period = int(os.environ["CANCELSIM_SPIN_MS"]) / 1000
    signal.signal(signal.SIGVTALRM, check_progress)
    signal.setitimer(signal.ITIMER_VIRTUAL, period, period)


def _record() -> None:
    recorder = _Recorder(_current_task_number, sys.stdout.write)
    globals()["print"] = recorder.print
    logging.disable()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(2 * sys.getrecursionlimit())
    _order_sets()
    _order_generators()
    _use_virtual_time()
    if hasattr(asyncio, "Timeout"):
        _round_deadlines()
    _watch_timeouts(recorder)
    _watch_for_runaways(recorder)
    # Nothing is collected and Python does not exit in its usual way, since either would close the
    # tasks that a program left, and so run their `finally` blocks.
    gc.disable()
    kept: Any = []

    def keep(leftovers: Any) -> None:
        kept.append(leftovers)
        sys.stdout.flush()

    recorder.run_programs(globals(), keep)
    sys.stdout.flush()
    os._exit(0)
