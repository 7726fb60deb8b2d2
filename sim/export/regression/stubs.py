"""What stands for all that is not the project's own, in a regression test."""

import asyncio
import dis
import inspect
import re
import sys
import types
from typing import Any


class Call:
    """One call of a stub, of a function of the project, or of a built-in by the project."""

    def __init__(self, name: str, is_done: bool = False) -> None:
        self.name = name
        self.is_done = is_done  # it has returned
        self.is_awaited = False
        self.about = ""  # of a stub: its label and those of its arguments
        self.owner: Any = None  # the stub whose method it is
        self.arguments: list[Any] = []
        self.task: Any = None
        self.error: Any = None  # the last that was raised in it
        self.has_raised = False  # that error came out of it


class Stub(str):
    """Anything at all. It is text only so that built-ins such as join take it."""

    run: Any = None  # the Run under way
    _stub_label: str
    _stub_kept: dict[Any, Any]
    _stub_call: Any
    _stub_negates: Any

    def __new__(cls, label: str, call: Any = None, negates: Any = None, **members: Any) -> Any:
        self = super().__new__(cls, f"<{label}>")
        vars(self).update(_stub_label=label[-80:], _stub_kept=members)
        vars(self).update(_stub_call=call, _stub_negates=negates)
        return self

    def __getattribute__(self, name: str) -> Any:
        if name.startswith(("__", "_stub_")) and name != "__version__":
            return super().__getattribute__(name)
        if name not in self._stub_kept:
            cls = self._stub_kept.get("a kind of")
            # An abstract class stands for any of its subclasses.
            method = inspect.getattr_static(cls, name, None) if type(cls) is type else None
            if inspect.isfunction(method) and Stub.run.project.owns(method.__code__):
                return types.MethodType(method, self)
            member = self._stub_kept[name] = stub_named(f"{self._stub_label}.{name}")
            if isinstance(member, Stub):
                member._stub_kept["its owner"] = self
        return self._stub_kept[name]

    def __getattr__(self, name: str) -> Any:
        if name not in ("__name__", "__qualname__"):
            raise AttributeError(name)
        return last_name(self._stub_label)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == Stub.run.plan.watching:
            Stub.run.watch(self._stub_kept)
            Stub.run.note_first_values()
        self._stub_kept[name] = value

    def __delattr__(self, name: str) -> None:
        self._stub_kept.pop(name, None)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        call = Stub.run.note(last_name(self._stub_label), is_done=True)
        call.about = " ".join(each for each in (self, *arguments) if isinstance(each, Stub))
        call.owner = self._stub_kept.get("its owner")
        call.arguments = [*arguments, *options.values()]
        Stub.run.world.call_back(self, call)
        result = Stub(self._stub_label + "()", call)
        return (
            result
            if call.name in Stub.run.plan.durations
            else Stub.run.world.outcome_of(call, result)
        )

    def __await__(self) -> Any:
        return self._stub_work().__await__()

    def _stub_work(self) -> Any:
        call = self._stub_call or Stub.run.note(last_name(self._stub_label))
        call.is_done, call.is_awaited = False, True

        async def work() -> Any:
            await asyncio.sleep(Stub.run.world.duration_of(call))
            result = Stub.run.world.outcome_of(call, Stub(self._stub_label))
            call.is_done = True
            return result

        coroutine: Any = work()
        coroutine.__name__ = call.name
        return coroutine

    def __bool__(self) -> bool:
        asker = sys._getframe(1)
        if not Stub.run.project.owns(asker.f_code):
            return self._stub_call is not COMPARISON  # asyncio asks whether a delay is <= 0
        return self._stub_truth()

    def _stub_truth(self, likely: Any = None) -> bool:
        likely = Stub.run.world.likely_truth() if likely is None else likely
        if self._stub_negates is not None:
            return not self._stub_negates._stub_truth(not likely)
        truth = Stub.run.world.answer("truths", self._stub_kept.get("is true", likely))
        self._stub_kept["is true"] = truth
        if truth and "if true" in self._stub_kept:
            self._stub_kept["if true"]()
        return truth

    def _stub_answer(self, *question: Any) -> Any:
        """The same question has the same answer."""
        return self._stub_kept.setdefault(repr(question), Stub(self._stub_label, COMPARISON))

    def _stub_denial(self, *question: Any) -> Any:
        return Stub(self._stub_label, COMPARISON, self._stub_answer(*question))

    def _stub_derived(self, *operands: Any) -> Any:
        return Stub(self._stub_label)

    def __eq__(self, other: Any) -> Any:
        return self is other or self._stub_answer("==", other)

    def __ne__(self, other: Any) -> Any:
        return self is not other and self._stub_denial("==", other)

    def __lt__(self, other: Any) -> Any:
        return self._stub_answer("<", other)

    def __ge__(self, other: Any) -> Any:
        return self._stub_denial("<", other)

    def __gt__(self, other: Any) -> Any:
        return self._stub_answer(">", other)

    def __le__(self, other: Any) -> Any:
        return self._stub_denial(">", other)

    def __contains__(self, item: Any) -> bool:
        return self._stub_answer("in", item)._stub_truth()

    def __getitem__(self, key: Any) -> Any:
        return self._stub_kept.setdefault(f"[{key!r}]", self._stub_derived())

    def __setitem__(self, key: Any, value: Any) -> None:
        self._stub_kept[f"[{key!r}]"] = value

    def __delitem__(self, key: Any) -> None:
        self._stub_kept.pop(f"[{key!r}]", None)

    def __iter__(self) -> Any:
        asker = sys._getframe(1)
        opcode, count = instruction_at(asker)
        if opcode in ("UNPACK_SEQUENCE", "UNPACK_EX"):
            return iter([self[place] for place in range(count)])
        count = Stub.run.world.answer("items", 2) if Stub.run.project.owns(asker.f_code) else 0
        return iter([self[place] for place in range(count)])

    async def __aiter__(self) -> Any:
        await Stub("__anext__")()
        for _ in range(Stub.run.world.answer("items", 2)):
            yield self._stub_derived()
            await Stub("__anext__")()

    def __anext__(self) -> Any:
        return Stub(f"{self._stub_label}.__anext__")()

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: Any) -> None:
        Stub(f"{self._stub_label}.__exit__")()

    async def __aenter__(self) -> Any:
        return await self

    async def __aexit__(self, *error: Any) -> None:
        await Stub(f"{self._stub_label}.__aexit__")()

    def __mro_entries__(self, bases: Any) -> Any:
        stubs = [base for base in bases if isinstance(base, Stub)]
        return (StubBase,) if self is stubs[-1] else ()

    def __hash__(self) -> int:
        return id(self)

    def __index__(self) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0

    def __bytes__(self) -> bytes:
        return b"?"

    def __buffer__(self, flags: int) -> memoryview:
        return memoryview(b"?")

    __len__ = __int__ = __index__
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _stub_derived
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = _stub_derived
    __lshift__ = __rshift__ = __and__ = __or__ = __xor__ = __neg__ = __invert__ = _stub_derived
    __rpow__ = __rlshift__ = __rrshift__ = __rand__ = __ror__ = __rxor__ = _stub_derived
    __abs__ = __round__ = __next__ = _stub_derived


COMPARISON = Call("comparison", is_done=True)


class StubBase:
    """A base class that is not the project's. It has every attribute."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        vars(self).update(options)

    def __init_subclass__(cls, **options: Any) -> None:
        pass

    def __class_getitem__(cls, key: Any) -> Any:
        return cls

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, stub_named(f"self.{name}"))


class StubSuper(super):
    def __getattr__(self, name: str) -> Any:
        return Stub(f"super().{name}")


def last_name(label: str) -> str:
    return (re.findall(r"\w+", label) or [label])[-1]


def stub_error(label: str) -> Any:
    """Python raises and catches only real classes."""
    name = last_name(label)
    return Stub.run.world.errors.setdefault(name, type(name, (StubBase, Exception), {}))


def stub_named(label: str) -> Any:
    is_error = re.search(r"[a-zA-Z](Error|Exception|Warning)$", label)
    return stub_error(label) if is_error else Stub(label)


def instruction_at(frame: Any) -> tuple[str, int]:
    code = frame.f_code.co_code
    return dis.opname[code[frame.f_lasti]], code[frame.f_lasti + 1]
