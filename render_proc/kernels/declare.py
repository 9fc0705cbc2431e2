"""Declaring kernels: loops that numba compiles once, for the types in their annotations.

This imports no numba. Kernels check no bounds and allocate nothing, so callers pass checked indices and all
scratch space. They run without the GIL.
"""

import ctypes
import os
import typing
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
StructType = TypeVar("StructType", bound=type[ctypes.Structure])

# The tests set this. Every index is then checked, and so is the type of every array.
IS_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"


class ArrayOf(NamedTuple):
    """Annotates a C-contiguous array."""

    dtype: Any
    dimensions: int = 1


Bytes: TypeAlias = Annotated[NDArray[np.uint8], ArrayOf(np.uint8)]
Ints: TypeAlias = Annotated[NDArray[np.int32], ArrayOf(np.int32)]
IntRows: TypeAlias = Annotated[NDArray[np.int32], ArrayOf(np.int32, 2)]
Words: TypeAlias = Annotated[NDArray[np.uint32], ArrayOf(np.uint32)]
Longs: TypeAlias = Annotated[NDArray[np.int64], ArrayOf(np.int64)]
LongRows: TypeAlias = Annotated[NDArray[np.int64], ArrayOf(np.int64, 2)]
Floats: TypeAlias = Annotated[NDArray[np.float32], ArrayOf(np.float32)]
FloatRows: TypeAlias = Annotated[NDArray[np.float32], ArrayOf(np.float32, 2)]

# Every scalar takes eight bytes, so that a struct has no padding and results are a plain array.
_C_SCALARS: dict[Any, Any] = {int: ctypes.c_int64, bool: ctypes.c_int64, float: ctypes.c_double}


def hints_of(owner: object) -> dict[str, Any]:
    """Annotations by name, with each array's reduced to its ArrayOf."""
    hints = typing.get_type_hints(owner, include_extras=True)
    return {name: getattr(hint, "__metadata__", [hint])[0] for name, hint in hints.items()}


def _c_type(hint: Any) -> Any:
    # An array goes as the object itself, which is several times quicker than asking numpy for its address.
    return ctypes.py_object if isinstance(hint, ArrayOf) else _C_SCALARS.get(hint) or ctypes.POINTER(hint)


def struct(cls: StructType) -> StructType:
    """Lets a kernel take an instance as one argument, and read its annotated arrays and numbers as attributes."""
    cls._fields_ = [(name, _c_type(hint)) for name, hint in hints_of(cls).items()]
    return cls


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.symbol = f"{function.__module__}.{function.__name__}"
        self.parameters = hints_of(function)
        result = self.parameters.pop("return")
        # None, one number, or a tuple of integers.
        self.result_count = len(typing.get_args(result))
        self.result_type: type = result if result in (float, type(None)) else int
        self._results = _C_SCALARS.get(self.result_type, ctypes.c_int64) * max(1, self.result_count)
        self._exception = (ctypes.c_void_p * 1)()
        self._entry: Any = None
        self.address = 0

    def bind(self, address: int) -> None:
        """numba's calling convention: pointers for the result and for an exception come first, and 0 is success."""
        self.address = address
        arguments = ctypes.c_void_p, ctypes.c_void_p, *map(_c_type, self.parameters.values())
        self._entry = ctypes.CFUNCTYPE(ctypes.c_int32, *arguments)(address)

    def __call__(self, *arguments: Any) -> Any:
        if IS_CHECKED:
            for (name, hint), value in zip(self.parameters.items(), arguments, strict=True):
                _check(name, hint, value)
        results = self._results()
        # numba reports an implicit `return None` as -2.
        if self._entry(results, self._exception, *arguments) not in (0, -2):
            raise IndexError(f"the kernel {self.symbol} went out of bounds")
        return results[:] if self.result_count else results[0]


_struct_hints: dict[type, dict[str, Any]] = {}


def _check(name: str, hint: Any, value: Any) -> None:
    if isinstance(hint, ArrayOf):
        if value.dtype != hint.dtype or value.ndim != hint.dimensions or not value.flags.c_contiguous:
            raise TypeError(f"{name} must be a contiguous {hint}, not {value.dtype} {value.shape}")
    elif hint not in _C_SCALARS:
        for field, field_hint in (_struct_hints.get(hint) or _struct_hints.setdefault(hint, hints_of(hint))).items():
            _check(field, field_hint, getattr(value, field))


# By module. A module's kernels are compiled together, into one object file.
kernels: dict[str, list[Kernel]] = {}
# Each with whether it is inlined.
helpers: dict[Callable[..., Any], bool] = {}


def kernel(function: Function) -> Function:
    """A loop that Python calls, once `load_kernels` has run. So may other kernels: see `calls`."""
    declared = Kernel(function)
    kernels.setdefault(function.__module__, []).append(declared)
    return typing.cast(Function, declared)


def helper(function: Function) -> Function:
    """A function that only kernels call. It is inlined into them."""
    helpers[function] = True
    return function


def routine(function: Function) -> Function:
    """A helper that is too large to inline: its loops keep the registers to themselves, and compile once."""
    helpers[function] = False
    return function
