"""Smooth motion: shows the mirror part of the way from the frame before to the latest.

It writes blended values over the mirror's own, and puts the latest back before the next frame is applied.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.pipeline.mirror import MOVED, TOUCHED, Mirror, slots_of
from shm.protocol import rows
from shm.protocol.wire import Frame

_POSE_FIELDS = ("x", "y", "rotation")
_NODE_FIELDS = ("scale_x", "scale_y", "skew_x", "skew_y")
_ELEMENT_TABLES = {rows.POSITIONS: rows.PLACES, rows.ROTATIONS: rows.SIZES, rows.SCALES: rows.SIZES}


class _Motion(NamedTuple):
    column: NDArray[Any]
    where: slice | NDArray[Any]
    latest: NDArray[Any]
    way_back: NDArray[Any]
    slots: NDArray[Any]
    dirt: int
    table: int | None


class _Before(NamedTuple):
    slots: NDArray[np.uint32]
    generations: NDArray[Any]
    values: list[NDArray[Any]]
    batches: list[tuple[int, dict[int, NDArray[Any]]]]  # slot and columns


class Interpolator:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._motions: list[_Motion] = []
        self._progress = 1.0

    @property
    def is_moving(self) -> bool:
        return bool(self._motions)

    def apply(self, frame: Frame, exact_groups: list[int]) -> None:
        """Apply the frame to the mirror. What is in `exact_groups` is not blended: they keep each drawing."""
        self.show(1.0)
        mirror = self._mirror
        mirror.reserve(frame)
        before = self._remember(frame)
        mirror.apply(frame)
        slots = before.slots
        same = (mirror.nodes["generation"][slots] == before.generations) & ~np.isin(mirror.owners[slots], exact_groups)
        for record in frame.rows:
            if record.table == rows.NODES:
                same &= ~np.isin(slots, slots_of(record)[record.values["touched"] & rows.JUMPED != 0])
        for name, column, old in zip(_POSE_FIELDS + _NODE_FIELDS, self._columns(), before.values, strict=True):
            way_back = _way_back(old, column[slots], is_angle=name == "rotation")
            moved = (same & (way_back != 0)).nonzero()[0]
            if len(moved):
                at = slots[moved]
                self._motions.append(_Motion(column, at, column[at], way_back[moved], at, 0, None))
        for slot, columns in before.batches:
            if same[np.searchsorted(slots, slot)]:
                self._add_elements(slot, columns)
        self._progress = 1.0

    def _columns(self) -> list[NDArray[Any]]:
        return [self._mirror.poses[name] for name in _POSE_FIELDS] + [self._mirror.nodes[name] for name in _NODE_FIELDS]

    def _remember(self, frame: Frame) -> _Before:
        mirror = self._mirror
        named = np.zeros(mirror.slots, bool)
        batches = []
        for record in frame.rows:
            if record.table in (rows.POSES, rows.NODES):
                named[record.where] = True
            if record.table == rows.NODES:
                smooth = (record.values["flags"] & rows.SMOOTH != 0) & (record.values["touched"] != 0)
                for slot in np.unique(slots_of(record)[smooth]).tolist():
                    first, count = mirror.nodes[["first", "count"]][slot].item()
                    tables = {each.table for each in frame.rows} & _ELEMENT_TABLES.keys() | {rows.JUMPS}
                    batches.append(
                        (slot, {name: mirror.elements[name][first : first + count].copy() for name in tables})
                    )
        slots = named.nonzero()[0].astype(np.uint32)
        return _Before(slots, mirror.nodes["generation"][slots], [column[slots] for column in self._columns()], batches)

    def _add_elements(self, slot: int, before: dict[int, NDArray[Any]]) -> None:
        mirror = self._mirror
        first, count, form = mirror.nodes[["first", "count", "form"]][slot].item()  # a batch that grows may move
        for name in before.keys() & _ELEMENT_TABLES.keys():
            kept = min(count, len(before[name]))
            where, column = slice(first, first + kept), mirror.elements[name]
            way_back = _way_back(before[name][:kept], column[where], name == rows.ROTATIONS and form == rows.PICTURE)
            way_back[before[rows.JUMPS][:kept] != mirror.elements[rows.JUMPS][where]] = 0
            if way_back.any():
                slots, dirt = np.array([slot]), _ELEMENT_TABLES[name]
                self._motions.append(_Motion(column, where, column[where].copy(), way_back, slots, dirt, name))

    def show(self, progress: float) -> None:
        """0 is the frame before, and 1 is exactly the latest, which ends the blend."""
        mirror = self._mirror
        for column, where, latest, way_back, slots, dirt, table in self._motions if progress != self._progress else ():
            column[where] = latest if progress >= 1 else latest + way_back * (1 - progress)
            mirror.dirty[slots] |= MOVED | dirt
            mirror.stale[mirror.owners[slots]] |= TOUCHED
            mirror.like_next[slots - np.intp(1)] = mirror.like_next[slots] = 0
            if table is not None:
                mirror.mark_elements(table, where)
                mirror.any_batch_changed = True
        self._progress = progress
        if progress >= 1:
            self._motions = []


def _way_back(old: NDArray[Any], new: NDArray[Any], is_angle: bool) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):
        way = old - new
        if is_angle:  # the short way round
            way -= 360 * np.round(way / 360)
    way[~np.isfinite(way)] = 0
    return np.asarray(way)
