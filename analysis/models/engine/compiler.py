"""Compiles a rule's loop with numba, and keeps the machine code on disk.

numba's own cache looks only at the date of the outermost function's file. Here the cached name
holds a digest of every function and constant that the loop reaches, so it cannot go stale.
"""

import math
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from forewarn.analysis.models.arithmetic import where
from forewarn.analysis.models.engine.caching import cached_njit
from forewarn.analysis.models.engine.driver import LANES, PLAIN, Function, Mode
from forewarn.core.fingerprint import code_hash, digest

_OWN_SOURCE = code_hash(__name__)


_LANES_CHECK = """
def run(_values, _row):
    _table = _view(_values)
    for _i in _listed_in(_row):
        _table[_i] = every_operation(_table[_i], _table[_i])
"""


def compile_loop(source: str, names: Mapping[str, Any], mode: Mode, *, checked: bool) -> Function:
    """The function `run` of `source`, with `names` as its globals. Its first call compiles it.

    `checked` code may allocate arrays, and has its indices checked.
    """
    scope = {"__name__": __name__, **names}
    # numba caches only a function that has a file, and then reads that file from the function's
    # first line. Numbering the lines past its end says, truly, that the source is not there.
    exec(compile("\n" * 10_000 + source, __file__, "exec"), scope)
    key = digest([f"{_OWN_SOURCE} {mode} {checked}".encode(), *_fingerprint(scope["run"], set())])
    scope["_index"] = np.uint64  # unsigned, so that numba does not test for a negative index

    options: dict[str, Any] = {"error_model": "numpy", "boundscheck": checked}
    callee_options = options
    if mode is not Mode.PLAIN:
        from forewarn.analysis.models.engine import lanes  # may fail with another numba

        options = {**options, "_nrt": checked, "no_cfunc_wrapper": True}
        callee_options = {**options, "forceinline": True, "no_cpython_wrapper": True}
        scope["_listed_in"] = lanes.listed_in
        if mode is Mode.LANES:
            scope["_view"] = lanes.as_lanes
    run = _with_compiled_callees(scope["run"], callee_options, {})
    run.__qualname__ = f"run_{key}"
    return cached_njit(run, **options)


def lanes_work() -> bool:
    """Whether all that a rule may do with lanes compiles, so that a failure is the rule's own."""
    names = {**PLAIN, "every_operation": _every_operation}
    try:
        loop = compile_loop(_LANES_CHECK, names, Mode.LANES, checked=True)
        loop(np.ones((1, LANES)), np.array([1, 0], np.uint32))
    except Exception:
        return False
    return True


def _every_operation(a: Any, b: Any) -> Any:
    total = 0.0
    total += (1 - a) * (b + 0.5) / a**b
    total -= math.sqrt(abs(-a)) + math.exp(a) + math.log(b)
    total *= min(a, 1.0) + max(a, b)
    total /= where(a < b, a, 1.0) + where(a <= b, a, b) + where(a > 0, a, b) + where(a >= b, a, b)
    return total


@overload(where)
def _where_for_one_set(condition, yes, no):  # type: ignore[no-untyped-def]
    """Lets compiled code call `where` on plain numbers. `lanes` defines it for its own types."""
    if not isinstance(condition, numba.types.Boolean | numba.types.Number):
        return None
    return lambda condition, yes, no: yes if condition else no


def _codes(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _names(function: FunctionType) -> list[str]:
    return [name for code in _codes(function.__code__) for name in code.co_names]


def _fingerprint(value: Any, seen: set[Function]) -> Iterator[bytes]:
    """The bytes of a constant, or of a function's code and all that it reaches."""
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        yield value.tobytes() + f"{value.shape} {value.dtype}".encode()
    elif isinstance(value, int | float | str | tuple | np.generic):
        yield repr(value).encode()
    elif isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        yield value.__module__.encode()  # cached code imports it, so a file's copy cannot share it
        for code in _codes(value.__code__):
            constants = [c for c in code.co_consts if not isinstance(c, CodeType)]
            yield code.co_code + repr((code.co_names, code.co_varnames, constants)).encode()
        names = _names(value)
        reached = [value.__globals__.get(name) for name in names]
        for module in [each for each in reached if isinstance(each, ModuleType)]:
            reached += [vars(module).get(name) for name in names]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        for each in (*reached, *cells, value.__defaults__):
            yield from _fingerprint(each, seen)


def _with_compiled_callees(
    function: FunctionType, options: Mapping[str, Any], compiled: dict[Function, Function]
) -> FunctionType:
    """A copy that calls compiled copies of its helpers, so a model's file needs no decorators."""
    scope = dict(function.__globals__)
    for name in _names(function):
        callee = scope.get(name)
        if isinstance(callee, FunctionType) and callee not in (where, function):
            if callee not in compiled:
                inner: dict[str, Any] = {**options, "forceinline": True, "no_cpython_wrapper": True}
                copy = _with_compiled_callees(callee, options, compiled)
                compiled[callee] = numba.njit(copy, **inner)
            scope[name] = compiled[callee]
    return FunctionType(
        function.__code__, scope, function.__name__, function.__defaults__, function.__closure__
    )
