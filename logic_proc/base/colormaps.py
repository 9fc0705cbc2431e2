"""From numbers to colours."""

import contextlib
import functools
import importlib
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point, Vec2

Colormap: TypeAlias = str | Sequence[Color] | Callable[[NDArray[np.float64]], ArrayLike]

GREYS = ((0, 0, 0), (255, 255, 255))
_LEVELS = 256
_BITS_PAST_THE_LEVELS = np.float32(_LEVELS).view(np.uint32)
_FLOAT32_FACTORS = 1e-30, 1e30
_NEAR_ZERO = 16 * _LEVELS  # a range that starts within this many levels of zero loses nothing to float32
_AT_ONCE = 1 << 17  # values, so that each pass finds them in the cache


@functools.lru_cache(64)
def _named_table(name: str) -> NDArray[np.uint32]:
    """From matplotlib if the program has imported it, as it may have registered its own; or else the quicker cmap."""
    lacking = []
    for library in (_from_matplotlib, _from_cmap) if "matplotlib" in sys.modules else (_from_cmap, _from_matplotlib):
        try:
            with contextlib.suppress(KeyError, ValueError):
                return color_table(library(name))
        except ImportError:
            lacking.append(library)
    if len(lacking) == 2:
        raise ValueError(f'the colormap {name!r} needs matplotlib, or cmap: pip install "tandem2d[colormaps]"')
    raise ValueError(f"there is no colormap {name!r}; it takes a name of matplotlib's or cmap's, such as 'viridis'")


def _from_cmap(name: str) -> Any:
    import cmap

    return cmap.Colormap(name)


def _from_matplotlib(name: str) -> Any:
    return importlib.import_module("matplotlib").colormaps[name]  # so that freezing a game does not bring it along


def color_table(colormap: Colormap) -> NDArray[np.uint32]:
    """An RGBA word for each level, and then a clear one for NaN."""
    if isinstance(colormap, str):
        return _named_table(colormap)
    places, table = np.linspace(0, 1, _LEVELS), np.full((_LEVELS + 1, 4), 255, np.uint8)
    if callable(colormap):
        colors = np.asarray(colormap(places), np.float64)
        if colors.shape not in ((_LEVELS, 3), (_LEVELS, 4)) or not ((colors >= 0) & (colors <= 1)).all():
            raise ValueError("a colormap that is called must give RGB or RGBA from 0 to 1 for each number of an array")
        colors = colors * 255
    elif not hasattr(colormap, "__len__") or len(colormap) < 2:
        raise ValueError(f"colormap takes a name, a function, or two or more colours; not {colormap!r}")
    else:
        stops = np.array([tuple(arguments.rgba_bytes(each)) for each in colormap], np.float64)
        colors = np.column_stack([np.interp(places, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])
    table[:-1, : colors.shape[1]], table[-1] = colors.round(), 0
    return table.view(np.uint32).ravel()


def checked_range(value: Point | None, name: str) -> Vec2 | None:
    limits = None if value is None else arguments.pair(value, name)
    if limits is not None and not 0 < abs(limits.y - limits.x) < math.inf:
        raise ValueError(f"{name} takes two different finite numbers, or None; not {value!r}")
    return limits


def real_array(values: ArrayLike) -> NDArray[Any]:
    """As floats: float32 stays so, as it is twice as quick. What is masked becomes NaN."""
    given = np.asarray(values)
    if given.dtype.kind not in "buif":
        raise TypeError(f"values takes real numbers, not {given.dtype}")
    given = given if given.dtype == np.float32 else given.astype(np.float64, copy=False)
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):  # without importing numpy.ma
        return np.where(values.mask, np.float32(np.nan), given)
    return given


def _finite_range(values: NDArray[Any]) -> tuple[float, float]:
    low, high = np.fmin.reduce(values, None, initial=np.inf), np.fmax.reduce(values, None, initial=-np.inf)
    if math.isfinite(low) and math.isfinite(high):
        return float(low), float(high)
    finite = values[np.isfinite(values)]
    return _finite_range(finite) if finite.size else (0.0, 1.0)


@np.errstate(all="ignore")
def write_levels(values: NDArray[Any], limits: Point | None, result: NDArray[np.uint16]) -> None:
    """Each value's place in a `color_table`, into a flat array."""
    low, high = _finite_range(values) if limits is None else limits
    flat, factor = values.reshape(-1), _LEVELS / (high - low or 1)
    fits_float32 = _FLOAT32_FACTORS[0] < abs(factor) < _FLOAT32_FACTORS[1]  # in which a pass is twice as quick
    scratch: NDArray[Any] = np.empty(min(len(flat), _AT_ONCE), np.float32 if fits_float32 else np.float64)
    for first in range(0, len(flat), _AT_ONCE):
        levels = scratch[: len(flat) - first]
        if abs(low * factor) < _NEAR_ZERO:
            levels[:] = flat[first : first + _AT_ONCE]
            levels -= low
        else:
            np.subtract(flat[first : first + _AT_ONCE], low, out=levels, dtype=np.float64)
        levels *= factor
        # As unsigned bits, NaN and all that is negative are above the last level too.
        if levels.dtype != np.float32 or levels.view(np.uint32).max() >= _BITS_PAST_THE_LEVELS:
            np.fmin(levels.clip(0, _LEVELS - 1, out=levels), _LEVELS, out=levels)  # `clip` keeps NaN; `fmin` drops it
        result[first : first + _AT_ONCE] = levels


def colors_at(levels: NDArray[np.uint16], table: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return table.take(levels.reshape(-1)).view(np.uint8).reshape(*levels.shape, 4)


def map_colors(values: ArrayLike, colormap: Colormap = GREYS, range: Point | None = None) -> NDArray[np.uint8]:
    """RGBA for each value, as a batch's `colors` takes them. NaN is clear. `range` defaults to the values' own."""
    given = real_array(values)
    levels = np.empty(given.shape, np.uint16)
    write_levels(given, checked_range(range, "range"), levels.reshape(-1))
    return colors_at(levels, color_table(colormap))
