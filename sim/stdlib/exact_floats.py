"""Sums and products of floats, with what their rounding lost."""

from typing import Any


def two_sum(a: float, b: float) -> tuple[float, float]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def halves(number: float) -> tuple[float, float]:
    """Each has 26 bits, so that their products are exact."""
    spread = number * 134217729.0
    high = spread - (spread - number)
    return high, number - high


def two_product(a: float, b: float) -> tuple[float, float]:
    product = a * b
    (a1, a2), (b1, b2) = halves(a), halves(b)
    return product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2


def exact_sum(numbers: Any) -> float:
    """Of finite numbers, rounded once."""
    parts: list[float] = []  # from the least, with no bits in common
    for carried in numbers:
        lost = []
        for part in parts:
            carried, error = two_sum(carried, part)
            lost.append(error)
        parts = [part for part in lost + [carried] if part]
    total = error = 0.0
    while parts and not error:
        total, error = two_sum(total, parts.pop())
    # What looked like a tie is none if more lies beyond it.
    if parts and (error < 0) == (parts[-1] < 0) and total + 2 * error - total == 2 * error:
        total += 2 * error
    return total
