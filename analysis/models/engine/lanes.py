# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
"""A number type for numba that holds one value for each of several parameter sets.

A learning rule is serial in time, but does the same arithmetic for every parameter set. Compiled
with this type in place of float, a rule written for one learner becomes SIMD code for sixteen,
with no reliance on the compiler's vectoriser. Each lane gives exactly what a float would.

This module rests on numba's internals. If it fails, `program` runs the rule without it.
"""

import math
import operator

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.core.typeconv.castgraph import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model
from numba.np.arrayobj import populate_array

from forewarn.analysis.models.arithmetic import where
from forewarn.analysis.models.engine.driver import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_PLAIN = (types.Float, types.Integer, types.Boolean)


class Lanes(types.Type):
    def can_convert_from(self, context, other):
        return Conversion.safe if isinstance(other, _PLAIN) else None

    def unify(self, context, other):
        return self if isinstance(other, _PLAIN) else None


class Mask(types.Type):
    """The outcome of a comparison in each lane."""

    def unify(self, context, other):
        """A sum that starts as 0.0 is first typed as a float, and a test of it as a bool."""
        return self if isinstance(other, types.Boolean) else None


lanes, mask = Lanes("lanes"), Mask("lane_mask")


@register_model(Lanes)
@register_model(Mask)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager, kind):
        super().__init__(
            manager, kind, _VECTOR if kind == lanes else ir.VectorType(ir.IntType(1), LANES)
        )


@lower_cast(types.Float, Lanes)
@lower_cast(types.Integer, Lanes)
@lower_cast(types.Boolean, Lanes)
def _broadcast(context, builder, source, target, value):
    """A plain number, copied into every lane."""
    number = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def as_lanes(typing, array):
    """A contiguous float array whose last axis is the lanes, as an array of `lanes`."""
    result = types.Array(lanes, array.ndim - 1, "C", aligned=False)

    def generate(context, builder, signature, arguments):
        source = context.make_array(array)(context, builder, arguments[0])
        view = context.make_array(result)(context, builder)
        populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=cgutils.unpack_tuple(builder, source.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, source.strides)[:-1],
            itemsize=8 * LANES,
            meminfo=None,
        )
        return view._getvalue()

    return result(array), generate


@intrinsic
def listed_in(typing, row):
    """row[1 : 1 + row[0]] without a slice's checks, which take a tenth of a simple rule's time."""

    def generate(context, builder, signature, arguments):
        data = context.make_array(row)(context, builder, arguments[0]).data
        view = context.make_array(row)(context, builder)
        size = context.get_constant(types.intp, row.dtype.bitwidth // 8)
        count = context.cast(builder, builder.load(data), row.dtype, types.intp)
        first = cgutils.gep(builder, data, 1)
        populate_array(view, first, shape=[count], strides=[size], itemsize=size, meminfo=None)
        return view._getvalue()

    return row(row), generate


def _define(functions, signature, emit):
    """Make each of `functions` emit this code when one of its arguments has lanes."""

    def typer(*given):
        if len(given) != len(signature.args) or not {lanes, mask} & set(given):
            return None
        kinds = zip(given, signature.args, strict=True)
        fits = all(a == b or (b == lanes and isinstance(a, _PLAIN)) for a, b in kinds)
        return signature if fits else None

    class Template(AbstractTemplate):
        def generic(self, arguments, keywords):
            return typer(*arguments)

    for function in functions:
        infer_global(function)(type("LaneTemplate", (Template,), {"key": function}))
        lower_builtin(function, *signature.args)(
            lambda context, builder, _, arguments: emit(builder, *arguments)
        )


def _llvm(name):
    """Emits a call of LLVM's function of this name for vectors."""

    def emit(builder, *arguments):
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, arguments)

    return emit


def _compare(symbol):
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _keep_first_unless(symbol):
    """Emits Python's min or max, which keep the first argument in a tie or beside a NaN."""
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, b, a), b, a)


_UNARY, _BINARY, _TEST = lanes(lanes), lanes(lanes, lanes), mask(lanes, lanes)

_define([operator.add, operator.iadd], _BINARY, ir.IRBuilder.fadd)
_define([operator.sub, operator.isub], _BINARY, ir.IRBuilder.fsub)
_define([operator.mul, operator.imul], _BINARY, ir.IRBuilder.fmul)
_define([operator.truediv, operator.itruediv], _BINARY, ir.IRBuilder.fdiv)
_define([operator.pow, operator.ipow], _BINARY, _llvm("pow"))
_define([operator.neg], _UNARY, ir.IRBuilder.fneg)
_define([abs], _UNARY, _llvm("fabs"))
_define([math.sqrt], _UNARY, _llvm("sqrt"))
_define([math.exp], _UNARY, _llvm("exp"))
_define([math.log], _UNARY, _llvm("log"))
_define([min], _BINARY, _keep_first_unless("<"))
_define([max], _BINARY, _keep_first_unless(">"))
_define([operator.lt], _TEST, _compare("<"))
_define([operator.le], _TEST, _compare("<="))
_define([operator.gt], _TEST, _compare(">"))
_define([operator.ge], _TEST, _compare(">="))
_define([where], lanes(mask, lanes, lanes), ir.IRBuilder.select)
