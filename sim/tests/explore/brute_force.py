"""Runs one program over and over on a real interpreter, every way that a grid of times allows.

It shares nothing with the search: no states, no constraints and no simulator. It is run by the
recorder of sim/export/harness, whose hooks it replaces, and prints each distinct outcome and log.
"""

import heapq
import sys

harness = __import__("__main__")
run = harness._run
MILLISECOND_NS = 1000000
STEP_NS = 5 * MILLISECOND_NS


class Odometer:
    """Counts through every combination of choices or, once it has a seed, draws them."""

    def __init__(self):
        self.wheels = []
        self.position = 0
        self.seed = 0

    def below(self, count):
        self.seed = (self.seed * 1103515245 + 12345) % 2**31
        return (self.seed >> 8) % count

    def pick(self, options, rarity=1):
        if len(options) == 1:
            return options[0]
        if self.seed:
            return options[self.below(len(options)) if self.below(rarity) == 0 else 0]
        if self.position == len(self.wheels):
            self.wheels.append([0, len(options)])
        self.position += 1
        return options[self.wheels[self.position - 1][0]]

    def advance(self):
        self.position = 0
        while self.wheels and self.wheels[-1][0] + 1 == self.wheels[-1][1]:
            self.wheels.pop()
        if self.wheels:
            self.wheels[-1][0] += 1
        return bool(self.wheels)


class Attempt:
    """One run, and what it may still do."""

    def __init__(self, odometer, bounds):
        self.odometer = odometer
        self.targets = bounds["targets"]
        self.cancels = bounds["cancels"]
        self.interrupts = bounds["interrupts"]
        self.ties = bounds["ties"]
        self.declined = None
        self.promised = False
        self.kept_back = False

    def events(self):
        events = ["interrupt"] if self.interrupts else []
        for task, coroutine in run.tasks if self.cancels else ():
            if task and not task.done() and harness._name_of(task, coroutine) in self.targets:
                events.append(task)
        return events

    def cancel(self, task):
        self.cancels -= 1
        core = sys.modules.get("asyncio.core")
        if core:
            last, core.cur_task = core.cur_task, None
        try:  # noqa: SIM105
            task.cancel()
        except RuntimeError:
            pass  # tasks that await each other hand a cancel round until the stack is full
        if core:
            core.cur_task = last

    def let_outside_in(self, after_timers=False):
        moment = (run.callbacks, run.now_ns, after_timers)
        while run.callbacks and moment != self.declined:
            events = self.events()
            event = self.odometer.pick(events if events and self.promised else [None] + events, 8)
            self.promised = False
            if event is None:
                self.declined = moment
            elif event == "interrupt":
                self.interrupts -= 1
                harness._press_ctrl_c()
            else:
                self.cancel(event)

    def next_event_ns(self, deadline_ns):
        if not self.events():
            return deadline_ns
        end_ns = run.now_ns + 3 * STEP_NS
        if deadline_ns is not None:
            end_ns = min(deadline_ns, end_ns + STEP_NS)
        if run.until_ns is not None:  # an event that comes later is no part of the run
            end_ns = min(end_ns, run.until_ns + 1)
        instant_ns = self.odometer.pick(
            [deadline_ns] + list(range(run.now_ns + STEP_NS, end_ns, STEP_NS)), 4
        )
        self.promised = instant_ns != deadline_ns
        return instant_ns

    def between(self, low, high):
        # A range is in seconds or in milliseconds, and its ends are small multiples of 10 ms.
        unit = 1000 if isinstance(high or low, int) and (high or low) >= 10 else 1
        high = low + 0.03 * unit if high is None else high
        inner = [n * unit / 1000 for n in (1, 10, 15, 20, 30) if low < n * unit / 1000 < high]
        inner = [int(n) for n in inner] if unit > 1 else inner
        return self.odometer.pick([low] + inner + ([high] if high > low else []))

    def choose(self, count):
        return self.odometer.pick(range(count))

    def depart(self, options):
        option = self.odometer.pick(options, 4) if self.ties else options[0]
        self.ties -= option is not options[0]
        return option

    def walk(self, members):
        left, order = list(members), []
        while left:
            order.append(self.depart(left))
            left = [member for member in left if member is not order[-1]]
        return order

    def collect_timers(self, loop):
        self.let_outside_in()
        due = sorted(t for t in loop.timers if t[0] <= run.now_ns and not t[2].cancelled())
        has_fired, self.kept_back = self.kept_back, False
        while due and not self.kept_back:
            is_now = due[0][0] == run.now_ns
            tied = [timer for timer in due if timer[0] == due[0][0]]
            timer = self.depart(tied + ([None] if is_now and has_fired and loop._ready else []))
            self.kept_back = timer is None
            if timer:
                has_fired = is_now
                due.remove(timer)
                loop.timers.remove(timer)
                loop._ready.append(timer[2])
        heapq.heapify(loop.timers)
        count = len(loop._ready)
        if count:
            self.let_outside_in(after_timers=True)
        return count


def hooks_for(attempt):
    hooks = {
        "_let_outside_in": attempt.let_outside_in,
        "_next_event_ns": attempt.next_event_ns,
        "between": attempt.between,
        "choose": attempt.choose,
        "_walk": attempt.walk,
    }
    for name, hook in hooks.items():
        setattr(harness, name, hook)
    if hasattr(harness, "_ReplayLoop"):
        harness._ReplayLoop.collect_timers = lambda loop: attempt.collect_timers(loop)
        hooks["_VirtualLoop"] = harness._ReplayLoop
    return hooks


def brute_force(recorder, source, bounds, most_runs):
    """Half of `most_runs` go in order, and if that is not all there are, half at random."""
    odometer, endings, write = Odometer(), set(), recorder.write
    harness.compile = lambda *arguments, code=compile(source, "program", "exec"): code
    lines = []
    recorder.write = lines.append
    is_whole = False
    for count in range(1, most_runs + 1):
        recorder.start()
        names = dict(harness.__dict__)
        names.update(hooks_for(Attempt(odometer, bounds)))
        recorder.run_program(source, names, tidy)
        fields = [line[:-1].split(" ", 5) for line in lines]
        endings.add("|".join([f[5] for f in fields if f[4] in ("log", "outcome")]))
        lines.clear()
        is_whole = not odometer.seed and not odometer.advance()
        if is_whole:
            break
        if count == most_runs // 2:
            odometer.seed = 1
    del harness.compile
    recorder.start()
    recorder.write = write
    recorder.note("runs", 0, f"{count} {int(is_whole)}")
    for ending in endings:
        write(f"0 0 0 0 ending {ending}\n")


kept = []


def tidy(leftovers):
    core = sys.modules.get("asyncio.core")
    if core:
        core.cur_task = shared_sleep.state = None
    else:
        # Python would close a task that it collects, and so run its `finally` blocks.
        kept.append(leftovers)


if "asyncio.core" in sys.modules:
    shared_sleep = sys.modules["asyncio.core"].sleep_ms(0)
    shared_sleep.state = None
