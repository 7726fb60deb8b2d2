"""Pins, timers and the watchdog. Buses and converters are unknown."""
# runtimes: ON_MICROPYTHON

from typing import Any

import cancelsim  # type: ignore[import-not-found]

from ._alarms import Alarm
from ._interrupts import Peripheral, call_handler, set_handler
from ._values import known

_outputs: Any = {}  # by name, since two objects can stand for one pin


class _Output:
    level: Any = 0
    is_driven = False
    rests_high = False  # it is active low, as a chip select is

    def __init__(self, name: str) -> None:
        self.name = name

    def set(self, level: Any) -> None:
        self.level = level
        cancelsim.mark(f"{self.name} = {known(level, '?')}")
        cancelsim.drive(self.name, cancelsim.is_unknown(level) or bool(level) != self.rests_high)


def _output_named(name: str, is_shared: bool) -> _Output:
    if is_shared and name not in _outputs:
        _outputs[name] = _Output(name)
    return _outputs[name] if is_shared else _Output(name)


class Pin(Peripheral):
    IN, OUT, OPEN_DRAIN, ALT = 0, 1, 2, 3
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING, IRQ_LOW_LEVEL, IRQ_HIGH_LEVEL = 4, 8, 1, 2
    OUT_PP, OUT_OD, PULL_NONE = OUT, OPEN_DRAIN, None
    ALT_OPEN_DRAIN, AF_PP, AF_OD, ANALOG, PULL_HOLD = 4, ALT, 4, 5, 4
    DRIVE_0, DRIVE_1, DRIVE_2, DRIVE_3 = 0, 1, 2, 3
    WAKE_LOW, WAKE_HIGH = IRQ_LOW_LEVEL, IRQ_HIGH_LEVEL
    board = cancelsim.unknown("Pin.board")
    cpu = cancelsim.unknown("Pin.cpu")

    def __init__(self, id: Any, *args: Any, **options: Any) -> None:
        is_named = isinstance(known(id, None), (int, str))
        self._name = f"Pin({id})" if is_named else "a Pin"
        is_pin = isinstance(known(id, None), Pin)
        self._output: _Output = id._output if is_pin else _output_named(self._name, is_named)
        self.init(*args, **options)

    def init(self, mode: Any = -1, pull: Any = -1, *, value: Any = None, **options: Any) -> None:
        if known(mode, Pin.OUT) not in (-1, None):
            self._output.is_driven = known(mode, Pin.OUT) == Pin.OUT
        if known(value, 0) is not None:
            self._output.level = value if cancelsim.is_unknown(value) else int(bool(value))
            self._output.rests_high = bool(known(value, 0))

    def value(self, *level: Any) -> Any:
        if level:
            self._output.set(level[0] if cancelsim.is_unknown(level[0]) else int(bool(level[0])))
            return None
        return self._output.level if self._output.is_driven else 1 - cancelsim.choose(2)

    def __call__(self, *level: Any) -> Any:
        return self.value(*level)

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)

    def high(self) -> None:
        self.value(1)

    def low(self) -> None:
        self.value(0)

    def toggle(self) -> None:
        self.value(1 - self._output.level)

    def irq(self, handler: Any = None, trigger: Any = None, **options: Any) -> None:
        set_handler(self._output, self._name, handler, lambda: (self,))


class Signal:
    def __init__(self, pin: Any, *args: Any, invert: Any = False, **options: Any) -> None:
        is_pin = cancelsim.is_unknown(pin) or isinstance(pin, Pin)
        self._pin: Any = pin if is_pin else Pin(pin, *args, **options)
        self._is_inverted = bool(known(invert, False))
        if self._is_inverted and not cancelsim.is_unknown(pin):
            self._pin._output.rests_high = True

    def value(self, *level: Any) -> Any:
        if level:
            return self._pin.value(not level[0] if self._is_inverted else level[0])
        return int(not self._pin.value()) if self._is_inverted else self._pin.value()

    def __call__(self, *level: Any) -> Any:
        return self.value(*level)

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)


class PWM(Peripheral):
    _frequency: Any = 0

    def __init__(self, dest: Any, freq: Any = 0, **options: Any) -> None:
        is_pin = isinstance(known(dest, None), Pin)
        self._name = f"PWM({dest._name if is_pin else known(dest, '?')})"
        self._output = _Output(self._name)
        self.init(freq=freq, **options)

    def init(self, *, freq: Any = 0, **options: Any) -> None:
        self._frequency = freq
        for name in ("duty", "duty_u16", "duty_ns"):
            if name in options:
                self._output.level = options[name]

    def freq(self, *frequency: Any) -> Any:
        if not frequency:
            return self._frequency
        self._frequency = frequency[0]
        return None

    def duty(self, *level: Any) -> Any:
        return self._output.set(level[0]) if level else self._output.level

    def duty_u16(self, *level: Any) -> Any:
        return self.duty(*level)

    def duty_ns(self, *level: Any) -> Any:
        return self.duty(*level)

    def deinit(self) -> None:
        self._output.set(0)


class Timer(Peripheral):
    ONE_SHOT, PERIODIC = 0, 1
    _name = "Timer"
    _alarm: Any = None

    def __init__(self, id: Any = -1, **options: Any) -> None:
        if options:
            self.init(**options)

    def init(
        self,
        *,
        mode: Any = PERIODIC,
        period: Any = 1000,
        freq: Any = None,
        callback: Any = None,
        **options: Any,
    ) -> None:
        self.deinit()
        if known(freq, 1) is not None:
            period = freq if cancelsim.is_unknown(freq) else int(1000 / freq)
        self._period = period if cancelsim.is_unknown(period) else max(int(period), 1)
        self._repeats = known(mode, Timer.PERIODIC) == Timer.PERIODIC
        self._callback = callback
        if known(callback, None) is not None:
            self._alarm = Alarm(self._tick, self._period, soonest=1)

    def _tick(self) -> None:
        self._alarm = Alarm(self._tick, self._period, soonest=1) if self._repeats else None
        call_handler(self._callback, self)

    def deinit(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
            self._alarm = None


class WDT:
    _alarm: Any = None

    def __init__(self, id: Any = 0, timeout: Any = 5000) -> None:
        self._timeout = known(timeout, None)
        self._site = cancelsim.here()
        self.feed()

    def feed(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
        if self._timeout is not None:
            self._alarm = Alarm(self._starve, self._timeout)

    def _starve(self) -> None:
        cancelsim.report(
            "starved-watchdog",
            f"the watchdog was not fed for {self._timeout} ms, and reset the board",
            self._site,
        )
        cancelsim.halt("running", "the watchdog reset the board")


def reset() -> None:
    cancelsim.halt("running", "machine.reset() restarted the board")


def soft_reset() -> None:
    raise SystemExit


def deepsleep(time_ms: Any = None) -> None:
    cancelsim.halt("running", "machine.deepsleep() stopped the board")
