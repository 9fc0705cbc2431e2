"""When a deep zoom would rasterise a great deal, only the labels near the screen get all their pixels."""

import math

import numpy as np

from logic_proc.store.process import process, table
from logic_proc.text.face import Floats, Indices
from logic_proc.text.inherited import Family, is_marked

# `reach` is how far its picture can lie from its origin, and `density` the most that it gets while it is far.
_RATIONED = np.dtype([("slot", np.intp), ("generation", "u2"), ("reach", "f8"), ("density", "f8"), ("is_far", "?")])


class Rationing:
    """Labels are rationed until they are next built for another reason. With none, a step costs nothing here."""

    def __init__(self) -> None:
        self._labels = np.zeros(0, _RATIONED)
        self._family = np.zeros(0, np.intp)
        self._last_seen: object = None

    def limited(self, slots: Indices, densities: Floats) -> Floats:
        if not len(self._labels):
            return densities
        limits, far = np.full(len(table.rows), math.inf), self._labels[self._labels["is_far"]]
        limits[far["slot"]] = far["density"]
        return np.asarray(np.minimum(densities, limits[slots, None]))

    def begin(self, slots: Indices, reaches: Floats, densities: Floats) -> bool:
        """Returns whether any label that was not yet rationed is far."""
        labels = np.zeros(len(slots), _RATIONED)
        labels["slot"], labels["generation"] = slots, table.rows["generation"][slots]
        labels["reach"], labels["density"] = reaches, densities
        self._labels = np.append(self._labels, labels[~np.isin(slots, self._labels["slot"])])
        return bool(self._look())

    def update(self, stale: set[int]) -> list[int]:
        """Once a step. Returns the labels that have come near or gone far."""
        if not len(self._labels):
            return []
        slots = self._labels["slot"]
        is_kept = (table.rows["generation"][slots] == self._labels["generation"]) & ~np.isin(slots, [*stale])
        if not is_kept.all():
            self._labels = self._labels[is_kept]
        return self._look() if is_marked(self._family).any() or self._seen() != self._last_seen else []

    def _seen(self) -> tuple[bytes, tuple[int, int]]:
        return table.poses.take(self._family).tobytes(), process.open_director("drawing text").size

    def _look(self) -> list[int]:
        family, pixel_ratio = Family(self._labels["slot"]), process.collecting.pixel_ratio or 1.0
        self._family = family.slots
        _, size = self._last_seen = self._seen()
        (densities, origins), screen = family.placed(pixel_ratio), np.multiply(size, pixel_ratio)
        # Half a screen to spare on each side.
        margins = screen + (self._labels["reach"] * densities.sum(axis=1))[:, None]
        is_far = (abs(origins - screen / 2) > margins).any(axis=1)
        crossed, self._labels["is_far"] = self._labels["slot"][is_far != self._labels["is_far"]], is_far
        return crossed.tolist()  # type: ignore[no-any-return]
