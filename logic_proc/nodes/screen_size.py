"""Sizes in the screen's pixels. The renderer applies them by itself; this works them out for pointers and queries."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base.geometry import Affine, Rect, rect_around
from logic_proc.nodes.fields import Field, columns, store
from logic_proc.store.process import process
from shm.protocol import rows

_SAME = Affine()


def _sizing(bit: int, name: str, doc: str) -> "Field[bool, bool]":
    private = f"_t2d_{name}"

    def write(node: Any, value: bool) -> None:
        process.has_screen_sizes |= bool(value)
        setattr(node, private, value)  # as it is, for a subclass that has a use of its own for the name
        store(node, "blend", columns.blend[node.t2d_slot] & ~bit | bit * bool(value))
        if bit == rows.IN_PIXELS:
            node.t2d_changed()

    return Field(lambda node: getattr(node, private, False), write, doc)


keep_size_field = _sizing(
    rows.KEEPS_SIZE, "keep_size", "Its parent and the camera only place it: its own units are the screen's pixels."
)
in_pixels_field = _sizing(
    rows.IN_PIXELS, "in_pixels", "Whether widths, radii and strokes are in the screen's pixels, at any zoom or scale."
)


def inverse_axes(transform: Affine) -> Affine:
    """Undoes all but the translation. What is flat stays flat."""
    a, b, c, d, _, _ = transform
    area = a * d - b * c
    return Affine(d / area, -b / area, -c / area, a / area) if area else Affine(0.0, 0.0, 0.0, 0.0)


def screen_transform(node: Any) -> Affine:
    """From the node's world to pixels: under its scene's camera, or else in the nearest view of it."""
    view = None
    for each in node.t2d_lineage():
        if each.t2d_is_own_world:
            return _SAME
        if hasattr(each, "t2d_is_scene"):
            return each.camera.t2d_transform()  # type: ignore[no-any-return]
        if view is None and each.t2d_views:
            view = next(iter(each.t2d_views.values()), None)
    if view is None:
        return _SAME
    return screen_transform(view) @ view.t2d_screen_transform() @ view.camera.t2d_transform()  # type: ignore[no-any-return]


def screen_pixel(node: Any) -> Affine:
    """The axes of a pixel in the node's world."""
    return inverse_axes(screen_transform(node)) if process.picked_pixel is None else process.picked_pixel


def keeping_size(node: Any, local: Affine) -> Affine:
    """The transform from its parent that has the effect of `keep_size`."""
    above = _SAME if node.t2d_parent is None else node.t2d_parent.t2d_world_transform()
    return (inverse_axes(above) @ screen_pixel(node) @ local)._replace(tx=local.tx, ty=local.ty)


class Pen:
    """The units of a node's widths and radii: its own, or with `in_pixels` the screen's."""

    def __init__(self, node: Any) -> None:
        self.is_own = not columns.blend[node.t2d_slot] & rows.IN_PIXELS
        if not self.is_own and hasattr(node, "t2d_canvas") and (canvas := node.t2d_canvas()) is not None:
            node = canvas  # which it hangs from in the node table alone
        self.axes = _SAME if self.is_own else inverse_axes(node.t2d_world_transform()) @ screen_pixel(node)

    def measure(self, x: Any, y: Any) -> tuple[Any, Any]:
        """From the node's space to these units."""
        return (x, y) if self.is_own else inverse_axes(self.axes).apply(x, y)

    def measure_points(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return points if self.is_own else np.column_stack(self.measure(*points.T))

    def place(self, frame: Affine) -> Affine:
        """From these units back to the node's space."""
        return frame if self.is_own else self.axes @ frame

    def place_points(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return points if self.is_own else np.column_stack(self.axes.apply(*points.T))

    @property
    def spans(self) -> NDArray[np.float64]:
        """How far one of these units can reach along the node's x and y."""
        a, b, c, d, _, _ = self.axes
        return np.hypot((a, b), (c, d))

    @property
    def longest(self) -> float:
        """How far one can reach in any direction, or a little more."""
        return 1.0 if self.is_own else float(np.hypot(*self.spans))

    def rect_around(self, points: ArrayLike, margin: float) -> Rect | None:
        return rect_around(points, margin if self.is_own else margin * self.spans)
