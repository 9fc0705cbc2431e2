"""How a batch with float64 columns is drawn by a renderer whose elements are float32.

A second node draws the elements, measured from a point that stays near the screen. It hangs from the batch in the node
table alone, where the renderer sees it and users do not.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine
from logic_proc.nodes.fields import fields, store
from logic_proc.nodes.node import Node
from logic_proc.nodes.screen_size import inverse_axes, screen_transform
from logic_proc.store.process import table
from shm.protocol import rows

_COPIED = "kind", "form", "anchor_x", "anchor_y", "corner", "stroke", "material", "global_z"
_MOST_DRIFT = 4096  # pixels from the screen's corner
_MOST_ZOOM = 2  # since lines were last cut
_LINE_RANGE = 65536  # pixels, within which float32 is right to 1/256 of one


class FloatingOrigin:
    def __init__(self, batch_slot: int) -> None:
        self._node = Node()
        self._node.t2d_hang_from(batch_slot)
        store(self._node, "arrival", 0)  # beneath the batch's children
        self.slot = self._node.t2d_slot
        self._point = 0.0, 0.0
        self._pixel: Affine | None = None  # its axes in the batch's space, when the point was chosen
        self._cuts_lines = False

    def __deepcopy__(self, memo: dict[int, Any]) -> "FloatingOrigin":
        return self  # a copy of the batch makes its own

    def follow(self, batch: Node) -> bool:
        """Take the batch's settings, and keep up with its camera. Returns whether its points need measuring again."""
        slot = batch.t2d_slot
        for name in _COPIED:
            store(self._node, name, fields[name][slot])
        store(self._node, "flags", fields["flags"][slot] & (rows.Y_SORT | rows.SMOOTH))
        store(self._node, "blend", fields["blend"][slot] & ~rows.KEEPS_SIZE)

        to_screen = screen_transform(batch) @ batch.t2d_world_transform()
        cuts_lines = fields["form"][slot] == rows.LINE and _count_cameras(batch) <= 1
        if self._pixel is not None and cuts_lines == self._cuts_lines:
            zoom = to_screen @ self._pixel
            has_zoomed = cuts_lines and max(map(abs, zoom[:4] + inverse_axes(zoom)[:4])) > _MOST_ZOOM
            if not has_zoomed and max(map(abs, to_screen.apply(*self._point))) < _MOST_DRIFT:
                return False
        pixel = inverse_axes(to_screen)
        point = pixel.apply(-to_screen.tx, -to_screen.ty)
        if not (any(pixel) and math.isfinite(sum(point))):  # it is flat, and shows nothing
            return False
        self._pixel, self._cuts_lines = pixel, cuts_lines
        self._node.position = self._point = point
        table.jumped[self.slot] = True
        return True

    def measure(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        # As complex numbers, since numpy is slow over an inner loop of two.
        return np.asarray((points.view(complex) - complex(*self._point)).view(np.float64))

    @np.errstate(all="ignore")
    def measure_lines(
        self, starts: NDArray[np.float64], ends: NDArray[np.float64], widths: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A line that reaches far past the screen is cut short, or rounding its ends would move the part that shows."""
        starts, ends = self.measure(starts), self.measure(ends)
        if not self._cuts_lines or self._pixel is None:
            return starts, ends
        a, b, c, d, _, _ = self._pixel
        limits = _LINE_RANGE * np.hypot((a, b), (c, d))
        reach = np.maximum(abs(starts), abs(ends))
        far = np.flatnonzero((reach[:, 0] > limits[0]) | (reach[:, 1] > limits[1]))
        if not fields["blend"][self.slot] & rows.IN_PIXELS:
            limits = limits + abs(widths[far, None])
        first, along = starts[far], ends[far] - starts[far]
        crossings = (-limits - first) / along, (limits - first) / along
        enters = np.minimum(*crossings).max(axis=1, initial=0, keepdims=True)
        leaves = np.maximum(*crossings).min(axis=1, initial=1, keepdims=True)
        cut = (enters < leaves)[:, 0]
        starts[far[cut]], ends[far[cut]] = (first + along * enters)[cut], (first + along * leaves)[cut]
        return starts, ends


def _count_cameras(node: Any) -> int:
    return sum(hasattr(each, "t2d_is_scene") + len(each.t2d_views or ()) for each in node.t2d_lineage())
