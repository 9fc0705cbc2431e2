"""The area of a node's own picture, as pointers and queries see it."""

from typing import Any, NamedTuple

import numpy as np

from logic_proc.base.geometry import Affine, Rect, Vec2
from logic_proc.nodes.fields import fields
from logic_proc.nodes.screen_size import Pen


class Area(NamedTuple):
    """What `frame` makes of the square from -1 to 1, or of the disc inside it. One area, or arrays of many."""

    frame: Affine
    is_round: Any = False

    def contains(self, x: Any, y: Any) -> Any:
        """The edge counts. An area that is flat or not finite contains nothing."""
        a, b, c, d, tx, ty = self.frame
        size, across, up = abs(a * d - b * c), abs(d * (x - tx) - c * (y - ty)), abs(a * (y - ty) - b * (x - tx))
        reach = np.where(self.is_round, np.hypot(across, up), np.maximum(across, up))
        return (reach <= size) & (size > 0) & (size < np.inf)


def rect_frame(rect: Rect) -> Affine:
    return Affine(rect.width / 2, 0.0, 0.0, rect.height / 2, *rect.center)


def line_frame(x1: Any, y1: Any, x2: Any, y2: Any, width: Any, has_caps: bool) -> Affine:
    angle = np.arctan2(y2 - y1, x2 - x1)
    cos, sin = np.cos(angle) / 2, np.sin(angle) / 2
    length = np.hypot(x2 - x1, y2 - y1) + width * has_caps
    return Affine(cos * length, sin * length, -sin * width, cos * width, (x1 + x2) / 2, (y1 + y2) / 2)


def is_circle(width: Any, height: Any, corner: Any) -> Any:
    """Of a BOX quad's row."""
    return (width == height) & (2 * corner >= width)


def own_area(node: Any) -> Area | None:
    """In the node's own space."""
    if hasattr(node, "t2d_segment"):
        pen, (x1, y1, x2, y2, width, has_caps) = Pen(node), node.t2d_segment()
        return Area(pen.place(line_frame(*pen.measure(x1, y1), *pen.measure(x2, y2), width, has_caps)))
    if hasattr(node, "t2d_is_box") and not Pen(node).is_own:
        return node.t2d_area_in_pixels()  # type: ignore[no-any-return]
    far_x, far_y, corner = (fields[name][node.t2d_slot] for name in ("extent_x", "extent_y", "corner"))
    bounds = node.t2d_local_bounds()
    if bounds is None:
        return None
    return Area(rect_frame(bounds), hasattr(node, "t2d_is_box") and is_circle(far_x, far_y, corner))


def in_own_space(node: Any, point: Vec2) -> Vec2 | None:
    """None if the node is scaled to nothing."""
    try:
        return node.to_local(point)  # type: ignore[no-any-return]
    except ValueError:
        return None


def covers(node: Any, point: Vec2) -> bool:
    """Whether a point of the world is on the node's own picture."""
    local = in_own_space(node, point)
    return local is not None and node.t2d_contains(local)
