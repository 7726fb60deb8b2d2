"""Seeded random programs for each model of the world around the loop.

A program is a coroutine `main` whose actors log what they see, and when. Durations are a few
multiples of 10 ms, so that most deadlines tie with another.
"""

import random
import textwrap

PRELUDE = """\
import asyncio
import sys
import time

began = None


def now():
    return time.ticks_ms() if sys.implementation.name == "micropython" else time.monotonic() * 1000


def log(who, *what):
    if began is not None:
        print(round((now() - began) * 1000), who, *what)


def shown(error):
    inner = sorted([shown(part) for part in getattr(error, "exceptions", ())])
    return type(error).__name__ + (str(inner) if inner else "")


async def actor(who, work):
    try:
        await work
        log(who, "returns")
    except BaseException as error:
        log(who, "raises", shown(error))


async def cancel_later(task, turns, delay):
    await asyncio.sleep(delay)
    for _ in range(turns):
        await asyncio.sleep(0)
    if not task.done():
        task.cancel()


async def play(number, main):
    global began
    print("program", number)
    began = now()
    await main()
    began = None
"""


def indent(lines):
    return ["    " + line for line in lines]


class Family:
    """Each method named step_* gives the lines of one statement; nest_* ones hold blocks."""

    imports = ""
    on_board = False
    # Where threads or processes run beside the loop, only each actor's own order is fixed.
    has_one_order = True
    cancels_by_turns = True

    def __init__(self, seed):
        self.random = random.Random(f"{type(self).__name__} {seed}")
        self.pick = self.random.choice
        self.seed = seed
        self.count = 0
        self.who = "main"
        self.definitions = []
        names = [name for name in dir(self) if name.startswith(("step_", "nest_"))]
        self.likings = {name: self.pick([0.2, 1, 1, 4]) for name in names}

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def chance(self, share):
        return self.random.random() < share

    def delay(self):
        return self.pick([0, 0.01, 0.01, 0.02, 0.02, 0.03, 0.05])

    def log(self, *values):
        return f"log({', '.join([repr(self.who), repr(self.fresh('at')), *values])})"

    def block(self, depth, most=3):
        names = [name for name in self.likings if depth > 0 or name.startswith("step_")]
        lines = []
        for _ in range(self.random.randint(1, most)):
            name = self.random.choices(names, [self.likings[name] for name in names])[0]
            lines += getattr(self, name)(*([depth - 1] if name.startswith("nest_") else []))
        return lines

    def coroutine(self, depth, parameters="", first=(), last=()):
        outer, self.who = self.who, self.fresh("task")
        body = [*first, *self.block(depth, 4), *last]
        name, self.who = self.who, outer
        self.definitions += [f"async def {name}({parameters}):", *indent(body)]
        return name

    def guarded(self, lines, caught="Exception"):
        return [
            "try:",
            *indent(lines),
            f"except {caught} as error:",
            "    " + self.log("shown(error)"),
        ]

    def start(self, name, arguments=""):
        task = self.fresh("handle")
        lines = [f"{task} = asyncio.create_task(actor({name!r}, {name}({arguments})))"]
        if self.chance(0.4):
            turns = self.random.randint(0, 4) if self.cancels_by_turns else 0
            delay = self.delay() + (0 if self.cancels_by_turns else 0.005)
            lines.append(
                f"tasks.append(asyncio.create_task(cancel_later({task}, {turns}, {delay})))"
            )
        return [*lines, f"tasks.append({task})"]

    def step_sleep(self):
        return [f"await asyncio.sleep({self.delay()})", self.log()]

    def nest_finally(self, depth):
        return [
            "try:",
            *indent(self.block(depth)),
            "finally:",
            *indent([self.log(), *self.block(0, 2)]),
        ]

    def set_up(self):
        return []

    def actors(self):
        return [
            line for _ in range(self.random.randint(1, 3)) for line in self.start(self.coroutine(2))
        ]

    def tear_down(self):
        return []

    def program(self):
        body = ["tasks = []", *self.set_up()]
        actors = self.actors()
        body += [*self.definitions, *actors, "await asyncio.sleep(2)", *self.tear_down()]
        return "\n".join([f"async def main_{self.seed}():", *indent(body), ""])


class Timeouts(Family):
    imports = "import async_timeout"

    def nest_timeout(self, depth):
        name = self.fresh("limit")
        call = self.pick(
            [f"timeout({self.delay()})"] * 4
            + ["timeout(None)", f"timeout_at(asyncio.get_running_loop().time() + {self.delay()})"]
        )
        change = self.pick(
            [[]] * 3 + [[f"{name}.reject()"], [f"{name}.shift({self.delay() - 0.01:.2f})"]]
        )
        body = [*self.block(depth), *change, *self.block(0, 1)]
        lines = [f"async with async_timeout.{call} as {name}:", *indent(body)]
        lines = self.guarded(lines, "asyncio.TimeoutError") if self.chance(0.7) else lines
        return [*lines, self.log(f"bool({name}.expired)")]

    def nest_swallow(self, depth):
        return self.guarded(self.block(depth), "asyncio.CancelledError")

    def nest_wait_for(self, depth):
        call = f"await asyncio.wait_for({self.coroutine(depth)}(), {self.delay() + 0.01:.2f})"
        return self.guarded([call])

    def step_count(self):
        return [
            "if sys.version_info >= (3, 11):",
            "    " + self.log("asyncio.current_task().cancelling()"),
        ]


class Anyio(Family):
    imports = "import anyio\nimport anyio.lowlevel"

    def set_up(self):
        return [
            "scopes = []",
            f"lock = anyio.Lock(fast_acquire={self.chance(0.2)})",
            f"semaphore = anyio.Semaphore({self.pick([1, 2])})",
            f"limiter = anyio.CapacityLimiter({self.pick([1, 2])})",
            "condition = anyio.Condition()",
            "event = anyio.Event()",
            f"sender, receiver = anyio.create_memory_object_stream({self.pick([0, 0, 1, 2])})",
        ]

    def bounded(self, lines):
        return [f"with anyio.move_on_after({self.delay() + 0.02:.2f}):", *indent(lines)]

    def nest_scope(self, depth):
        name, shield = self.fresh("scope"), self.chance(0.3)
        call = self.pick(
            [
                f"CancelScope(shield={shield})",
                f"move_on_after({self.delay()}, shield={shield})",
                f"fail_after({self.delay()}, shield={shield})",
            ]
        )
        lines = [
            f"with anyio.{call} as {name}:",
            *indent([f"scopes.append({name})", *self.block(depth)]),
        ]
        return self.guarded(
            [*lines, self.log(f"{name}.cancel_called", f"{name}.cancelled_caught")], "TimeoutError"
        )

    def step_change_scope(self):
        change = self.pick(
            ["cancel()"] * 3
            + [
                "shield = False",
                "shield = True",
                f"deadline = anyio.current_time() + {self.delay()}",
            ]
        )
        return ["if scopes:", f"    scopes[{self.random.randint(-3, 2)} % len(scopes)].{change}"]

    def child(self, group, depth):
        if self.chance(0.75):
            return [f"{group}.start_soon({self.coroutine(depth)})"]
        last = ["task_status.started(7)", *self.step_sleep()] if self.chance(0.9) else []
        return [self.log(f"await {group}.start({self.coroutine(depth, 'task_status', last=last)})")]

    def nest_group(self, depth):
        name = self.fresh("group")
        children = [
            line for _ in range(self.random.randint(0, 3)) for line in self.child(name, depth)
        ]
        body = [f"scopes.append({name}.cancel_scope)", *children, *self.block(min(depth, 1), 2)]
        lines = [f"async with anyio.create_task_group() as {name}:", *indent(body), self.log()]
        return self.guarded(lines) if self.chance(0.7) else lines

    def nest_hold(self, depth):
        name = self.pick(["lock", "semaphore", "limiter"])
        state = self.log("lock.locked()", "semaphore.value", "limiter.borrowed_tokens")
        return self.guarded(
            self.bounded([f"async with {name}:", *indent([state, *self.block(depth, 2)])])
        )

    def nest_reraise(self, depth):
        handler = [self.log(), *self.block(0, 1), "raise" if self.chance(0.8) else "pass"]
        return [
            "try:",
            *indent(self.block(depth)),
            "except anyio.get_cancelled_exc_class():",
            *indent(handler),
        ]

    def step_condition(self):
        use = self.pick(["await condition.wait()", "condition.notify()", "condition.notify_all()"])
        return self.guarded(self.bounded(["async with condition:", *indent([use, self.log()])]))

    def step_event(self):
        return self.pick([["event.set()"], self.bounded(["await event.wait()", self.log()])])

    def step_stream(self):
        item = self.random.randint(0, 99)
        uses = [f"await sender.send({item})", "await receiver.receive()"] * 5
        uses += [
            f"sender.send_nowait({item})",
            "receiver.receive_nowait()",
            "sender.close()",
            "receiver.close()",
        ]
        return self.guarded(self.bounded([self.log(self.pick(uses))]))

    def step_checkpoint(self):
        kind = self.pick(["checkpoint", "checkpoint_if_cancelled", "cancel_shielded_checkpoint"])
        return [f"await anyio.lowlevel.{kind}()", self.log()]

    def step_fail(self):
        return ["raise ValueError"] if self.chance(0.3) else self.step_sleep()


class Streams(Family):
    OPENING = ["writers.append(writer)"]
    PIECES = [b"a", b"bc\n", b"def", b"\n", b"gh\nij\n", b"klmnopqrstuvwxyz"]
    READS = ["read(2)", "read(100)", "read()", "readline()", "readexactly(4)", "readuntil(b'j')"]

    def step_write(self):
        drain = ["await writer.drain()"] if self.chance(0.7) else []
        return self.guarded([f"writer.write({self.pick(self.PIECES)})", *drain, self.log()])

    def step_read(self):
        read = f"reader.{self.pick(self.READS)}"
        return self.guarded(
            [self.log(f"await asyncio.wait_for({read}, {self.delay() + 0.01:.2f})")]
        )

    def step_end(self):
        ends = [
            ["writer.close()"],
            ["writer.close()", "await writer.wait_closed()"],
            ["writer.write_eof()"],
        ]
        lines = [*self.pick(ends), self.log("reader.at_eof()", "writer.is_closing()")]
        return self.guarded(lines) if self.chance(0.5) else self.step_write()

    def serve(self):
        handler = self.coroutine(1, "reader, writer", self.OPENING)
        return [
            f"accept = lambda reader, writer: actor({handler!r}, {handler}(reader, writer))",
            f"limit = {self.pick([8, 65536])}",
            "server = await asyncio.start_server(accept, '127.0.0.1', 0, limit=limit)",
            "port = server.sockets[0].getsockname()[1]",
        ]

    def closer(self):
        ending = self.pick(
            [
                [
                    f"await asyncio.sleep({self.delay() + 0.015:.3f})",
                    "server.close()",
                    "await server.wait_closed()",
                ],
                [f"await asyncio.wait_for(server.serve_forever(), {self.delay() + 0.015:.3f})"],
            ]
        )
        self.definitions += ["async def closer():", *indent(ending)]
        return (
            ["tasks.append(asyncio.create_task(actor('closer', closer())))"]
            if self.chance(0.4)
            else []
        )

    def set_up(self):
        return ["writers = []"]

    def actors(self):
        lines = self.serve()
        connect = [
            "reader, writer = await asyncio.open_connection('127.0.0.1', port)",
            *self.OPENING,
        ]
        for _ in range(self.pick([1, 1, 2])):
            lines += [
                f"await asyncio.sleep({self.delay()})",
                *self.start(self.coroutine(1, first=connect)),
            ]
        return lines + self.closer()

    def tear_down(self):
        return [
            "server.close()",
            "for writer in writers:",
            "    writer.close()",
            "await asyncio.sleep(1)",
        ]


class BoardStreams(Streams):
    # Nagle's algorithm goes by the real clock, so it is switched off, as CPython has it.
    OPENING = [*Streams.OPENING, "writer.s.setsockopt(6, 1, 1)"]
    on_board = True
    has_one_order = False
    cancels_by_turns = False
    READS = ["read(2)", "read(100)", "read(-1)", "readline()", "readexactly(4)"]

    def nest_finally(self, depth):
        """The Unix port polls a closed socket by the millisecond, so nothing may follow a close."""
        return self.block(depth)

    def delay(self):
        return self.pick([0, 0.125, 0.25, 0.375])

    def step_read(self):
        # Deadlines that tied with a write would hang on the order of the poller's table.
        limit = self.pick([61, 187, 313])
        return self.guarded(
            [self.log(f"await asyncio.wait_for_ms(reader.{self.pick(self.READS)}, {limit})")]
        )

    def step_end(self):
        return (
            [self.log(), "await writer.wait_closed()", "return"]
            if self.chance(0.5)
            else self.step_write()
        )

    def serve(self):
        lines = super().serve()
        return [
            lines[0],
            "port = free_port()",
            "server = await asyncio.start_server(accept, '127.0.0.1', port)",
        ]

    def closer(self):
        return []

    def tear_down(self):
        return [
            "await asyncio.sleep(20)",
            "server.close()",
            "await server.wait_closed()",
            "for writer in writers:",
            "    await writer.wait_closed()",
        ]


class Threads(Family):
    imports = "import concurrent.futures\nimport queue\nimport threading"
    has_one_order = False
    cancels_by_turns = False

    def set_up(self):
        return [
            "loop = asyncio.get_running_loop()",
            "gate = threading.Lock()",
            "jobs = queue.Queue()",
            "woken = asyncio.Event()",
            f"pool = concurrent.futures.ThreadPoolExecutor({self.pick([1, 2])})",
            "def serve():",
            "    while (job := jobs.get()) is not None:",
            "        if job[0].set_running_or_notify_cancel():",
            "            job[0].set_result(job[1]())",
            "worker = threading.Thread(target=serve, daemon=True)",
            "worker.start()",
        ]

    def pause(self):
        """No two threads, and no thread and timer, are likely to act at one instant."""
        return f"time.sleep({self.delay() + self.random.randint(1, 4999) / 1e6:.6f})"

    def work(self):
        outer, self.who = self.who, self.fresh("work")
        body = [self.pause(), self.log()]
        for _ in range(self.random.randint(0, 2)):
            body += self.pick([self.work_locked, self.work_calling, self.work_awaiting])()
        body += [self.pause(), self.log(), "return 5"]
        name, self.who = self.who, outer
        self.definitions += [f"def {name}():", *indent(body)]
        return name

    def work_locked(self):
        return ["with gate:", *indent([self.pause(), self.log()]), self.pause()]

    def work_calling(self):
        return ["loop.call_soon_threadsafe(woken.set)", self.pause()]

    def work_awaiting(self):
        call = f"asyncio.run_coroutine_threadsafe(asyncio.sleep({self.delay()}, 3), loop).result()"
        return [self.log(call), self.pause()]

    def limited(self, call):
        call = (
            f"asyncio.wait_for({call}, {self.delay() + 0.0075:.4f})" if self.chance(0.5) else call
        )
        return self.guarded([self.log(f"await {call}", "gate.locked()")])

    def step_to_thread(self):
        return self.limited(f"asyncio.to_thread({self.work()})")

    def step_executor(self):
        return self.limited(f"loop.run_in_executor({self.pick(['None', 'pool'])}, {self.work()})")

    def step_worker(self):
        submit = ["job = concurrent.futures.Future()", f"jobs.put((job, {self.work()}))"]
        return [*submit, *self.limited("asyncio.wrap_future(job)")]

    def step_woken(self):
        return [
            *self.guarded([self.log("await asyncio.wait_for(woken.wait(), 0.0225)")]),
            "woken.clear()",
        ]

    def actors(self):
        lines = []
        for index in range(self.random.randint(1, 3)):
            lines += self.start(
                self.coroutine(1, first=[f"await asyncio.sleep({index * 0.0011:.4f})"])
            )
        return lines

    def tear_down(self):
        return ["await asyncio.sleep(20)", "jobs.put(None)", "pool.shutdown(wait=False)"]


class AnyioThreads(Threads):
    imports = "import anyio\nimport threading"

    def set_up(self):
        return ["gate = threading.Lock()", "woken = asyncio.Event()"]

    def work_calling(self):
        check = "anyio.from_thread.check_cancelled()"
        return [self.pick(["anyio.from_thread.run_sync(woken.set)", check]), self.pause()]

    def work_awaiting(self):
        call = f"anyio.from_thread.run(asyncio.sleep, {self.delay()}, 3)"
        return [*self.guarded([self.log(call)]), self.pause()]

    def step_to_thread(self):
        call = f"anyio.to_thread.run_sync({self.work()}, abandon_on_cancel={self.chance(0.5)})"
        scope = f"with anyio.move_on_after({self.delay() * 2 + 0.0075:.4f}) as scope:"
        return [scope, "    " + self.log(f"await {call}"), self.log("scope.cancelled_caught")]

    step_executor = step_worker = step_to_thread

    def tear_down(self):
        return ["await asyncio.sleep(20)"]


class Processes(Family):
    imports = "from asyncio.subprocess import PIPE"
    has_one_order = False
    cancels_by_turns = False

    def limited(self, call):
        limit = f"asyncio.wait_for({call}, {self.delay() + 0.01:.2f})"
        return [*self.guarded([self.log(f"await {limit}")]), "await asyncio.sleep(0.01)"]

    def step_wait(self):
        return self.limited("child.wait()")

    def step_read(self):
        return self.limited(
            f"child.stdout.{self.pick(['read(3)', 'readline()', 'read()', 'readexactly(5)'])}"
        )

    def step_communicate(self):
        return self.limited(f"child.communicate({self.pick([None, b'in'])})")

    def step_write(self):
        write = self.pick(
            [f"child.stdin.write({self.pick(Streams.PIECES)})"] * 3 + ["child.stdin.close()"]
        )
        return [write, "await asyncio.sleep(0.01)"]

    def step_signal(self):
        send = f"child.{self.pick(['kill', 'terminate'])}()"
        return [*self.guarded([send]), "await asyncio.sleep(0.01)", self.log("child.returncode")]

    def actors(self):
        words = self.pick(
            [["cat"]] * 4 + [["sleep", "1000"]] * 2 + [["echo", "one", "two"], ["false"]]
        )
        first = [
            f"child = await asyncio.create_subprocess_exec(*{words}, stdin=PIPE, stdout=PIPE)",
            "children.append(child)",
            "await asyncio.sleep(0.01)",
        ]
        return ["children = []", *self.start(self.coroutine(1, first=first))]

    def set_up(self):
        return []

    def tear_down(self):
        return [
            "for child in children:",
            "    log('main', child.returncode)",
            "    if child.returncode is None:",
            "        child.kill()",
            "await asyncio.sleep(0.01)",
        ]


class Signals(Family):
    imports = "import os\nimport signal"
    NAMES = ["signal.SIGUSR1", "signal.SIGUSR2"]

    def set_up(self):
        return [
            "loop = asyncio.get_running_loop()",
            "stop = asyncio.Event()",
            *[f"signal.signal({name}, signal.SIG_IGN)" for name in self.NAMES],
        ]

    def reaction(self):
        return self.pick(["stop.set()", "tasks[0].cancel()", "None"])

    def step_add(self):
        handler = f"lambda given: ({self.log('given.name')}, {self.reaction()})"
        name = self.pick(self.NAMES)
        return [f"loop.add_signal_handler({name}, {handler}, {name})"]

    def step_remove(self):
        name = self.pick(self.NAMES)
        handler = self.pick(
            ["signal.SIG_IGN", f"lambda number, _: ({self.log('number')}, {self.reaction()})"]
        )
        return [
            self.log(f"loop.remove_signal_handler({name})"),
            f"signal.signal({name}, {handler})",
        ]

    def step_send(self):
        name = self.pick(self.NAMES)
        send = self.pick([f"signal.raise_signal({name})", f"os.kill(os.getpid(), {name})"])
        return [send, *["await asyncio.sleep(0)", self.log()] * self.random.randint(0, 3)]

    def step_wait(self):
        return [
            *self.guarded([self.log("await asyncio.wait_for(stop.wait(), 0.02)")]),
            "stop.clear()",
        ]


FAMILIES = {
    "async_timeout": Timeouts,
    "anyio": Anyio,
    "threads": Threads,
    "anyio-threads": AnyioThreads,
    "streams": Streams,
    "processes": Processes,
    "signals": Signals,
    "board-streams": BoardStreams,
}

_FREE_PORT = """
ports = [{first}]
def free_port():
    ports[0] += 1
    return ports[0]
"""


def script(family, seeds, first_port):
    """One file that plays these programs in turn, each on a loop of its own."""
    parts = [
        PRELUDE,
        family.imports,
        _FREE_PORT.format(first=first_port) if family.on_board else "",
    ]
    parts += [family(seed).program() for seed in seeds]
    parts += [f"asyncio.run(play({seed}, main_{seed}))" for seed in seeds]
    return textwrap.dedent("\n".join(parts)) + "\n"
