"""Ways to draw a path other than solid with round joins. A point that is not finite is a gap in a path."""

import itertools
import math
from typing import Literal, TypeAlias

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.outlines import Points, edges_of

Join: TypeAlias = Literal["round", "miter"]

MAX_DASHES = 100_000
# A mitre that would reach further than this many half widths is cut off. It is SVG's default.
_MITER_LIMIT = 4
_GRID_BITS = 40


def checked_join(value: Join, name: str) -> Join:
    arguments.choice(value, name, ("round", "miter"))
    return value


def checked_dashes(value: object, name: str) -> tuple[float, ...] | None:
    if value is None:
        return None
    if not isinstance(value, tuple | list | np.ndarray):
        raise TypeError(f"{name} takes the lengths of a dash and a gap, such as (8, 4), or None; not {value!r}")
    lengths = tuple([float(arguments.length(each, f"each of {name}")) for each in value])
    if len(lengths) % 2 or not sum(lengths):
        raise ValueError(f"{name} takes a gap's length after each dash's, and not all zero; not {value!r}")
    return lengths


def _unbroken_parts(path: Points) -> list[slice]:
    bounds = [-1, *np.flatnonzero(~np.isfinite(path).all(axis=1)).tolist(), len(path)]
    return [slice(start + 1, end) for start, end in itertools.pairwise(bounds) if end - start > 2]


def dashed(path: Points, dashes: tuple[float, ...], offset: float) -> Points:
    """The pattern starts again after each gap, `offset` into itself. Past MAX_DASHES, a part is left solid."""
    pattern = np.array([0, *itertools.accumulate(dashes)])
    parts = [_dashed_part(path[part], pattern, offset) for part in _unbroken_parts(path)]
    return np.concatenate(parts) if parts else path[:0]


def _dashed_part(points: Points, pattern: Points, offset: float) -> Points:
    along, steps = np.zeros(len(points)), points[1:] - points[:-1]
    np.hypot(steps[:, 0], steps[:, 1]).cumsum(out=along[1:])
    length, period = along[-1], pattern[-1]
    if not length / period * (len(pattern) // 2) <= MAX_DASHES:
        return np.vstack([points, (np.nan, np.nan)])
    periods = np.arange(math.ceil(length / period) + 1) * period - offset % period
    starts, ends = (periods[:, None] + pattern[:-1]).reshape(-1, 2).T
    is_shown = np.where(starts < ends, (ends > 0) & (starts < length), (starts >= 0) & (starts <= length))
    starts, ends = np.maximum(starts[is_shown], 0), np.minimum(ends[is_shown], length)
    # Each dash is its start, the corners that it goes round, its end, and a gap.
    first, last = along.searchsorted(starts, "right"), along.searchsorted(ends, "left")
    counts = np.maximum(last - first, 0) + 3
    heads = counts.cumsum() - counts
    distances = along.take(np.arange(counts.sum()) + (first - heads - 1).repeat(counts), mode="clip")
    distances[heads], distances[heads + counts - 2] = starts, ends
    found = np.empty((len(distances), 2))
    found[:, 0], found[:, 1] = (np.interp(distances, along, axis) for axis in points.T)
    found[heads + counts - 1] = np.nan
    return found


def mitred(path: Points, width: float) -> tuple[Points, Points]:
    """The edges around a stroke with pointed joins and square ends. A part that returns to its start is a loop."""
    import pyclipper

    parts = _unbroken_parts(path)
    if not (parts and width):
        return path[:0], path[:0]
    origin = path[parts[0].start]
    offsets = np.concatenate([path[part] for part in parts]) - origin
    reach = max(np.abs(offsets).max(), width)
    unit = math.ldexp(1, max(math.frexp(reach)[1] - _GRID_BITS, -1000))
    offsetter = pyclipper.PyclipperOffset(_MITER_LIMIT)
    on_grid = iter(np.rint(offsets / unit).astype(np.int64).tolist())
    for part in parts:
        points = list(itertools.islice(on_grid, part.stop - part.start))
        if points.count(points[0]) < len(points):  # a butt-ended dot is nothing
            is_loop = len(points) > 3 and points[0] == points[-1]
            offsetter.AddPath(points, pyclipper.JT_MITER, pyclipper.ET_CLOSEDLINE if is_loop else pyclipper.ET_OPENBUTT)
    return edges_of(offsetter.Execute(width / 2 / unit), unit, origin)
