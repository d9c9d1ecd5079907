"""The x86 vector operations that Numba does not find by itself. A vector is `LANES` integers of 32 bits."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core.cgutils import get_or_insert_function
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

# Those that Numba compiles for, which NUMBA_CPU_FEATURES can narrow.
_FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
AVX2, VNNI = "+avx2" in _FEATURES, "+avx512vnni" in _FEATURES or "+avxvnni" in _FEATURES
LANES = 16 if "+avx512vnni" in _FEATURES else 8
BLOCK = 64

_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), 32 * LANES // bits) for bits in (8, 16, 32))


class _Vector(types.Type):
    pass


_VECTOR = _Vector("vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _INTS))


def _call(builder: Any, name: str, result: ir.Type, *given: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in given])
    return builder.call(get_or_insert_function(builder.module, kind, name), given)


def _binary(lanes: ir.VectorType, operate: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        return builder.bitcast(operate(builder, *(builder.bitcast(each, lanes) for each in vectors)), _INTS)

    return intrinsic(lambda context, one, other: (_VECTOR(_VECTOR, _VECTOR), emit))


add, mask, shift = (_binary(_INTS, each) for each in (ir.IRBuilder.add, ir.IRBuilder.and_, ir.IRBuilder.lshr))
multiply = _binary(_INTS, ir.IRBuilder.mul)
# A sum of `dot8`, times a number of 16 bits. Without VNNI a lane has two sums, and the number stands in both halves.
widen = (
    multiply
    if VNNI
    else _binary(_SHORTS, lambda builder, *pair: _call(builder, "llvm.x86.avx2.pmadd.wd", _INTS, *pair))
)


@intrinsic
def dot8(context: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Adds each lane's four products of bytes to its sum: one of 32 bits with VNNI, and otherwise two of 16."""

    def emit(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        sums, pair = vectors[0], [builder.bitcast(each, _BYTES) for each in vectors[1:]]
        if VNNI:
            return _call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * LANES}", _INTS, sums, *pair)
        products = _call(builder, "llvm.x86.avx2.pmadd.ub.sw", _SHORTS, *pair)
        return builder.bitcast(builder.add(builder.bitcast(sums, _SHORTS), products), _INTS)

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: int = LANES) -> tuple[Any, Any]:
    data = context.make_array(kind)(context, builder, array).data
    lanes = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(data, [start]), lanes.as_pointer()), lanes


@intrinsic
def load(context: Any, array: Any, start: Any) -> Any:
    """Integers of a flat array, each widened to 32 bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, lanes = _address(context, builder, array, *arguments)
        values = builder.load(address, align=1)
        return values if lanes == _INTS else builder.sext(values, _INTS)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(context: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2])[0], align=1)

    return types.void(array, types.intp, vector), emit


@intrinsic
def prefetch(context: Any, array: Any, start: Any) -> Any:
    """`start` may lie past the array's end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, *arguments)[0]
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(_INTS.element, (0, 3, 1)))

    return types.void(array, types.intp), emit


@intrinsic
def repeat(context: Any, number: Any) -> Any:
    """A 32-bit number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_INTS(None), arguments[0], _INTS.element(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    return _VECTOR(types.int32), emit


@intrinsic
def hadamard(context: Any, source: Any, target: Any, start: Any) -> Any:
    """The Walsh-Hadamard transform of `BLOCK` floats, not normalised."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, floats = _address(context, builder, source, arguments[0], arguments[2], BLOCK)
        x, places = builder.load(address, align=1), ir.VectorType(_INTS.element, BLOCK)
        for bit in (1 << power for power in range(BLOCK.bit_length() - 1)):
            partners = builder.shuffle_vector(x, x, places([i ^ bit for i in range(BLOCK)]))
            x = builder.fadd(partners, builder.fmul(x, floats([-1.0 if i & bit else 1.0 for i in range(BLOCK)])))
        builder.store(x, _address(context, builder, target, arguments[1], arguments[2], BLOCK)[0], align=1)

    return types.void(source, target, types.intp), emit
