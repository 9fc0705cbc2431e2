"""What nodes inherit on their way to the screen, for many at once, from the node table."""

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.process import registry, table
from logic_proc.text.face import Floats, Indices
from shm.protocol import rows

DENSITY_RANGE = 2.0**-40, 2.0**40


def is_faded_itself(nodes: NDArray[np.void]) -> NDArray[np.bool_]:
    return np.asarray((nodes["opacity"] < 255) | (nodes["color"] < 0xFF000000))


def is_marked(slots: Indices | slice) -> NDArray[np.bool_]:
    """Whether each row has been written since the last frame."""
    return table.dirty_slots[slots] | table.jumped_slots[slots]


def with_ancestors(slots: Indices) -> Indices:
    """Sorted, and so starting with slot 0, which stands above every root."""
    parents, is_found = table.rows["parent"], np.zeros(len(table.rows), bool)
    is_found[0] = True
    while len(slots):
        is_found[slots] = True
        slots = parents[slots]
        slots = slots[~is_found[slots]]
    return is_found.nonzero()[0]


def passed_down(marks: NDArray[np.bool_], above: Indices) -> NDArray[np.bool_]:
    """Marks the descendants of what is marked. `above` has each one's parent, and 0 for none."""
    while above.any():  # each round doubles the generations that are spanned
        marks, above = marks | marks.take(above), above.take(above)
    return marks


class Family:
    """Some nodes with all their ancestors. The methods answer for those nodes alone."""

    def __init__(self, slots: Indices) -> None:
        self.slots = with_ancestors(slots)
        self.rows = table.rows.take(self.slots)
        self._own, self._above = self.slots.searchsorted(slots), self.slots.searchsorted(self.rows["parent"])
        self._groups = (self.rows["kind"] == rows.GROUP).nonzero()[0]

    def real_pixels(self, pixel_ratio: float) -> tuple[Floats, Floats]:
        """How many each node's unit gets along its own x and y, on the screen or in its render target.

        Also where its origin is on the screen, in real pixels; NaN inside a target.
        """
        above, targets = self._above.copy(), self._groups[self.rows["form"][self._groups] == rows.TARGET]
        with np.errstate(all="ignore"):
            matrices = self._local_matrices()
            matrices[..., 0] = np.eye(2, 3)
            # A target's pixels follow neither the display's, nor its own transform and its ancestors'.
            matrices[..., targets], above[targets] = np.c_[np.eye(2) / pixel_ratio, [np.nan] * 2][..., None], 0
            while above.any():
                outer = matrices.take(above, axis=2)
                matrices, above = outer[:, :1] * matrices[0] + outer[:, 1:2] * matrices[1], above.take(above)
                matrices[:, 2] += outer[:, 2]
            matrices = matrices.take(self._own, axis=2) * pixel_ratio
            densities = np.hypot(*matrices[:, :2]).T
        # `fmax` drops NaN, and single precision drops the error that turning brings.
        densities = np.fmin(np.fmax(densities, DENSITY_RANGE[0]), DENSITY_RANGE[1])
        return densities.astype(np.float32).astype(np.float64), matrices[:, 2].T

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
