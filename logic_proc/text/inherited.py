"""What nodes inherit on their way to the screen, for many at once, from the node table."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.process import registry, table
from logic_proc.text.face import Floats, Indices, column
from shm.protocol import rows

DENSITY_RANGE = 2.0**-40, 2.0**40
_FEW = 64  # nodes, whose ancestors plain Python finds sooner than numpy


def is_faded_itself(nodes: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.asarray((nodes["opacity"] < 255) | (nodes["color"] < 0xFF000000))


def what_matters(nodes: NDArray[np.void]) -> Floats:
    """The fields that a label's size and fading follow from."""
    fields = [nodes[name] for name in ("generation", "parent", "scale_x", "scale_y", "skew_x", "skew_y")]
    return np.array([*fields, is_faded_itself(nodes), nodes["blend"] & rows.KEEPS_SIZE], np.float64).T


def is_marked(slots: Indices | slice) -> NDArray[np.bool_]:
    """Whether each row has been written since the last frame."""
    return table.dirty_slots[slots] | table.jumped_slots[slots]


def with_ancestors(slots: Indices) -> Indices:
    """Sorted, and so starting with slot 0, which stands above every root."""
    if len(slots) <= _FEW:
        above, found = table.fields["parent"], {0}
        for slot in slots.tolist():
            while slot not in found:
                found.add(slot)
                slot = above[slot]
        return column(sorted(found))
    parents, is_found = table.rows["parent"], np.zeros(len(table.rows), bool)
    is_found[0] = True
    while len(slots):
        is_found[slots] = True
        slots = parents[slots]
        slots = slots[~is_found[slots]]
    return is_found.nonzero()[0]


def passed_down(marks: NDArray[np.bool_], above: Indices) -> NDArray[np.bool_]:
    """Marks the descendants of what is marked. `above` has each one's parent, and 0 for none."""
    for each in _doublings(above):
        marks = marks | marks.take(each)
    return marks


def _doublings(above: Indices) -> Iterator[Indices]:
    """Each one's parent, then its ancestors 2, 4, 8... generations up."""
    while np.count_nonzero(above):
        yield above
        above = above.take(above)


def bounded(densities: Floats) -> Floats:
    """`fmax` drops NaN, and single precision drops the error that turning brings."""
    return np.fmin(np.fmax(densities, DENSITY_RANGE[0]), DENSITY_RANGE[1]).astype(np.float32).astype(np.float64)


class Family:
    """Some nodes with all their ancestors. The methods answer for those nodes alone."""

    def __init__(self, slots: Indices) -> None:
        self.slots = with_ancestors(slots)
        self.rows = nodes = table.rows.take(self.slots)
        self._own, self._above = self.slots.searchsorted(slots), self.slots.searchsorted(self.rows["parent"])
        self._groups = (self.rows["kind"] == rows.GROUP).nonzero()[0]
        self._targets = self._groups[nodes["form"][self._groups] == rows.TARGET]
        self._kept = (nodes["blend"] & rows.KEEPS_SIZE).nonzero()[0]
        is_skewed = np.logical_or(nodes["skew_x"], nodes["skew_y"])
        self._is_stretched: NDArray[np.bool_] = is_skewed | (abs(nodes["scale_x"]) != abs(nodes["scale_y"]))

    def densities(self, pixel_ratio: float) -> Floats:
        """The real pixels to each node's unit along its own x and y, on the screen or in its render target."""
        if len(self._kept) or self._is_stretched.any():
            return self.placed(pixel_ratio)[0]
        above, scales = self._above.copy(), np.abs(self.rows["scale_x"], dtype=np.float64)
        scales[0], scales[self._targets], above[self._targets] = 1, 1 / pixel_ratio, 0
        with np.errstate(all="ignore"):
            for each in _doublings(above):
                scales = scales * scales.take(each)
            return bounded(scales.take(self._own) * pixel_ratio).repeat(2).reshape(-1, 2)

    def placed(self, pixel_ratio: float, roots: Sequence[int] = ()) -> tuple[Floats, Floats]:
        """The densities, and where each node's origin is on the screen, in real pixels.

        That is NaN inside a target, and from a node that keeps its size down.
        The nodes at `roots` are taken for the screen.
        """
        above, targets = self._above.copy(), self._targets
        with np.errstate(all="ignore"):
            matrices = self._local_matrices()
            matrices[..., 0] = np.eye(2, 3)
            if len(kept := self._kept):
                in_target = passed_down(np.isin(np.arange(len(above)), targets), above)[kept]
                matrices[..., kept] /= np.where(in_target, pixel_ratio, 1)
                matrices[:, 2, kept], above[kept] = np.nan, 0
            # A target's pixels follow neither the display's, nor its own transform and its ancestors'.
            matrices[..., targets], above[targets] = np.c_[np.eye(2) / pixel_ratio, [np.nan] * 2][..., None], 0
            if roots:
                cut = np.isin(self.slots, roots)
                matrices[..., cut], above[cut] = np.eye(2, 3)[..., None], 0
            for each in _doublings(above):
                outer = matrices.take(each, axis=2)
                matrices = outer[:, :1] * matrices[0] + outer[:, 1:2] * matrices[1]
                matrices[:, 2] += outer[:, 2]
            matrices = matrices.take(self._own, axis=2) * pixel_ratio
            return bounded(np.hypot(*matrices[:, :2]).T), matrices[:, 2].T

    def greatest_above(self, by_slot: dict[int, float]) -> Floats:
        """The greatest value at or above each node, or 0. A target, or a node that keeps its size, stops them."""
        values, above = np.zeros(len(self.slots)), self._above.copy()
        for at in np.isin(self.slots, list(by_slot)).nonzero()[0].tolist():
            values[at] = by_slot[int(self.slots[at])]
        above[self._targets] = above[self._kept] = values[self._kept] = 0
        for each in _doublings(above):
            values = np.maximum(values, values.take(each))
        return values.take(self._own)

    def is_under_stretch(self) -> NDArray[np.bool_]:
        """For the whole family: whether an ancestor is skewed or unevenly scaled, so that turning changes densities."""
        if not self._is_stretched.any():
            return self._is_stretched
        return passed_down(self._is_stretched, self._above).take(self._above)

    def _local_matrices(self) -> Floats:
        """By row, column and node."""
        poses, x, y = table.poses.take(self.slots), self.rows["scale_x"], self.rows["scale_y"]
        turn = np.radians(poses["rotation"])
        cos, sin = np.cos(turn), np.sin(turn)
        across, up = np.array([cos * x, -sin * x]), np.array([sin * y, cos * y])
        skew_x, skew_y = np.tan(np.radians([self.rows["skew_x"], self.rows["skew_y"]]))
        return np.stack([across + up * skew_y, across * skew_x + up, np.array([poses["x"], poses["y"]])], axis=1)

    def is_faded(self) -> NDArray[np.bool_]:
        """A target or a Group fades its content as one picture by itself, so nothing passes down through those."""
        above, is_faded = self._above.copy(), is_faded_itself(self.rows)
        is_faded[0] = False
        if is_faded.any():
            for at in self._groups.tolist():
                settings = registry.get(int(self.rows["content"][at]))
                if self.rows["form"][at] == rows.TARGET or (settings is not None and settings.t2d_fields()["whole"]):
                    above[at], is_faded[at] = 0, False
            is_faded = passed_down(is_faded, above)
        return is_faded.take(self._own)
