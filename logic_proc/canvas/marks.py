"""Arrows and arcs whose shape is in the screen's pixels, for a canvas that is `in_pixels`."""

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base.geometry import Point, Vec2
from logic_proc.nodes.fields import Field, setting
from logic_proc.nodes.outline_elements import path_elements
from logic_proc.nodes.polygons import Polyline
from logic_proc.nodes.screen_size import Pen
from logic_proc.nodes.shapes import Line

_BARB_DEGREES = 28


def barbs(back: Vec2, width: float, head: float | None) -> tuple[Vec2, Vec2]:
    """From the tip of an arrow whose tail is at `back` from there."""
    back = back.normalized() * (min(6 * width + 2, back.length / 2) if head is None else head)
    return back.rotated(_BARB_DEGREES), back.rotated(-_BARB_DEGREES)


class PixelArrow(Line):
    """Its direction on the screen depends on the zoom, so it is built again when that changes."""

    _t2d_is_built = True

    head: Field[float | None, float | None] = setting("head", lambda value, _: value, "The length of a barb.")

    def __init__(self, start: Point, end: Point, width: float, head: float | None, color: tuple[int, ...]) -> None:
        self._t2d_head = head
        super().__init__(start, end, width, color=color)

    def _t2d_build(self) -> dict[int, ArrayLike]:
        pen, tip = Pen(self), self.end
        offsets = barbs(Vec2(*pen.measure(*self.start - tip)), self.width, self.head)
        left, right = pen.place_points(np.array(offsets)) + tip
        self._t2d_built_for = pen.axes
        self._t2d_store_form(self.width)
        return path_elements(np.array([self.start, tip, left, tip, right]), self.width, True)


class PixelArc(Polyline):
    """A class of its own, as a canvas uses a node again only for calls that set the same attributes."""
