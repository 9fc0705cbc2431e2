"""`@kernel`: declares a per-node loop, which numba compiles for the types in its annotations.

Kernels check no bounds and allocate nothing: callers pass checked indices and all scratch space.
"""

import hashlib
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from shm.protocol import rows

Function = TypeVar("Function", bound=Callable[..., Any])

POSE = np.dtype([("x", "f8"), ("y", "f8"), ("rotation", "f8")], align=True)  # the wire's, less its guard


def array_of(dtype: Any, dimensions: int = 1, readonly: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=readonly)


Bytes: TypeAlias = Annotated[NDArray[np.uint8], array_of(np.uint8)]
Ints: TypeAlias = Annotated[NDArray[np.int32], array_of(np.int32)]
IntRows: TypeAlias = Annotated[NDArray[np.int32], array_of(np.int32, 2)]
Ids: TypeAlias = Annotated[NDArray[np.uint32], array_of(np.uint32)]
WordRows: TypeAlias = Annotated[NDArray[np.uint32], array_of(np.uint32, 2)]
Longs: TypeAlias = Annotated[NDArray[np.int64], array_of(np.int64)]
LongRows: TypeAlias = Annotated[NDArray[np.int64], array_of(np.int64, 2)]
Floats: TypeAlias = Annotated[NDArray[np.float32], array_of(np.float32)]
FloatRows: TypeAlias = Annotated[NDArray[np.float32], array_of(np.float32, 2)]
Nodes: TypeAlias = Annotated[NDArray[Any], array_of(rows.NODE)]
Poses: TypeAlias = Annotated[NDArray[Any], array_of(POSE)]
Sides: TypeAlias = Annotated[tuple[float, float, float, float], numba.types.UniTuple(numba.float64, 4)]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
# Without reference counts (`_nrt`), passing arrays to a helper is free, and compiling is much quicker.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def _fingerprint() -> str:
    """numba's cache notices edits only to a kernel's own file, so kernels are named after all that they use."""
    sources = [*sorted(Path(__file__).parents[1].rglob("*.py")), Path(rows.__file__)]
    content = b"".join(source.read_bytes() for source in sources) + numba.__version__.encode()
    return hashlib.sha256(content + b"%d" % bool(numba.config.BOUNDSCHECK)).hexdigest()[:8]


# A frozen game has no sources. There, numba notices any change to the executable.
IS_FROZEN = getattr(sys, "frozen", False)
_FINGERPRINT = "frozen" if IS_FROZEN else _fingerprint()


# Each with its signature. `render_proc.kernels.load` compiles them, or reads them from numba's cache.
declared: list[tuple[Any, tuple[Any, ...]]] = []


def kernel(function: Function) -> Function:
    hints = typing.get_type_hints(function, include_extras=True)
    del hints["return"]
    signature = tuple(_SCALARS.get(hint) or hint.__metadata__[0] for hint in hints.values())
    function.__qualname__ += f"_{_FINGERPRINT}"
    if IS_FROZEN:  # the cache goes by the source's folder, which would otherwise differ from run to run
        source = Path(sys.executable, f"{function.__module__}.py")
        function.__code__ = function.__code__.replace(co_filename=str(source))
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder is writable
        compiled = numba.njit(**_OPTIONS)(function)
    declared.append((compiled, signature))
    return typing.cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that only kernels call. It is compiled into them."""
    return typing.cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
