# runtimes: ON_CPYTHON
import math
from typing import Any

from cancelsim import Unworded, is_unknown  # type: ignore[import-not-found]

from ..data import any_unknown, integer_of, left_open


def _natural(n: Any) -> Any:
    if integer_of(n) < 0:
        raise ValueError(Unworded())
    return int(n)


def factorial(n: Any) -> Any:  # runtimes: ON_ALL
    return perm(n)


def perm(n: Any, k: Any = None) -> Any:
    if any_unknown(n, k):
        return left_open("math.perm")
    n, k = _natural(n), _natural(n if k is None else k)
    product = int(k <= n)
    for factor in range(n - k + 1, n + 1) if product else ():
        product *= factor
    return product


def comb(n: Any, k: Any) -> Any:
    if any_unknown(n, k):
        return left_open("math.comb")
    n, k = _natural(n), _natural(k)
    ways = int(k <= n)
    for taken in range(1, min(k, n - k) + 1):
        common = gcd(ways, taken)  # divided out first, so that no step is larger than the result
        ways = ways // common * ((n - taken + 1) // (taken // common))
    return ways


def gcd(*integers: Any) -> Any:
    if any_unknown(*integers):
        return left_open("math.gcd")
    divisor = 0
    for integer in integers:
        rest = abs(integer_of(integer))
        while rest:
            divisor, rest = rest, divisor % rest
    return divisor


def lcm(*integers: Any) -> Any:
    if any_unknown(*integers):
        return left_open("math.lcm")
    multiple = 1
    for integer in integers:
        multiple = multiple // (gcd(multiple, integer) or 1) * abs(integer)
    return multiple


def isqrt(n: Any) -> Any:
    if is_unknown(n):
        return left_open("math.isqrt")
    root = int(math.sqrt(_natural(n)))
    return root - (root > 0 and root > n // root)
