"""msgpack, for all that is not a table row, and the check that an unpacked value has the expected shape."""

import io
import math
from typing import Any, TypeAlias

import msgpack
import numpy as np

from shm.protocol.errors import ProtocolError

# A type; a tuple of shapes; [the shape of every item]; {name: shape}; or a set of alternatives.
Shape: TypeAlias = type | tuple[Any, ...] | list[Any] | dict[str, Any] | set[Any]

_ARRAY = 1


def _from_numpy(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        saved = io.BytesIO()
        np.save(saved, value, allow_pickle=False)
        return msgpack.ExtType(_ARRAY, saved.getvalue())
    raise TypeError(
        f"a {type(value).__name__} cannot cross to the render process; "
        "use numbers, strings, bytes, lists, dicts and numpy arrays"
    )


def _to_numpy(code: int, data: bytes) -> object:
    return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb(value, default=_from_numpy, unicode_errors="surrogatepass")
    return packed


def unpack(data: bytes | memoryview) -> Any:
    try:
        return msgpack.unpackb(data, ext_hook=_to_numpy, strict_map_key=False, unicode_errors="surrogatepass")
    except Exception as error:  # msgpack documents no narrower type for bad input
        raise ProtocolError(f"malformed message: {error!r}") from None


def _fits(value: Any, shape: Shape) -> bool:
    if shape is float:
        return type(value) in (int, float) and not math.isnan(value)
    if isinstance(shape, type):
        return type(value) is shape
    if isinstance(shape, set):
        return any(_fits(value, option) for option in shape)
    if isinstance(shape, dict):
        return type(value) is dict and all(key in value and _fits(value[key], shape[key]) for key in shape)
    if type(value) is not list:
        return False
    if isinstance(shape, list):
        is_plain = shape[0] is int and {*map(type, value)} == {int}
        return is_plain or all(_fits(item, shape[0]) for item in value)
    return len(value) == len(shape) and all(map(_fits, value, shape))


def require(value: Any, shape: Shape, what: str) -> None:
    if not _fits(value, shape):
        raise ProtocolError(f"malformed {what}: {value!r:.300}")
