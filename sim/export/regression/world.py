"""What the stubs of one run answer, take, raise and call back, as its plan says."""

import ast
import collections
import functools
import sys
from typing import Any

from objects import call_with_stubs, callback_among, connected, error_named, use
from sources import answer_that_makes, first_line_at, statement_at
from stubs import Call, Stub

QUICK = 0.001  # seconds that a stub takes, unless the plan says otherwise
STUB_DELAY = 20.0  # a pause that is itself a stub, or such a timeout that is to fire
MOST_ASKINGS = 16  # by one line in one turn; after these its answers vary, so that a loop ends


class World:
    def __init__(self, run: Any) -> None:
        self.run, self.plan = run, run.plan
        self.uses: Any = collections.Counter()
        self.waits = 0
        self.polls: dict[Any, int] = {}  # each loop's place among the waits
        self.errors: dict[str, Any] = {}  # the classes that stand for stubs, by name
        self.has_spread_a_stub = False
        self.effects: dict[Stub, Any] = {}  # of calling these
        self.handlers: list[Any] = []  # of signals and interrupts

    def next_of(self, table: str, name: str, *defaults: Any) -> Any:
        """Beyond the end of the plan's list, the defaults are used in turn, and then the last."""
        values = [*getattr(self.plan, table).get(name, ()), *defaults]
        self.uses[table, name] += 1
        return values[min(self.uses[table, name], len(values)) - 1]

    def asker(self) -> Any:
        frame: Any = sys._getframe()
        while frame and not self.run.project.owns(frame.f_code):
            frame = frame.f_back
        return frame

    def likely_truth(self) -> bool:
        """It passes an assert and a guard. A loop that polls may be what is slow."""
        node = statement_at(self.asker())
        if isinstance(node, ast.While):
            if node not in self.polls:
                self.waits = self.polls[node] = self.waits + 1
            return self.polls[node] != self.run.slow_wait or answer_that_makes(node.test, True)
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise):
            return answer_that_makes(node.test, False)
        return not isinstance(node, ast.Assert) or answer_that_makes(node.test, True)

    def answer(self, topic: str, ordinary: Any) -> Any:
        """Beyond the end of the plan's list for a line, the last answer is given again."""
        line = first_line_at(self.asker())
        answers = self.plan.answers_at(topic, line) or [ordinary]
        self.uses.update([(topic, line), (topic, line, self.run.turn)])
        askings = self.uses[topic, line, self.run.turn]
        if topic == "truths" and askings > max(len(answers), MOST_ASKINGS):
            return askings % 3 != 0
        return answers[min(self.uses[topic, line], len(answers)) - 1]

    def call_back(self, stub: Stub, call: Call) -> None:
        """A server gets a client, and another stub calls what the plan says that it does."""
        if stub in self.effects:
            self.effects[stub]()
        if call.name in ("add_signal_handler", "signal", "irq"):
            self.note_handler(call)
        if call.name in ("start_server", "start_unix_server") and call.arguments:
            self.call_later("client", functools.partial(call_with_stubs, call.arguments[0]))
        for name in self.plan.callbacks.get(call.name, ()):
            if function := callback_among(call.arguments, name):
                self.call_later(name, function)

    def note_handler(self, call: Call) -> None:
        for place, value in enumerate(call.arguments):
            if callable(value) and not isinstance(value, Stub):
                given = call.arguments[place + 1 :] if call.name == "add_signal_handler" else []
                self.handlers.append(functools.partial(value, *given))
                return

    def interrupt(self) -> bool:
        for handler in self.handlers:
            self.run.loop.call_soon(call_with_stubs, handler)
            self.run.story = f"with a signal or an interrupt on turn {self.run.turn} of the loop"
        return bool(self.handlers)

    def call_later(self, name: str, function: Any) -> None:
        def call() -> None:
            result = function()
            if not isinstance(result, Stub) and hasattr(result, "__await__"):
                self.run.loop.create_task(use(result), name=getattr(result, "__name__", name))

        self.run.loop.call_later(self.duration_of(Call(name)), call)

    def duration_of(self, call: Call) -> float:
        self.waits += 1
        if self.run.slow_wait is None:
            return self.next_of("durations", call.name, QUICK)
        if self.run.slow_wait != self.waits:
            return QUICK
        self.run.story = f"with {call.name}() slow enough for a timeout"
        return max(self.plan.slow, 2 * STUB_DELAY)

    def outcome_of(self, call: Call, stub: Stub) -> Any:
        if error := self.next_of("errors", call.name, None):
            call.is_done = False
            waiting = [frame for frame, each in self.run.frames.items() if not each.is_done]
            raise error_named(error, reversed(waiting))
        if call.name in ("create_connection", "create_unix_connection") and call.is_awaited:
            return connected(call.arguments[0]) if callable(call.arguments[0]) else stub
        if call.name.startswith("create_subprocess_"):
            stub.returncode = None
        if call.name in ("wait", "communicate") and call.is_awaited and call.owner is not None:
            del call.owner.returncode
        return stub
