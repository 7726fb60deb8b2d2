"""What the models of threads, signals, boards and cancel scopes ask of the simulator."""

import asyncio
import sys
from typing import Any

from board import _clock, _core
from common import _call_hook, _run, choose
from cpython import _press_ctrl_c, _VirtualLoop


def _is_varying(value: Any) -> bool:
    return False


def _here() -> int:
    return 0


def _report(hazard: str, message: str, site: int) -> None:
    sys.stderr.write(hazard + ": " + message + "\n")


def _claim(name: str, site: int, is_for_caller: bool) -> None:
    pass


def _guess_error(label: str, error: Any) -> bool:
    return choose(2) == 1


def _drive(name: str, is_on: bool) -> None:
    pass


def _listen(change: int) -> None:
    _run.listeners += change


def _halt(outcome: str, reason: str) -> None:
    _run.stop(outcome)


def _hook(name: str, function: Any) -> None:
    if name == "exit" and "exit" not in _run.hooks:
        __import__("atexit").register(_call_hook, name)
    _run.hooks[name] = function


def _cancel_in_scope(task: Any, message: Any, *scope: Any) -> None:
    task.cancel(message)


def _leave_scope(*scope: Any) -> None:
    pass


def _interrupt() -> None:
    _press_ctrl_c()


def _extend_loop(name: str, function: Any) -> None:
    if name == "_on_close":
        close = asyncio.BaseEventLoop.close
        setattr(_VirtualLoop, "close", lambda loop: (function(loop), close(loop)))  # noqa: B010
    else:
        setattr(_VirtualLoop, name, function)


def _spawn(coro: Any) -> Any:
    """Its task goes ahead of those that are ready."""
    first = _core._task_queue.peek()
    task: Any = asyncio.create_task(coro)
    if _core._task_queue.peek() is first:
        _core._task_queue.remove(task)
        _core._task_queue.push(task, _clock.ticks.ticks_add(first.ph_key, -1))
    return task


class _Turns:
    """A real thread, which runs only while whoever gave it its turn waits."""

    running: Any = []

    def __init__(self, function: Any) -> None:
        threading = __import__("threading")
        self.turn, self.done = threading.Semaphore(0), threading.Semaphore(0)
        self.is_over, self.error = False, None
        self.loop: Any = None
        threading.Thread(target=self.work, args=[function], daemon=True).start()

    def wait(self) -> None:
        self.turn.acquire()
        asyncio._set_running_loop(self.loop)

    def work(self, function: Any) -> None:
        self.wait()
        try:
            function()
        except BaseException as error:
            self.error = error  # type: ignore[assignment]
        self.is_over = True
        self.done.release()


def _run_thread(thread: Any) -> Any:
    thread = thread if isinstance(thread, _Turns) else _Turns(thread)
    thread.loop = asyncio._get_running_loop()
    _Turns.running.append(thread)
    _run.park = _park
    thread.turn.release()
    thread.done.acquire()
    _Turns.running.pop()
    if thread.error:
        raise thread.error
    return None if thread.is_over else thread


def _park() -> None:
    thread = _Turns.running[-1]
    thread.done.release()
    thread.wait()
