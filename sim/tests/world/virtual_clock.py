"""Usage: virtual_clock.py SCRIPT. Runs it on the real asyncio, with a clock that never waits.

Sockets, threads, signals and children are real. The clock moves only when all of them are at rest.
Where the real order is arbitrary, as among equal deadlines or in a set, it is that of creation.
"""

import asyncio
import itertools
import logging
import os
import runpy
import selectors
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

really_sleep = time.sleep
serials = itertools.count()
now = 0.0
sleepers = []  # each a time and a lock
children = []


def nanoseconds(seconds):
    return round(seconds * 1e9) if abs(seconds) < 1e9 else seconds * 1e9


def state_in(path):
    try:
        return Path(path).read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def is_busy(path):
    return state_in(path) in "RD"


def join_reapers():
    """Up to 3.11 a thread waits for each child. While it waits for the GIL, it seems at rest."""
    for thread in threading.enumerate():
        arguments = getattr(thread, "_args", None) if "waitpid" in thread.name else None
        if arguments and state_in(f"/proc/{arguments[1]}/stat") == "Z":
            thread.join()


def let_others_rest():
    calm = 0
    children[:] = [pid for pid in children if os.path.exists(f"/proc/{pid}")]
    while calm < 3 and (children or threading.active_count() > 1):
        others = [name for name in os.listdir("/proc/self/task") if int(name) != os.getpid()]
        paths = [f"/proc/self/task/{name}/stat" for name in others]
        paths += [f"/proc/{pid}/stat" for pid in children]
        calm = 0 if any(map(is_busy, paths)) else calm + 1
        if not calm:
            really_sleep(0.0001)
    join_reapers()


def sleep(seconds):
    lock = threading.Lock()
    lock.acquire()
    sleepers.append((now + seconds, lock))
    lock.acquire()


class Selector(selectors.EpollSelector):
    def select(self, timeout=None):
        global now
        let_others_rest()
        events = super().select(0)
        if events or timeout == 0:
            return events
        timers = [timer._when for timer in self.loop._scheduled if not timer.cancelled()]
        first = min(timers + [when for when, _ in sleepers], default=None)
        if first is None:
            print("stuck", flush=True)
            os._exit(0)
        now = max(
            [now, first] + [when for when in timers if nanoseconds(when) == nanoseconds(first)]
        )
        for sleeper in [sleeper for sleeper in sleepers if sleeper[0] <= now]:
            sleepers.remove(sleeper)
            sleeper[1].release()
        return []


class Timer(asyncio.TimerHandle):
    def __init__(self, *args):
        super().__init__(*args)
        self.rank = (nanoseconds(self._when), next(serials))

    def __lt__(self, other):
        return self.rank < other.rank


class Loop(asyncio.SelectorEventLoop):
    turns = 0

    def __init__(self):
        super().__init__(Selector())
        self._selector.loop = self
        self._clock_resolution = 4e-10

    def time(self):
        return now

    def create_task(self, *args, **options):
        task = super().create_task(*args, **options)
        task.serial = next(serials)
        return task

    def _add_reader(self, fd, callback, *args, **options):
        # epoll keeps a socket's place in its list until it next looks. Looking at once puts
        # sockets in the order in which they become ready.
        def read():
            callback(*args)
            self._selector._selector.poll(0)

        return super()._add_reader(fd, read, **options)

    def _run_once(self):
        self.turns += 1
        if self.turns > 20000:
            print("stuck", flush=True)
            os._exit(0)
        super()._run_once()


class InOrder(set):
    def __iter__(self):
        return iter(
            sorted(super().__iter__(), key=lambda one: getattr(one, "_host_task", one).serial)
        )


def order_anyio():
    from anyio._backends._asyncio import CancelScope

    initialise = CancelScope.__init__

    def initialise_in_order(self, *args, **options):
        initialise(self, *args, **options)
        self._tasks, self._child_scopes = InOrder(), InOrder()

    CancelScope.__init__ = initialise_in_order
    # A real clock is always a little past a deadline that it has reached, whatever the rounding.
    deadline = CancelScope.deadline
    CancelScope.deadline = property(lambda self: deadline.fget(self) - 1e-10, deadline.fset)


class Clients(dict):
    """For the weak set in which a server keeps its transports, from 3.13."""

    def add(self, transport):
        self[transport] = None

    def discard(self, transport):
        self.pop(transport, None)


def order_clients():
    initialise = asyncio.Server.__init__

    def initialise_in_order(self, *args, **options):
        initialise(self, *args, **options)
        self._clients = Clients()

    asyncio.Server.__init__ = initialise_in_order


class Popen(subprocess.Popen):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        children.append(self.pid)


def main(script):
    logging.disable()
    warnings.simplefilter("ignore")
    asyncio.events.TimerHandle = Timer
    asyncio.events.new_event_loop = Loop
    subprocess.Popen = Popen
    order_clients()
    os.cpu_count = os.process_cpu_count = lambda: 28  # so a pool has 32 threads, as in the model
    time.sleep = sleep
    time.monotonic = lambda: now
    # Threads print too, and a line must not be torn.
    write = sys.stdout.write
    lines = {"print": lambda *values: write(" ".join(map(str, values)) + "\n")}
    if "import anyio" in Path(script).read_text():
        order_anyio()
    runpy.run_path(script, lines, "__main__")


main(sys.argv[1])
