"""Builds the elements of all the polylines and polygons that changed in a step, in one pass for each point count."""

from collections import defaultdict
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.outlines import Points
from logic_proc.nodes.outline_elements import FLOAT32_RANGE
from logic_proc.store import changes
from logic_proc.store.process import pool
from shm.protocol import rows

_WORTH_A_PASS = 4  # shapes
_MOST_POINTS = 256  # a larger shape is a pass by itself
_MOST_CONCAVE_POINTS = 24  # testing every pair of sides costs more from here than resolving the outline


class Outlined(Protocol):
    t2d_slot: int

    def t2d_plain_outline(self) -> tuple[Points, float | None] | None:
        """Makes its row ready, and gives its points and the width of a line through them, or None to fill them.

        None if it takes more than that to draw.
        """

    def t2d_flush(self) -> bool: ...


class OutlineBuilder:
    def __init__(self) -> None:
        self._waiting: dict[int, Outlined] = {}

    def add(self, shape: Outlined) -> None:
        changes.flush_at_next_step(self)
        self._waiting[id(shape)] = shape

    def t2d_flush(self) -> bool:
        alone: list[Outlined] = []
        alike: defaultdict[tuple[int, bool], list[Any]] = defaultdict(list)
        for shape in self._waiting.values():
            plain = shape.t2d_plain_outline() if len(self._waiting) >= _WORTH_A_PASS else None
            if plain is None or not 2 <= len(plain[0]) <= _MOST_POINTS:
                alone.append(shape)
            else:
                alike[len(plain[0]), plain[1] is None].append((shape, *plain))
        for (_, is_fill), members in alike.items():
            shapes, outlines, widths = zip(*members, strict=True)
            if len(shapes) < _WORTH_A_PASS:
                alone += shapes
                continue
            slots, points = np.array([shape.t2d_slot for shape in shapes], np.intp), np.array(outlines)
            is_built = _build_fills(slots, points) if is_fill else _build_paths(slots, points, np.array(widths))
            alone += [shapes[at] for at in (~is_built).nonzero()[0].tolist()]
        for shape in alone:
            shape.t2d_flush()
        self._waiting = {}
        return False


def _fit_float32(points: Points, finest_details: NDArray[np.float64]) -> NDArray[np.bool_]:
    farthest = np.fmax.reduce(abs(points).reshape(len(points), -1), axis=1, initial=0)
    return np.asarray(farthest <= FLOAT32_RANGE * np.minimum(finest_details, 1))


def _build_paths(slots: NDArray[np.intp], points: Points, widths: NDArray[np.float64]) -> NDArray[np.bool_]:
    """`points` is (shapes, n, 2). Returns which were built."""
    fits = _fit_float32(points, widths)
    _write(slots[fits], {rows.POSITIONS: points[fits]})
    return fits


@np.errstate(all="ignore")
def _build_fills(slots: NDArray[np.intp], points: Points) -> NDArray[np.bool_]:
    """An outline that does not touch itself needs no resolving: its sides are the edges, once it runs anticlockwise."""
    corners = points.view(complex)[..., 0]
    corners = corners - corners.mean(axis=1, keepdims=True)
    turns = (corners.conjugate() * np.roll(corners, -1, axis=1)).imag
    is_clockwise = turns.sum(axis=1) < 0
    # Most outlines go once round their middle and never turn back.
    is_above = corners.imag > 0
    is_simple = (turns > 0).all(axis=1) | (turns < 0).all(axis=1)
    is_simple &= (is_above != np.roll(is_above, -1, axis=1)).sum(axis=1) == 2
    if 3 < points.shape[1] <= _MOST_CONCAVE_POINTS and not is_simple.all():
        is_simple[~is_simple] = _sides_keep_apart(corners[~is_simple])
    points[is_clockwise] = points[is_clockwise, ::-1]
    ends = np.roll(points, -1, axis=1)
    sides = abs(ends - points)
    is_built = is_simple & _fit_float32(points, (sides[..., 0] + sides[..., 1]).min(axis=1))
    _write(slots[is_built], {rows.POSITIONS: points[is_built], rows.SCALES: ends[is_built]})
    return np.asarray(is_built)


def _sides_keep_apart(corners: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """For each outline: whether, of any two sides that are not neighbours, one lies wholly to a side of the other."""
    sides = np.roll(corners, -1, axis=1) - corners
    leftward = (sides.conjugate()[:, :, None] * (corners[:, None, :] - corners[:, :, None])).imag
    spare = 1e-9 * abs(leftward).max(axis=(1, 2), keepdims=True)
    hands = (leftward > spare).astype(np.int8) - (leftward < -spare)
    is_clear = hands * np.roll(hands, -1, axis=2) > 0
    for axis in corners.real, corners.imag:  # which parts sides that lie on one line
        ends = np.roll(axis, -1, axis=1)
        low, high = np.minimum(axis, ends), np.maximum(axis, ends)
        is_clear |= high[:, :, None] < low[:, None, :]
    places = np.arange(corners.shape[1])
    are_neighbours = (places[:, None] - places + 1) % len(places) <= 2
    return np.asarray((is_clear | is_clear.transpose(0, 2, 1) | are_neighbours).all(axis=(1, 2)))


def _write(slots: NDArray[np.intp], columns: dict[int, Points]) -> None:
    count = columns[rows.POSITIONS].shape[1]
    firsts = pool.resize_to_rewrite(slots, np.full(len(slots), count))
    elements = (firsts[:, None] + np.arange(count)).ravel()
    pool.scatter(elements, {name: values.astype(np.float32).reshape(-1, 2) for name, values in columns.items()})
    residues = pool.tables[rows.RESIDUES].values.take(elements, axis=0)
    if residues.any():  # left by earlier points
        pool.scatter(elements, {rows.RESIDUES: np.zeros_like(residues)})


outline_builder = OutlineBuilder()
