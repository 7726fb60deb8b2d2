"""Durations. Dates and the time of day are unknown."""

# runtimes: ON_CPYTHON
import math
from typing import Any

from cancelsim import Unworded, is_unknown, unknown  # type: ignore[import-not-found]

from .data import any_unknown, is_integer
from .exact_floats import two_product

_MILLION = 1000000
_DAY = 86400
_MOST_DAYS = 999999999


def _rounded(number: float, beyond: float) -> int:
    """To the nearest, and ties to even. The exact number is a little `beyond` this one."""
    whole = math.floor(number)
    if number - whole == 0.5 and beyond:
        return whole + (beyond > 0)
    return round(number) + round(beyond)


def _divided(dividend: int, divisor: int) -> int:
    quotient, rest = divmod(dividend, divisor)
    excess = abs(2 * rest) - abs(divisor)
    return quotient + (excess > 0 or (excess == 0 and quotient % 2 == 1))


def _added_up(amounts: Any) -> tuple[int, int]:
    """Seconds and microseconds. Fractions of a microsecond are rounded once, at the end."""
    seconds = microseconds = 0
    fractions = 0.0
    for amount, unit in amounts:
        if not is_integer(amount) and not isinstance(amount, float):
            raise TypeError(Unworded())
        whole = int(amount)
        rest = (amount - whole) * unit
        seconds += whole * (unit // _MILLION)
        microseconds += whole * (unit % _MILLION) + int(rest)
        fractions += rest - int(rest)
    is_odd = microseconds % 2
    is_tie = fractions % 1 == 0.5
    return seconds, microseconds + (
        round(fractions + is_odd) - is_odd if is_tie else round(fractions)
    )


def _operation(method: Any) -> Any:
    """Of two durations."""

    def operate(self: Any, other: Any) -> Any:
        if is_unknown(other) or not isinstance(other, timedelta):
            return NotImplemented
        return method(self, other)

    return operate


class timedelta:
    __slots__ = ("_parts",)
    _parts: tuple[int, int, int]
    min: Any
    max: Any
    resolution: Any

    def __new__(
        cls,
        days: Any = 0,
        seconds: Any = 0,
        microseconds: Any = 0,
        milliseconds: Any = 0,
        minutes: Any = 0,
        hours: Any = 0,
        weeks: Any = 0,
    ) -> Any:
        amounts = microseconds, milliseconds, seconds, minutes, hours, days, weeks
        if any_unknown(*amounts):
            return unknown("datetime.timedelta()")
        units = [1, 1000] + [length * _MILLION for length in (1, 60, 3600, _DAY, 7 * _DAY)]
        seconds, microseconds = _added_up(zip(amounts, units, strict=True))
        days, seconds = divmod(seconds + microseconds // _MILLION, _DAY)
        if abs(days) > _MOST_DAYS:
            raise OverflowError(Unworded())
        self = object.__new__(cls)
        self._parts = days, seconds, microseconds % _MILLION
        return self

    def __init__(self, *amounts: Any, **named: Any) -> None:
        pass

    @property
    def days(self) -> int:
        return self._parts[0]

    @property
    def seconds(self) -> int:
        return self._parts[1]

    @property
    def microseconds(self) -> int:
        return self._parts[2]

    def _whole(self) -> int:
        return (self.days * _DAY + self.seconds) * _MILLION + self.microseconds

    def total_seconds(self) -> float:
        if abs(self.days) > 100000:  # too many microseconds for a float to count
            return self.days * _DAY + self.seconds + self.microseconds / _MILLION
        return self._whole() / _MILLION

    def __repr__(self) -> str:
        parts = zip(("days", "seconds", "microseconds"), self._parts, strict=True)
        name = "datetime.timedelta" if type(self) is timedelta else type(self).__name__
        return f"{name}({', '.join([f'{unit}={count}' for unit, count in parts if count]) or 0})"

    def __str__(self) -> str:
        days, seconds, microseconds = self._parts
        text = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        if days:
            text = f"{days} day{'' if abs(days) == 1 else 's'}, {text}"
        return f"{text}.{microseconds:06}" if microseconds else text

    def __hash__(self) -> int:
        return hash(self._parts)

    def __bool__(self) -> bool:
        return self._parts != (0, 0, 0)

    def __pos__(self) -> Any:
        return timedelta(*self._parts)

    def __neg__(self) -> Any:
        return timedelta(*[-part for part in self._parts])

    def __abs__(self) -> Any:
        return -self if self.days < 0 else +self

    __eq__ = _operation(lambda one, other: one._parts == other._parts)
    __lt__ = _operation(lambda one, other: one._parts < other._parts)
    __le__ = _operation(lambda one, other: one._parts <= other._parts)
    __gt__ = _operation(lambda one, other: one._parts > other._parts)
    __ge__ = _operation(lambda one, other: one._parts >= other._parts)
    __add__ = _operation(lambda one, other: one._plus(other, 1))
    __sub__ = _operation(lambda one, other: one._plus(other, -1))
    __mod__ = _operation(lambda one, other: timedelta(0, 0, one._whole() % other._whole()))
    __divmod__ = _operation(lambda one, other: (one // other, one % other))

    def _plus(self, other: Any, sign: int) -> Any:
        return timedelta(*[self._parts[i] + sign * other._parts[i] for i in range(3)])

    def __mul__(self, factor: Any) -> Any:
        if is_unknown(factor):
            return unknown("datetime.timedelta()")
        if is_integer(factor):
            return timedelta(*[part * factor for part in self._parts])
        if not isinstance(factor, float):
            return NotImplemented
        int(factor)  # raises for what is not finite
        return timedelta(0, 0, _rounded(*two_product(float(self._whole()), factor)))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Any:
        if is_unknown(divisor):
            return unknown("datetime.timedelta()")
        if isinstance(divisor, timedelta):
            return self._whole() / divisor._whole()
        if is_integer(divisor):
            return timedelta(0, 0, _divided(self._whole(), divisor))
        if not isinstance(divisor, float):
            return NotImplemented
        int(divisor)  # raises for what is not finite
        quotient = self._whole() / divisor
        product, error = two_product(quotient, divisor)
        return timedelta(0, 0, _rounded(quotient, (self._whole() - product - error) / divisor))

    def __floordiv__(self, divisor: Any) -> Any:
        if is_unknown(divisor):
            return unknown("datetime.timedelta()")
        if isinstance(divisor, timedelta):
            return self._whole() // divisor._whole()
        return timedelta(0, 0, self._whole() // divisor) if is_integer(divisor) else NotImplemented


timedelta.min = timedelta(-_MOST_DAYS)
timedelta.max = timedelta(_MOST_DAYS, _DAY - 1, _MILLION - 1)
timedelta.resolution = timedelta(0, 0, 1)
