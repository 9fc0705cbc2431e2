"""Checks of what users pass in, with errors that name the argument."""

import functools
import inspect
import math
import operator
import warnings
from collections.abc import Collection, Mapping, Sequence
from types import CodeType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base.geometry import Point, Rect, Vec2

Color: TypeAlias = str | Sequence[float] | NDArray[Any]

_BODY_RUNS_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def pair(value: Any, name: str) -> Vec2:
    return tuple.__new__(Vec2, plain_pair(value, name))


def plain_pair(value: Any, name: str) -> tuple[float, float]:
    """For what a node keeps: the garbage collector stops visiting a plain tuple of numbers, but never a Vec2."""
    try:
        x, y = value
        return float(x + 0), float(y + 0)  # the additions refuse strings
    except (TypeError, ValueError):
        raise TypeError(f"{name} takes two numbers, not {value!r}") from None


def pixel_size(value: Any, name: str) -> tuple[int, int]:
    width, height = pair(value, name)
    if not (width >= 1 and height >= 1 and width.is_integer() and height.is_integer()):
        raise ValueError(f"{name} takes two whole numbers above zero, not {value!r}")
    return int(width), int(height)


def length(value: float, name: str) -> float:
    try:
        if 0 <= value < math.inf:
            return value
    except TypeError:
        raise TypeError(f"{name} takes a number, not {value!r}") from None
    raise ValueError(f"{name} must be zero or more, and finite, not {value!r}")


def positive(value: float, name: str) -> float:
    try:
        if 0 < value < math.inf:
            return value
    except TypeError:
        raise TypeError(f"{name} takes a number, not {value!r}") from None
    raise ValueError(f"{name} must be above zero and finite, not {value!r}")


def rect(value: Point, name: str) -> Rect:
    try:
        if len(value) == 4 and min(value[2:]) >= 0 and math.isfinite(sum(value)):
            return Rect(*map(float, value))
    except TypeError:
        raise TypeError(f"{name} takes four numbers, not {value!r}") from None
    raise ValueError(f"{name} is a finite (x, y, width, height) of no negative size, not {value!r}")


def count(value: int, name: str, limit: int) -> int:
    if not 0 <= operator.index(value) <= limit:
        raise ValueError(f"{name} must be from 0 to {limit:,}, not {value}")
    return int(value)


def switch(value: bool, name: str) -> bool:
    return bool(value)


def choice(value: str, name: str, options: Sequence[str]) -> int:
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return options.index(value)


def known_name(name: str, known: Collection[str], what: str, synonyms: Mapping[str, str] | None = None) -> str:
    """As `choice`, among too many to list. The error suggests the nearest, or what a synonym stands for."""
    if name not in known:
        import difflib

        guess = str(name).lower()
        nearest = difflib.get_close_matches((synonyms or {}).get(guess, guess), known, 1, 0)[0]
        raise ValueError(f"there is no {what} {name!r}; did you mean {nearest!r}?")
    return name


def function(value: object, taker: str) -> None:
    if not callable(value):
        raise TypeError(f"{taker} takes a function, not {value!r}")
    inner: object = value
    while isinstance(inner, functools.partial):
        inner = inner.func
    # As inspect.isgeneratorfunction and its kin, which take longer than all the rest of scheduling.
    code = getattr(inner, "__code__", None)
    if isinstance(code, CodeType) and code.co_flags & _BODY_RUNS_LATER:
        raise TypeError(f"{taker} would not run the body of {value!r}; pass a generator to a node's run() instead")


def color_bytes(color: Color) -> bytes:
    """Three or four channels, as given."""
    try:
        try:
            channels = bytes(tuple(color))  # type: ignore[arg-type]
        except TypeError:
            if isinstance(color, str):
                channels = _named_color(color)
            else:
                channels = bytes(map(round, color))
                if channels[0] <= 1 and len(channels) >= 3:
                    warn_if_unit_range(max(color))
        if 3 <= len(channels) <= 4:
            return channels
    except (TypeError, ValueError, OverflowError, IndexError):
        pass
    if isinstance(color, str) and color.isalpha():
        from PIL import ImageColor

        known_name(color, ImageColor.colormap, "colour")
    raise ValueError(f'a colour is RGB or RGBA, each 0-255, a CSS name or "#rrggbb[aa]", not {color!r}')


@functools.lru_cache(1024)
def _named_color(name: str) -> bytes:
    from PIL import ImageColor  # on first use, to keep start-up short

    return bytes(4 if name.lower() == "transparent" else ImageColor.getrgb(name))


def warn_if_unit_range(brightest: float) -> None:
    """For float channels. It is no error, as a fade from 255 down to black passes through the same values."""
    if 0 < brightest <= 1:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__name__", "").startswith("logic_proc."):
            level, frame = level + 1, frame.f_back
        warnings.warn(
            "these float colours all lie in 0..1, but channels run from 0 to 255, so they come out black or clear; "
            "multiply them by 255, or round them to integers if they are meant to be that dark",
            stacklevel=level,  # the caller's own line, which is told once
        )


def rgba_bytes(color: Color) -> bytes:
    """RGB is opaque."""
    return color_bytes(color).ljust(4, b"\xff")


def premultiplied(color: Color) -> list[float]:
    red, green, blue, alpha = (channel / 255 for channel in rgba_bytes(color))
    return [red * alpha, green * alpha, blue * alpha, alpha]


def channel_array(values: ArrayLike, name: str) -> NDArray[np.uint8]:
    """Colour channels of any number type as uint8. A plain cast would wrap 256 to 0 and cut 254.9 down."""
    array = np.asarray(values)
    if array.dtype.kind not in "uif":
        raise TypeError(f"{name} takes numbers from 0 to 255, not {array.dtype}")
    if array.dtype != np.uint8:
        clamped = np.empty(array.shape, np.float32)
        with np.errstate(over="ignore"):
            np.fmax(array, 0, out=clamped)  # which also makes NaN zero
        if array.dtype.kind == "f" and clamped.reshape(-1)[::101].max(initial=0) <= 1:  # a sample settles most
            warn_if_unit_range(clamped.max(initial=0))
        array = clamped.clip(0, 255, out=clamped).round(out=clamped).astype(np.uint8)
    return array


def color_array(values: Any, name: str) -> NDArray[np.uint8]:
    """As `channel_array`, for one colour or a list of them, any of which may be a string."""
    if isinstance(values, str) and not values.isdigit():  # a number as text is of the wrong type
        return np.frombuffer(color_bytes(values), np.uint8)
    may_hold_names = isinstance(values, list | tuple) or (
        np.ndim(values) == 1 and np.asarray(values).dtype.kind in "UO"
    )
    if not (may_hold_names and any(issubclass(kind, str) for kind in set(map(type, values)))):
        return channel_array(values, name)
    colors = [color_bytes(each) for each in values]
    width = max(map(len, colors))
    return np.frombuffer(b"".join(each.ljust(width, b"\xff") for each in colors), np.uint8).reshape(-1, width)


def points(values: ArrayLike, name: str, gaps: bool = False) -> NDArray[np.float64]:
    """A read-only (n, 2) copy. With `gaps`, it may hold NaN and infinity."""
    array = np.array(values, np.float64)
    if not array.size:
        array = array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} must have shape (n, 2), not {array.shape}")
    if not (gaps or np.isfinite(array).all()):
        raise ValueError(f"{name} must be finite")
    array.flags.writeable = False
    return array
