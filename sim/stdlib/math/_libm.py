"""The functions that an interpreter hands to C's library."""

# runtimes: ON_ALL
from typing import Any

from cancelsim import is_unknown, libm  # type: ignore[import-not-found]

from ..data import integer_of, left_open


def acos(x: Any) -> Any:
    return libm("acos", x)


def acosh(x: Any) -> Any:
    return libm("acosh", x)


def asin(x: Any) -> Any:
    return libm("asin", x)


def asinh(x: Any) -> Any:
    return libm("asinh", x)


def atan(x: Any) -> Any:
    return libm("atan", x)


def atanh(x: Any) -> Any:
    return libm("atanh", x)


def cbrt(x: Any) -> Any:  # runtimes: SINCE_3_11
    return libm("cbrt", x)


def cos(x: Any) -> Any:
    return libm("cos", x)


def cosh(x: Any) -> Any:
    return libm("cosh", x)


def erf(x: Any) -> Any:
    return libm("erf", x)


def erfc(x: Any) -> Any:
    return libm("erfc", x)


def exp(x: Any) -> Any:
    return libm("exp", x)


def exp2(x: Any) -> Any:  # runtimes: SINCE_3_11
    return libm("exp2", x)


def expm1(x: Any) -> Any:
    return libm("expm1", x)


def fabs(x: Any) -> Any:
    return libm("fabs", x)


def frexp(x: Any) -> Any:
    return libm("frexp", x)


def gamma(x: Any) -> Any:  # runtimes: ON_MICROPYTHON
    return libm("gamma", x)


def log10(x: Any) -> Any:
    return libm("log10", x)


def log1p(x: Any) -> Any:  # runtimes: ON_CPYTHON
    return libm("log1p", x)


def log2(x: Any) -> Any:
    return libm("log2", x)


def sin(x: Any) -> Any:
    return libm("sin", x)


def sinh(x: Any) -> Any:
    return libm("sinh", x)


def tan(x: Any) -> Any:
    return libm("tan", x)


def tanh(x: Any) -> Any:
    return libm("tanh", x)


def atan2(x: Any, y: Any) -> Any:
    return libm("atan2", x, y)


def copysign(x: Any, y: Any) -> Any:
    return libm("copysign", x, y)


def fmod(x: Any, y: Any) -> Any:
    return libm("fmod", x, y)


def pow(x: Any, y: Any) -> Any:
    return libm("pow", x, y)


def remainder(x: Any, y: Any) -> Any:  # runtimes: ON_CPYTHON
    return libm("remainder", x, y)


def ldexp(x: Any, i: Any) -> Any:
    return libm("ldexp", x, integer_of(i))


def log(x: Any, *base: Any) -> Any:
    return libm("log", x) / libm("log", *base) if base else libm("log", x)


def nextafter(x: Any, y: Any, *, steps: Any = None) -> Any:  # runtimes: ON_CPYTHON
    if is_unknown(steps) or steps is not None:
        return left_open("math.nextafter")
    return libm("nextafter", x, y)
