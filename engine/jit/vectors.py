"""Vectors of numbers as values in compiled code. LLVM maps them to NEON, SSE or AVX registers.

A plain loop keeps its running sums in memory and tests its arrays for overlap. These do neither.
Arithmetic is lane by lane, a plain number stands for itself in every lane, and integers wrap.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any, Protocol, Self

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from secateur.engine.jit.intrinsics import INT32, INT64, emit_prefetch, instruction
from secateur.engine.jit.records import CACHE_LINE

Int8 = Annotated[int, np.int8]


class Vector(Protocol):
    def __add__(self, other: Self | float) -> Self: ...
    def __sub__(self, other: Self | float) -> Self: ...
    def __mul__(self, other: Self | float) -> Self: ...
    def __rshift__(self, bits: int) -> Self: ...


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int, item: Any) -> None:
        super().__init__(f"vector({lanes} x {item})")
        self.lanes, self.item, self.is_real = lanes, item, item == types.float32
        lane = ir.FloatType() if self.is_real else ir.IntType(item.bitwidth)
        self.llvm = ir.VectorType(lane, lanes)


@register_model(VectorType)
class VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, kind.llvm)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Calls one of LLVM's intrinsic functions."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def select_lanes(builder: Any, lanes: Any, vector: Any, other: Any = None) -> Any:
    """The lanes of `other` are numbered after those of `vector`."""
    mask = ir.VectorType(INT32, len(lanes))(list(lanes))
    return builder.shuffle_vector(vector, vector if other is None else other, mask)


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INT32(0))
    return select_lanes(builder, [0] * lanes, first)


def resized(vector: Any, bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), vector.type.count)


def _is_real(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.FloatType)


def _name(kind: Any) -> str:
    return f"v{kind.count}{kind.element.intrinsic_name}"


def _define_operator(operations: list[Any], for_integers: str, for_reals: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        fits = isinstance(left, VectorType) and (left == right or isinstance(right, types.Number))
        return left if fits else None

    def generate(context: Any, builder: Any, typed: Any, values: Any) -> Any:
        (kind, other), (left, right) = typed.args, values
        if other != kind:
            right = broadcast(builder, context.cast(builder, right, other, kind.item), kind.lanes)
        return getattr(builder, for_reals if kind.is_real else for_integers)(left, right)

    for operation in operations:
        type_callable(operation)(lambda _: result_type)
        lower_builtin(operation, VectorType, types.Any)(generate)


_define_operator([operator.add, operator.iadd], "add", "fadd")
_define_operator([operator.sub, operator.isub], "sub", "fsub")
_define_operator([operator.mul], "mul", "fmul")
_define_operator([operator.rshift], "ashr", "")


def _address(context: Any, builder: Any, typed: Any, values: Any, vector: VectorType) -> Any:
    array = context.make_array(typed.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(array.data, [values[1]]), vector.llvm.as_pointer())


def loader(lanes: int) -> Callable[[Any, int], Vector]:
    """Makes `load(array, start)`, where `start` counts items as if the array were flat."""

    def load(_: Any, array: Any, _start: Any) -> Any:
        vector = VectorType(lanes, array.dtype)

        def generate(context: Any, builder: Any, typed: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, typed, values, vector), align=1)

        return vector(array, types.int64), generate

    return intrinsic(load)  # type: ignore[no-any-return]


def prefetcher(lanes: int) -> Callable[[Any, int], None]:
    """Makes `prefetch(array, start)`, which sends for what a later `load` will read."""

    def prefetch(_: Any, array: Any, _start: Any) -> Any:
        line = VectorType(8 * CACHE_LINE // array.dtype.bitwidth, array.dtype)

        def generate(context: Any, builder: Any, typed: Any, values: Any) -> Any:
            first = _address(context, builder, typed, values, line)
            for index in range(lanes // line.lanes):
                emit_prefetch(builder, builder.gep(first, [INT64(index)]), cache_level=2)
            return context.get_dummy_value()

        return types.void(array, types.int64), generate

    return intrinsic(prefetch)  # type: ignore[no-any-return]


def _store(_: Any, array: Any, _start: Any, vector: VectorType) -> Any:
    def generate(context: Any, builder: Any, typed: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, typed, values, vector), align=1)
        return context.get_dummy_value()

    is_fit = array.dtype == vector.item
    return (types.void(array, types.int64, vector), generate) if is_fit else None


def zeros(lanes: int, item: type[np.generic]) -> Callable[[], Vector]:
    """Makes a function that gives a vector of zeros."""
    kind = VectorType(lanes, numba.from_dtype(item))
    return intrinsic(lambda _: (kind(), lambda *_: kind.llvm(None)))  # type: ignore[no-any-return]


def _converter(item: Any) -> Any:
    @instruction(lambda vector: VectorType(vector.lanes, item)(vector))
    def convert(builder: Any, vector: Any) -> Any:
        wanted = VectorType(vector.type.count, item).llvm
        if item == types.float32:
            return builder.sitofp(vector, wanted)
        if _is_real(vector):
            rounded = call(builder, f"llvm.rint.{_name(vector.type)}", vector.type, vector)
            vector = builder.fptosi(rounded, resized(vector, 32))
        is_wider = item.bitwidth > vector.type.element.width
        return (builder.sext if is_wider else builder.trunc)(vector, wanted)

    return convert


def clip_lanes(builder: Any, vector: Any, low: Any, high: Any) -> Any:
    compare = builder.fcmp_ordered if _is_real(vector) else builder.icmp_signed
    for comparison, limit in ((">", low), ("<", high)):
        limits = broadcast(builder, limit, vector.type.count)
        vector = builder.select(compare(comparison, vector, limits), vector, limits)
    return vector


def _fold(builder: Any, vector: Any) -> Any:
    half = vector.type.count // 2
    halves = (select_lanes(builder, range(start, start + half), vector) for start in (0, half))
    return (builder.fadd if _is_real(vector) else builder.add)(*halves)


@instruction(lambda vector: vector.item(vector))
def _sum_of_lanes(builder: Any, vector: Any) -> Any:
    while vector.type.count > 1:
        vector = _fold(builder, vector)
    return builder.extract_element(vector, INT32(0))


def nonzero_finder(group: int) -> Callable[[Vector], int]:
    """Makes a function that gives a bit for each group of lanes, set if any of them is not 0."""

    @instruction(lambda vector: types.uint64(vector))
    def find(builder: Any, vector: Any) -> Any:
        count, bits = vector.type.count // group, vector.type.element.width * group
        groups = builder.bitcast(vector, ir.VectorType(ir.IntType(bits), count))
        flags = builder.icmp_unsigned("!=", groups, groups.type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(count)), INT64)

    return find  # type: ignore[no-any-return]


Conversion = Callable[[Vector], Vector]  # a real is rounded, and an integer that is too wide wraps
to_int8: Conversion = _converter(types.int8)
to_int16: Conversion = _converter(types.int16)
to_real: Conversion = _converter(types.float32)

store: Callable[[Any, int, Vector], None] = intrinsic(_store)  # array, flat start, vector
sum_of_lanes: Callable[[Vector], Any] = _sum_of_lanes
clip: Callable[[Vector, float, float], Vector] = instruction(
    lambda vector, *_: vector(vector, vector.item, vector.item)
)(clip_lanes)
# The first half of the lanes plus the second.
fold: Callable[[Vector], Vector] = instruction(
    lambda vector: VectorType(vector.lanes // 2, vector.item)(vector)
)(_fold)
