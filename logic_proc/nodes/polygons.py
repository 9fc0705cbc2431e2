"""Shapes of many points: polylines and polygons."""

import functools
from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base import arguments, outlines, pieces, strokes
from logic_proc.base.geometry import Point, Rect, rect_around
from logic_proc.base.outlines import FillRule, Points
from logic_proc.base.strokes import Join
from logic_proc.nodes.built_batch import BuiltBatch
from logic_proc.nodes.dashes import Dashable, checked_offset, shared_with_subclasses
from logic_proc.nodes.drawable import StrokedKeywords
from logic_proc.nodes.fields import Field, setting
from logic_proc.nodes.outline_builder import outline_builder
from logic_proc.nodes.outline_elements import fill_elements
from logic_proc.nodes.screen_size import Pen, in_pixels_field
from logic_proc.nodes.shapes import stroke_field
from shm.protocol import rows

_GAP = np.full((1, 2), np.nan)
_POINTS_DOC = "A read-only (n, 2) array; assign a new one to change it."


def _checked_holes(value: Iterable[ArrayLike], name: str) -> tuple[Points, ...]:
    if not isinstance(value, Iterable):
        raise TypeError(f"{name} takes a list of outlines, not {value!r}")
    return tuple(arguments.points(hole, f"each of {name}") for hole in value)


def _checked_rule(value: FillRule, name: str) -> FillRule:
    arguments.choice(value, name, ("nonzero", "evenodd"))
    return value


class _Stroked(Dashable, BuiltBatch):
    _t2d_join: Join = "round"
    t2d_edits = 0  # counts changes to its settings

    in_pixels = in_pixels_field
    join: Field[Join, Join] = shared_with_subclasses(
        "join", strokes.checked_join, '"round" has round corners and ends; "miter" pointed corners and square ends.'
    )

    def _t2d_take_style(self, join: Join, dashes: Sequence[float] | None, dash_offset: float) -> None:
        if join != "round" or dashes is not None or dash_offset != 0:
            self._t2d_join = strokes.checked_join(join, "join")
            self._t2d_dashes = strokes.checked_dashes(dashes, "dashes")
            self._t2d_dash_offset = checked_offset(dash_offset, "dash_offset")

    def _t2d_build_later(self) -> None:
        if self.in_pixels:  # it needs all its precision, and perhaps another look at each step
            super()._t2d_build_later()
        else:
            outline_builder.add(self)

    def _t2d_restyle(self) -> None:
        self.t2d_changed()

    def _t2d_plain_stroke(self, path: Points, width: float) -> tuple[Points, float] | None:
        self._t2d_store_form(width)
        is_plain = self._t2d_dashes is None and self._t2d_join == "round" and not self.in_pixels
        return (path, width) if is_plain else None

    def t2d_plain_outline(self) -> tuple[Points, float | None] | None:
        raise NotImplementedError

    def t2d_changed(self) -> None:
        self._t2d_built_for = None
        self.t2d_edits += 1
        super().t2d_changed()

    def t2d_flush(self) -> bool:
        if self._t2d_is_stale():
            super().t2d_flush()
        return self._t2d_built_for is not None

    def _t2d_stroke_bounds(self, path: Points, width: float) -> Rect | None:
        pen = Pen(self)
        if self._t2d_join == "round":
            return pen.rect_around(path, width / 2)
        return rect_around(pen.place_points(strokes.mitred(pen.measure_points(path), width)[0]))

    def _t2d_stroke_pieces(self, path: Points, width: float) -> pieces.Pieces:
        pen, is_round = Pen(self), self._t2d_join == "round"
        path = pen.measure_points(path)
        found = pieces.of_path(path, width) if is_round else pieces.of_fill(*strokes.mitred(path, width))
        return found if pen.is_own else pieces.transformed(pen.axes, found)

    def _t2d_stroke_contains(self, path: Points, width: float, point: Point) -> bool:
        pen = Pen(self)
        path, point = pen.measure_points(path), pen.measure(*point)
        if self._t2d_join == "round":
            return outlines.is_near(path[:-1], path[1:], point, width / 2)
        return outlines.is_inside(*strokes.mitred(path, width), point)


class Polyline(_Stroked):
    """A line through `points`. `closed` joins the last point to the first.

    A point that holds NaN leaves a gap.
    """

    _t2d_form = rows.PATH
    _t2d_points: Points

    points: Field[Points, ArrayLike] = setting("points", functools.partial(arguments.points, gaps=True), _POINTS_DOC)
    width: Field[float, float] = setting("width", arguments.length, "Its thickness.")
    closed = setting("closed", arguments.switch, "Whether it returns to its first point.")

    def __init__(
        self,
        points: ArrayLike,
        width: float = 1,
        *,
        closed: bool = False,
        join: Join = "round",
        dashes: Sequence[float] | None = None,
        dash_offset: float = 0,
        **attributes: Unpack[StrokedKeywords],
    ) -> None:
        self._t2d_take_style(join, dashes, dash_offset)
        self.points, self.width, self.closed = points, width, closed
        super().__init__(**attributes)

    def _t2d_path(self) -> Points:
        points = self._t2d_points
        return np.concatenate([points, points[:1]]) if self.closed or len(points) == 1 else points

    def t2d_plain_outline(self) -> tuple[Points, float | None] | None:
        return self._t2d_plain_stroke(self._t2d_path(), self.width)

    def _t2d_build(self) -> dict[int, ArrayLike]:
        return self._t2d_stroke_elements(self._t2d_path(), self.width, self._t2d_join == "round")

    def t2d_local_bounds(self) -> Rect | None:
        return self._t2d_stroke_bounds(self._t2d_path(), self.width)

    def t2d_pieces(self) -> pieces.Pieces:
        return self._t2d_stroke_pieces(self._t2d_path(), self.width)

    def t2d_contains(self, point: Point) -> bool:
        return self._t2d_stroke_contains(self._t2d_path(), self.width, point)


class Polygon(_Stroked):
    """The area inside `points`, which may be concave or cross themselves, less any `holes`."""

    _t2d_form = rows.FILL
    _t2d_holes: tuple[Points, ...] = ()
    _t2d_fill_rule: FillRule = "nonzero"
    _t2d_resolved: tuple[Points, Points] | None = None
    _t2d_pieces: pieces.Pieces | None = None

    points: Field[Points, ArrayLike] = setting("points", arguments.points, _POINTS_DOC)
    stroke: Field[float, float] = stroke_field
    holes: Field[tuple[Points, ...], Iterable[ArrayLike]] = shared_with_subclasses(
        "holes", _checked_holes, "Outlines that are cut out of it, whichever way they wind."
    )
    fill_rule: Field[FillRule, FillRule] = shared_with_subclasses(
        "fill_rule", _checked_rule, 'Where an outline overlaps itself, "nonzero" fills and "evenodd" alternates.'
    )

    def __init__(
        self,
        points: ArrayLike,
        *,
        holes: Iterable[ArrayLike] = (),
        fill_rule: FillRule = "nonzero",
        stroke: float = 0,
        join: Join = "round",
        dashes: Sequence[float] | None = None,
        dash_offset: float = 0,
        **attributes: Unpack[StrokedKeywords],
    ) -> None:
        self._t2d_take_style(join, dashes, dash_offset)
        self._t2d_holes, self._t2d_fill_rule = _checked_holes(holes, "holes"), _checked_rule(fill_rule, "fill_rule")
        self.points, self.stroke = points, stroke
        if len(self.points) < 3:
            raise ValueError(f"a polygon needs at least 3 points, not {len(self.points)}")
        super().__init__(**attributes)

    def t2d_changed(self) -> None:
        self._t2d_resolved = self._t2d_pieces = None
        super().t2d_changed()

    def _t2d_stop_sharing(self) -> None:
        self._t2d_holes = _checked_holes(self._t2d_holes, "holes")  # read-only again, after a deep copy
        super()._t2d_stop_sharing()

    def t2d_edges(self) -> tuple[Points, Points]:
        if self._t2d_resolved is None:
            self._t2d_resolved = outlines.resolve(self.points, self._t2d_holes, self._t2d_fill_rule)
        return self._t2d_resolved

    def _t2d_path(self) -> Points:
        return np.concatenate([part for loop in (self.points, *self._t2d_holes) for part in (_GAP, loop, loop[:1])][1:])

    def t2d_plain_outline(self) -> tuple[Points, float | None] | None:
        if self.stroke:
            return self._t2d_plain_stroke(self._t2d_path(), self.stroke)
        self._t2d_store_form(None)
        return None if self._t2d_holes else (self.points, None)

    def _t2d_build(self) -> dict[int, ArrayLike]:
        if self.stroke:
            return self._t2d_stroke_elements(self._t2d_path(), self.stroke, self._t2d_join == "round")
        self._t2d_store_form(None)
        return fill_elements(*self.t2d_edges())

    def t2d_local_bounds(self) -> Rect | None:
        if self.stroke:
            return self._t2d_stroke_bounds(self._t2d_path(), self.stroke)
        return rect_around(self.t2d_edges()[0] if self._t2d_holes else self.points)

    def t2d_pieces(self) -> pieces.Pieces:
        if self._t2d_pieces is None:
            self._t2d_pieces = pieces.of_fill(*self.t2d_edges())
        return (
            np.hstack([self._t2d_pieces, self._t2d_stroke_pieces(self._t2d_path(), self.stroke)])
            if self.stroke
            else self._t2d_pieces
        )

    def t2d_contains(self, point: Point) -> bool:
        if self.stroke and self._t2d_stroke_contains(self._t2d_path(), self.stroke, point):
            return True
        return outlines.is_inside(*self.t2d_edges(), point)
