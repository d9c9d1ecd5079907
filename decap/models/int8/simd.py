"""The AVX2 operations that Numba does not find by itself, as functions on a vector of 32 bytes."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), 256 // bits) for bits in (8, 16, 32))


class _Vector(types.Type):
    pass


_VECTOR = _Vector("vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _INTS))


def _binary(lanes: ir.VectorType, operate: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        return builder.bitcast(operate(builder, *(builder.bitcast(each, lanes) for each in vectors)), _INTS)

    return intrinsic(lambda context, one, other: (_VECTOR(_VECTOR, _VECTOR), emit))


def _instruction(name: str, lanes: ir.VectorType, result: ir.VectorType) -> Any:
    kind = ir.FunctionType(result, [lanes, lanes])
    return _binary(lanes, lambda builder, *pair: builder.call(get_or_insert_function(builder.module, kind, name), pair))


add16, add32 = _binary(_SHORTS, ir.IRBuilder.add), _binary(_INTS, ir.IRBuilder.add)
multiply32, shift32, mask = (_binary(_INTS, each) for each in (ir.IRBuilder.mul, ir.IRBuilder.lshr, ir.IRBuilder.and_))
# Each multiplies lane by lane, and adds neighbours: unsigned by signed bytes into 16 bits, and 16 bits into 32.
dot8 = _instruction("llvm.x86.avx2.pmadd.ub.sw", _BYTES, _SHORTS)
dot16 = _instruction("llvm.x86.avx2.pmadd.wd", _SHORTS, _INTS)


def _eight(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, ir.VectorType]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    lanes = ir.VectorType(ir.IntType(signature.args[0].dtype.bitwidth), 8)
    return builder.bitcast(builder.gep(data, [arguments[1]]), lanes.as_pointer()), lanes


@intrinsic
def load(context: Any, array: Any, start: Any) -> Any:
    """Eight integers of a flat array, each widened to 32 bits."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        address, lanes = _eight(context, builder, *call)
        values = builder.load(address, align=1)
        return values if lanes == _INTS else builder.sext(values, _INTS)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(context: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _eight(context, builder, signature, arguments)[0], align=1)

    return types.void(array, types.intp, vector), emit


@intrinsic
def prefetch(context: Any, array: Any, start: Any) -> Any:
    """`start` may lie past the array's end."""

    def emit(context: Any, builder: Any, *call: Any) -> None:
        given = [_eight(context, builder, *call)[0], *map(_INTS.element, (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), given)

    return types.void(array, types.intp), emit


@intrinsic
def repeat(context: Any, number: Any) -> Any:
    """A 32-bit number, eight times."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_INTS(None), arguments[0], _INTS.element(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    return _VECTOR(types.int32), emit
