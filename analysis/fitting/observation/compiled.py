"""What a fit's compiled code is written with: decorators, and an exp and a log that vectorise.

The compiler turns a loop over trials into SIMD code, several times faster, but only if the loop
calls nothing in the C library. numba's `math.exp` and `math.log` do. So these two are plain
arithmetic. They are right to 13 digits or more, but do not check what they are given.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba.extending import register_jitable

from forewarn.analysis.models.engine.caching import cached_njit

F = TypeVar("F")

# Sums may be taken in any order, which SIMD needs. Infinities and NaN keep their meaning.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # no counting of references to arrays, and so no new arrays
}

# A float64 is 2^(exponent − 1023) × (1 + fraction), and its lowest 52 bits are the fraction.
_FRACTION_BITS = 52
_EXPONENT_OF_1 = 1023
_BITS_OF_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LOG_2 = math.log(2)

# Taylor series, from the highest power down.
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(12, -1, -1))
_ARTANH_SERIES = tuple(1 / n for n in range(17, 0, -2))


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a function that fills arrays, for Python to call, and keep it on disk."""
    return cached_njit(function, **OPTIONS)


def compilable(function: F) -> F:
    """Let compiled code call this function, with its body in place of the call.

    Its helpers must be in the same file as it is, or in this one.
    """
    register: Any = register_jitable
    return cast(F, register(forceinline=True, **OPTIONS)(function))


@compilable
def simd_exp(x: float) -> float:
    """e^x for x within ±700, as 2^k × e^(a small rest)."""
    k = np.floor(x * (1 / _LOG_2) + 0.5)
    exponent = np.int64(np.int32(k)) + _EXPONENT_OF_1  # AVX2 converts only 32-bit integers
    power_of_2 = np.int64(exponent << _FRACTION_BITS).view(np.float64)
    return float(power_of_2 * _polynomial(_EXP_SERIES, x - k * _LOG_2))


@compilable
def simd_log(x: float) -> float:
    """log x for x from 1e-300 to 1e300, as k log 2 + the log of a rest between √½ and √2."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _BITS_OF_ROOT_HALF) >> _FRACTION_BITS
    rest = float(np.int64(bits - (k << _FRACTION_BITS)).view(np.float64))
    s = (rest - 1) / (rest + 1)  # log(rest) = 2 artanh(s)
    return float(np.int32(k)) * _LOG_2 + 2 * s * _polynomial(_ARTANH_SERIES, s * s)


@compilable
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule in x⁴, for 4 n + 1 coefficients. Each four are worked out side by side."""
    c, x2 = coefficients, x * x
    total = c[0]
    for i in range(1, len(c), 4):
        total = total * (x2 * x2) + ((c[i] * x + c[i + 1]) * x2 + (c[i + 2] * x + c[i + 3]))
    return total
