"""Compiler side: turns what ctypes passes to a kernel into numba's arrays and named tuples."""

import collections
import functools
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from render_proc.kernels.declare import ArrayOf, hints_of

_WORD = ir.IntType(64)
# In numpy's C interface, an array's data pointer follows the object's header, and its shape is two words on.
_DATA_WORD = object.__basicsize__ // 8
_SHAPE_WORD = _DATA_WORD + 2


def raw_type(hint: Any) -> Any:
    """Arrays and structs arrive as addresses."""
    return numba.float64 if hint is float else numba.int64


@functools.cache
def numba_type(hint: Any) -> Any:
    if isinstance(hint, ArrayOf):
        return numba.types.Array(numba.from_dtype(np.dtype(hint.dtype)), hint.dimensions, "C")
    if hint in (int, float, bool):
        return numba.boolean if hint is bool else raw_type(hint)
    fields = hints_of(hint)
    as_tuple = collections.namedtuple(hint.__name__, fields)  # type: ignore[misc]
    return numba.types.BaseTuple.from_types([numba_type(each) for each in fields.values()], as_tuple)


def _word_at(builder: Any, address: Any, index: int, kind: Any = _WORD) -> Any:
    return builder.load(builder.inttoptr(builder.add(address, _WORD(8 * index)), kind.as_pointer()))


def array_at(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    array = cgutils.create_struct_proxy(kind)(context, builder)
    array.data = builder.inttoptr(address, array.data.type)
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array.shape, array.strides = cgutils.pack_array(builder, shape), cgutils.pack_array(builder, strides)
    array.itemsize, array.nitems = strides[-1], functools.reduce(builder.mul, shape)
    return array._getvalue()  # noqa: SLF001  # numba's documented way to finish a struct


def _unpacked(context: Any, builder: Any, kind: Any, raw: Any) -> Any:
    if isinstance(kind, numba.types.Array):
        shape = [_word_at(builder, _word_at(builder, raw, _SHAPE_WORD), axis) for axis in range(kind.ndim)]
        return array_at(context, builder, kind, _word_at(builder, raw, _DATA_WORD), shape)
    if isinstance(kind, numba.types.BaseTuple):
        words = [
            _word_at(builder, raw, index, ir.DoubleType() if each == numba.float64 else _WORD)
            for index, each in enumerate(kind)
        ]
        return _unpacked_all(context, builder, kind, words)
    return builder.icmp_signed("!=", raw, _WORD(0)) if kind == numba.boolean else raw


def _unpacked_all(context: Any, builder: Any, kinds: Any, words: list[Any]) -> Any:
    values = [_unpacked(context, builder, kind, word) for kind, word in zip(kinds, words, strict=True)]
    return context.make_tuple(builder, kinds, values)


def packed(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The way back, for a kernel that calls another. An array gets as much of numpy's object as `_unpacked` reads."""
    if not isinstance(kind, numba.types.Array):
        return value
    array = cgutils.create_struct_proxy(kind)(context, builder, value)
    space = cgutils.alloca_once(builder, _WORD, _SHAPE_WORD + 1 + kind.ndim)
    shape = builder.ptrtoint(builder.gep(space, [_WORD(_SHAPE_WORD + 1)]), _WORD)
    words = {_DATA_WORD: builder.ptrtoint(array.data, _WORD), _SHAPE_WORD: shape}
    for index, word in (*words.items(), *enumerate(cgutils.unpack_tuple(builder, array.shape), _SHAPE_WORD + 1)):
        builder.store(word, builder.gep(space, [_WORD(index)]))
    return builder.ptrtoint(space, _WORD)


def unpacker(hints: list[Any]) -> Any:
    """A compiled function from the tuple of a kernel's raw arguments to the tuple of its typed ones."""
    kinds = numba.types.Tuple([numba_type(hint) for hint in hints])

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _unpacked_all(context, builder, kinds, cgutils.unpack_tuple(builder, arguments[0]))

    return intrinsic(lambda typing_context, raw: (kinds(raw), lower))
