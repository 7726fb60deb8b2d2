# runtimes: ON_CPYTHON
import math
from typing import Any

from cancelsim import Unworded, is_unknown, libm  # type: ignore[import-not-found]

from ..data import any_unknown, is_integer, left_open
from ..exact_floats import exact_sum, two_product

tau = 6.283185307179586  # runtimes: ON_ALL
nan = float("nan")  # runtimes: ON_ALL
_LEAST_NORMAL = 2.2250738585072014e-308


def _real(x: Any) -> Any:
    return libm("copysign", x, x)


def degrees(x: Any) -> Any:  # runtimes: ON_ALL
    return _real(x) * (180.0 / math.pi)


def radians(x: Any) -> Any:  # runtimes: ON_ALL
    return _real(x) * (math.pi / 180.0)


def isfinite(x: Any) -> Any:  # runtimes: ON_ALL
    return libm("fabs", x) < math.inf


def trunc(x: Any) -> Any:  # runtimes: ON_ALL
    if is_unknown(x) or is_integer(x) or isinstance(x, float):
        return int(x)
    if not hasattr(x, "__trunc__"):
        raise TypeError(Unworded())
    return x.__trunc__()


def modf(x: Any) -> Any:  # runtimes: ON_ALL
    if is_unknown(x):
        return left_open("math.modf")
    fraction = 0.0 if math.isinf(x) else libm("fmod", x, 1.0)
    if math.isnan(x):
        return x, x
    return libm("copysign", fraction, x), libm("copysign", x - fraction, x)


def isclose(  # runtimes: ON_ALL
    a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0
) -> Any:
    if any_unknown(a, b, rel_tol, abs_tol):
        return left_open("math.isclose")
    a, b = _real(a), _real(b)
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError(Unworded())
    if a == b or math.isinf(a) or math.isinf(b):
        return a == b
    gap = abs(a - b)
    return gap <= abs(rel_tol * a) or gap <= abs(rel_tol * b) or gap <= abs_tol


def ulp(x: Any) -> Any:
    size = libm("fabs", x)
    if is_unknown(size) or not size < math.inf:
        return size
    above = libm("nextafter", size, math.inf)
    return size - libm("nextafter", size, 0) if math.isinf(above) else above - size


def fsum(seq: Any) -> Any:
    numbers = [seq] if is_unknown(seq) else [_real(x) for x in seq]
    if any_unknown(*numbers):
        return left_open("math.fsum")
    if math.inf in numbers and -math.inf in numbers:
        raise ValueError("-inf + inf in fsum")
    unbounded = [x for x in numbers if not isfinite(x)]
    total = sum(unbounded) if unbounded else exact_sum(numbers)
    if not unbounded and not isfinite(total):
        raise OverflowError("intermediate overflow in fsum")
    return total


def hypot(*coordinates: Any) -> Any:
    sizes = [libm("fabs", x) for x in coordinates]
    if any_unknown(*sizes):
        return left_open("math.hypot")
    if math.inf in sizes:
        return math.inf
    if not any(sizes) or any([math.isnan(size) for size in sizes]):
        return float(sum(sizes))
    exponent = libm("frexp", max(sizes))[1]
    scaled = [libm("ldexp", size, -exponent) for size in sizes]
    squares = [part for size in scaled for part in two_product(size, size)]
    root = math.sqrt(exact_sum(squares))
    root += exact_sum(squares + list(two_product(root, -root))) / (2 * root)
    return libm("ldexp", root, exponent - 1) * 2


def dist(p: Any, q: Any) -> Any:
    if any_unknown(p, q):
        return left_open("math.dist")
    p, q = list(p), list(q)
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return hypot(*[_real(p[i]) - _real(q[i]) for i in range(len(p))])


def prod(iterable: Any, /, *, start: Any = 1) -> Any:
    if is_unknown(iterable):
        return left_open("math.prod")
    for factor in iterable:
        start = start * factor
    return start


def signbit(x: Any) -> Any:  # runtimes: SINCE_3_15
    return libm("copysign", 1.0, x) < 0


def isnormal(x: Any) -> Any:  # runtimes: SINCE_3_15
    return (libm("fabs", x) >= _LEAST_NORMAL) & isfinite(x)


def issubnormal(x: Any) -> Any:  # runtimes: SINCE_3_15
    return (libm("fabs", x) < _LEAST_NORMAL) & (x != 0)
