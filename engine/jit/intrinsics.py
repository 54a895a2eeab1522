"""Processor instructions and pointer steps that Python cannot spell, written in LLVM's terms."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

from secateur.engine.jit.records import Record, numba_type

AnyRecord = TypeVar("AnyRecord", bound=Record)

INT32, INT64, INT128 = ir.IntType(32), ir.IntType(64), ir.IntType(128)
BYTE_POINTER = ir.IntType(8).as_pointer()


def instruction(signature: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Turns `emit(builder, *values)` into a function that compiled code can call.

    `signature` maps the arguments' numba types to the function's numba signature.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, typed: Any, values: Any) -> Any:
            result = emit(builder, *values)
            return context.get_dummy_value() if typed.return_type == types.void else result

        def resolve(*argument_types: Any) -> Any:
            return signature(*argument_types), generate

        # numba reads the number of arguments from the typing function's own parameters.
        by_arity = (
            lambda _: resolve(),
            lambda _, a: resolve(a),
            lambda _, a, b: resolve(a, b),
            lambda _, a, b, c: resolve(a, b, c),
        )
        return intrinsic(by_arity[emit.__code__.co_argcount - 1])

    return define


@instruction(lambda _: types.int64(types.uint64))
def _popcount(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@instruction(lambda _: types.int64(types.uint64))
def _trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, cgutils.true_bit)


@instruction(lambda *_: types.int64(types.uint64, types.int64))
def _multiply_high(builder: Any, left: Any, right: Any) -> Any:
    product = builder.mul(builder.zext(left, INT128), builder.zext(right, INT128))
    return builder.trunc(builder.lshr(product, INT128(64)), INT64)


@instruction(lambda record, _: types.void(record, record))
def _copy_record(builder: Any, source: Any, destination: Any) -> None:
    cgutils.raw_memcpy(builder, destination, source, INT64(source.type.pointee.count), 1)


@instruction(lambda record, _: record(record, types.int64))
def _neighbour(builder: Any, record: Any, offset: Any) -> Any:
    return builder.gep(record, [offset])


@instruction(lambda record: types.uint64(record))
def _load_word(builder: Any, record: Any) -> Any:
    return builder.load_atomic(builder.bitcast(record, INT64.as_pointer()), "monotonic", align=8)


@instruction(lambda record, _: types.void(record, types.uint64))
def _store_word(builder: Any, record: Any, word: Any) -> None:
    builder.store(word, builder.bitcast(record, INT64.as_pointer()))


def emit_prefetch(builder: Any, pointer: Any, cache_level: int) -> None:
    kind = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, nearness, is_data = INT32(0), INT32(4 - cache_level), INT32(1)
    builder.call(function, [builder.bitcast(pointer, BYTE_POINTER), for_reading, nearness, is_data])


@instruction(lambda record: types.void(record))
def _prefetch(builder: Any, record: Any) -> None:
    emit_prefetch(builder, record, cache_level=1)


@instruction(lambda *_: types.void(types.int64, types.int64, types.int64))
def _call_address(builder: Any, address: Any, first: Any, second: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [INT64, INT64])
    builder.call(builder.inttoptr(address, kind.as_pointer()), [first, second])


@instruction(lambda: types.void())
def _keep_rolled(builder: Any) -> None:
    nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
    builder.call(nothing, [], attrs=["convergent"])


def pointer_to[Kind: Record](kind: type[Kind]) -> Callable[[int], Kind]:
    """Makes a function from an address to the record there, for memory that threads share."""

    @instruction(lambda _: numba_type(kind)(types.int64))
    def record_at(builder: Any, address: Any) -> Any:
        return builder.inttoptr(
            address, ir.ArrayType(ir.IntType(8), kind.dtype.itemsize).as_pointer()
        )

    return record_at  # type: ignore[no-any-return]


class SetBits(types.SimpleIteratorType):  # type: ignore[misc]
    """An iterator over the set bits of a word, whose whole state is the bits that are left."""


SET_BITS = SetBits("set_bits", types.int64)


@register_model(SetBits)
class SetBitsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, INT64.as_pointer())


@instruction(lambda _: SET_BITS(types.uint64))
def _set_bits(builder: Any, bits: Any) -> Any:
    return cgutils.alloca_once_value(builder, bits)


def _next_set_bit(_context: Any, builder: Any, _typed: Any, values: Any, result: Any) -> None:
    bits = builder.load(values[0])
    result.set_valid(builder.icmp_unsigned("!=", bits, INT64(0)))
    result.yield_(builder.cttz(bits, cgutils.true_bit))
    builder.store(builder.and_(bits, builder.sub(bits, INT64(1))), values[0])


lower_builtin("iternext", SetBits)(iternext_impl(RefType.UNTRACKED)(_next_set_bit))

popcount: Callable[[int], int] = _popcount
first_square: Callable[[int], int] = _trailing_zeros  # of a bitboard that is not empty
squares: Callable[[int], Iterator[int]] = _set_bits
multiply_high: Callable[[int, int], int] = _multiply_high  # the top half of the 128-bit product
copy_record: Callable[[Record, Record], None] = _copy_record  # source, destination
neighbour: Callable[[AnyRecord, int], AnyRecord] = _neighbour  # in the array that holds the record
load_word: Callable[[Record], int] = _load_word  # its first 8 bytes, as other threads left them
store_word: Callable[[Record, int], None] = _store_word
prefetch: Callable[[Record], None] = _prefetch
# In a loop that runs only a few times: unrolling it would add branches that are hard to predict.
keep_rolled: Callable[[], None] = _keep_rolled
call_address: Callable[[int, int, int], None] = _call_address  # void f(int64, int64)
