"""Canvas: a node to draw on by calls.

Games make thousands of calls a frame, so the commonest first try to pack their arguments as they come.
"""

import math
from collections.abc import Callable, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.curves import arc_points
from logic_proc.base.geometry import Point, Vec2
from logic_proc.base.strokes import Join, checked_dashes, checked_join
from logic_proc.canvas.calls import (
    CIRCLE,
    ELLIPSE,
    IMAGE,
    LINE,
    RECT,
    UNFIT,
    Calls,
    NodeCall,
    color_word,
    known_word,
    pack_circle,
    pack_image,
    pack_shape,
)
from logic_proc.canvas.marks import PixelArc, PixelArrow, barbs
from logic_proc.canvas.picture import Picture
from logic_proc.nodes.drawable import Drawable, DrawableKeywords
from logic_proc.nodes.groups import RenderTexture
from logic_proc.nodes.polygons import Polygon, Polyline
from logic_proc.nodes.shapes import FULLY_ROUND, Cap, checked_cap, checked_size
from logic_proc.resources.texture import Texture, TextureSource, as_texture
from logic_proc.store import changes
from shm.protocol import rows

if TYPE_CHECKING:
    from logic_proc.text.font import FontSource

_WHITE = 255, 255, 255


class Canvas(Drawable):
    """What is drawn shows in the next step's frame, in call order, and is then cleared.

    With `keep` it stays until `clear()`. With `y_down`, coordinates and anchors run from the top left.
    With `in_pixels`, widths, radii and text are sized in the screen's pixels.
    """

    __slots__ = ("_t2d_quads",)
    _t2d_quads: list[bytes]
    _t2d_kind = rows.PLAIN
    _t2d_needs_init = False

    def __init__(
        self,
        *,
        y_down: bool = False,
        keep: bool = False,
        in_pixels: bool = False,
        **attributes: Unpack[DrawableKeywords],
    ) -> None:
        self._t2d_in_pixels = bool(in_pixels)
        self._t2d_y_down, self._t2d_keep, self._t2d_calls = bool(y_down), bool(keep), Calls([], [], {})
        self._t2d_stop_sharing()
        super().__init__(**attributes)

    @property
    def y_down(self) -> bool:
        return self._t2d_y_down

    @property
    def keep(self) -> bool:
        return self._t2d_keep

    @property
    def in_pixels(self) -> bool:
        return self._t2d_in_pixels

    def clear(self) -> None:
        """Forget all that has been drawn."""
        self._t2d_is_cleared = True
        self._t2d_calls.clear()

    # Calls that draw one quad

    def circle(self, center: Point, radius: float, color: Color = _WHITE, *, stroke: float = 0.0) -> None:
        """A disc, or with `stroke` a ring."""
        try:
            x, y = center
            if 0.0 <= radius < inf and 0.0 <= stroke < inf:
                word = known_word(color) or color_word(color)
                return self._t2d_quads.append(pack_circle(CIRCLE, word, x, y, radius, stroke))
        except UNFIT:
            pass
        numbers = *arguments.pair(center, "center"), *_lengths(radius=radius, stroke=stroke)
        return self._t2d_quads.append(pack_circle(CIRCLE, color_word(color), *numbers))

    def rect(self, rect: Point, color: Color = _WHITE, *, stroke: float = 0.0, corner_radius: float = 0.0) -> None:
        """`rect` is (x, y, width, height), from its bottom left, or with `y_down` its top left."""
        try:
            x, y, width, height = rect
            if width >= 0.0 and height >= 0.0 and stroke >= 0.0 and corner_radius >= 0.0:  # noqa: SIM102
                if width + height + stroke + corner_radius < inf:
                    word = known_word(color) or color_word(color)
                    call = pack_shape(RECT, word, x, y, width, height, corner_radius, stroke)
                    return self._t2d_quads.append(call)
        except UNFIT:
            pass
        numbers = *arguments.rect(rect, "rect"), *_lengths(corner_radius=corner_radius, stroke=stroke)
        return self._t2d_quads.append(pack_shape(RECT, color_word(color), *numbers))

    def line(self, start: Point, end: Point, color: Color = _WHITE, *, width: float = 1.0, cap: Cap = "butt") -> None:
        try:
            x, y = start
            u, v = end
            if 0.0 <= width < inf and cap == "butt":
                word = known_word(color) or color_word(color)
                return self._t2d_quads.append(pack_shape(LINE, word, x, y, u, v, 0.0, width))
        except UNFIT:
            pass
        points = *arguments.plain_pair(start, "start"), *arguments.plain_pair(end, "end")
        corner = FULLY_ROUND * (checked_cap(cap, "cap") == "round")
        call = pack_shape(LINE, color_word(color), *points, corner, arguments.length(width, "width"))
        return self._t2d_quads.append(call)

    def image(
        self,
        texture: TextureSource,
        position: Point,
        *,
        anchor: Point = (0.5, 0.5),
        rotation: float = 0.0,
        scale: float | Point = 1.0,
        color: Color = _WHITE,
    ) -> None:
        """A Texture, or the image file at a path. A negative `scale` mirrors it."""
        texture = texture if type(texture) is Texture else as_texture(texture)
        self._t2d_calls.textures[texture.t2d_id] = texture
        try:
            (x, y), (u, v) = position, anchor
            word = known_word(color) or color_word(color)
            call = pack_image(IMAGE, word, x, y, u, v, scale, scale, rotation, texture.t2d_id)
        except UNFIT:
            points = *arguments.pair(position, "position"), *arguments.pair(anchor, "anchor")
            scales = arguments.pair(scale, "scale") if np.ndim(scale) else [_number(scale, "scale")] * 2
            call = pack_image(IMAGE, color_word(color), *points, *scales, _number(rotation, "rotation"), texture.t2d_id)
        self._t2d_quads.append(call)

    # Calls that draw more

    def ellipse(self, center: Point, size: Point, color: Color = _WHITE, *, stroke: float = 0.0) -> None:
        """`size` is its whole width and height."""
        center, radii = arguments.pair(center, "center"), checked_size(size, "size") / 2
        if arguments.length(stroke, "stroke"):
            self._t2d_path(arc_points(self._t2d_y_up(center), radii, 0, 360), color, stroke)
        else:
            self._t2d_quads.append(pack_shape(ELLIPSE, color_word(color), *center, *radii, 0.0, 0.0))

    def arc(
        self, center: Point, radius: float, start: float, end: float, color: Color = _WHITE, *, width: float = 1.0
    ) -> None:
        """Part of a ring, between two angles. As `rotation` does, they run clockwise in degrees, from the right."""
        if not math.isfinite(_number(start, "start") + _number(end, "end")):
            raise ValueError(f"start and end must be finite, not {start!r} and {end!r}")
        center, radius = self._t2d_y_up(arguments.pair(center, "center")), arguments.length(radius, "radius")
        if self._t2d_in_pixels:
            points, width = arc_points((0, 0), (radius, radius), start, end), arguments.length(width, "width")
            self._t2d_node(PixelArc, color, points=points, width=width, position=center, keep_size=True)
        else:
            self._t2d_path(arc_points(center, (radius, radius), start, end), color, width)

    def arrow(
        self, start: Point, end: Point, color: Color = _WHITE, *, width: float = 1.0, head: float | None = None
    ) -> None:
        """A line with two barbs at its end, each `head` long. That follows the width unless it is given."""
        (x, y), tip = arguments.plain_pair(start, "start"), arguments.pair(end, "end")
        width, word, back = arguments.length(width, "width"), color_word(color), Vec2(x - tip.x, y - tip.y)
        head = None if head is None else arguments.length(head, "head")
        if self._t2d_in_pixels:
            start, end = self._t2d_y_up(arguments.pair(start, "start")), self._t2d_y_up(tip)
            self._t2d_node(PixelArrow, color, start=start, end=end, width=width, head=head)
            return
        left, right = barbs(back, width, head)
        tails = (x, y), tip + left, tip + right
        if word >> 24 == 255:
            self._t2d_quads += [pack_shape(LINE, word, *tail, *tip, FULLY_ROUND, width) for tail in tails]
        else:  # one path, which is no darker where its lines meet
            self._t2d_path(self._t2d_y_up(np.array([tails[0], tip, tails[1], tip, tails[2]])), color, width)

    def polyline(
        self,
        points: ArrayLike,
        color: Color = _WHITE,
        *,
        width: float = 1.0,
        closed: bool = False,
        join: Join = "round",
        dashes: Sequence[float] | None = None,
    ) -> None:
        self._t2d_path(
            self._t2d_y_up(arguments.points(points, "points", gaps=True)), color, width, closed, join, dashes
        )

    def polygon(self, points: ArrayLike, color: Color = _WHITE, *, stroke: float = 0.0) -> None:
        corners = self._t2d_y_up(arguments.points(points, "points"))
        if len(corners) < 3:
            raise ValueError(f"a polygon needs at least 3 points, not {len(corners)}")
        self._t2d_node(Polygon, color, points=corners, stroke=arguments.length(stroke, "stroke"))

    def text(
        self,
        text: str,
        position: Point,
        color: Color = _WHITE,
        *,
        font: "FontSource" = None,
        font_size: float | None = None,
        anchor: Point = (0.5, 0.5),
    ) -> None:
        from logic_proc.text import label  # on first use, to keep start-up short

        label.check_settings(text, font, font_size)
        position, (across, up) = self._t2d_y_up(arguments.pair(position, "position")), arguments.pair(anchor, "anchor")
        style = {"font": list(font) if isinstance(font, list) else font, "font_size": font_size}
        anchor = across, 1 - up if self._t2d_y_down else up
        self._t2d_node(label.Label, color, text=text, position=position, anchor=anchor, **style)

    def _t2d_y_up(self, points: Any) -> Any:
        return points * (1, -1) if self._t2d_y_down else points

    def _t2d_path(
        self,
        points: ArrayLike,
        color: Color,
        width: float,
        closed: bool = False,
        join: Join = "round",
        dashes: Sequence[float] | None = None,
    ) -> None:
        style = {"join": checked_join(join, "join"), "dashes": checked_dashes(dashes, "dashes")}
        self._t2d_node(
            Polyline, color, points=points, width=arguments.length(width, "width"), closed=bool(closed), **style
        )

    def _t2d_node(self, kind: type[Drawable], color: Color, **attributes: Any) -> None:
        attributes["color"] = arguments.color_bytes(color)
        self._t2d_calls.nodes.append(NodeCall(len(self._t2d_quads), kind, attributes))

    # Showing the calls

    def t2d_present(self, screen_height: int, is_running: Callable[[int], bool]) -> None:
        calls, picture = self._t2d_calls, self._t2d_picture
        has_calls = bool(calls.quads or calls.nodes)
        if not has_calls and picture.is_empty:
            return
        picture.take_settings(self)
        if self._t2d_y_down:
            self._t2d_put_origin_at_top(screen_height)
        if self._t2d_keep and not self._t2d_is_cleared:
            picture.extend(calls, self._t2d_y_down)
        elif has_calls or self._t2d_is_cleared or is_running(self.t2d_slot):  # else what draws on it is paused too
            picture.replace(calls, self._t2d_y_down)
        self._t2d_is_cleared = False
        if not self._t2d_keep:
            calls.clear()

    def _t2d_put_origin_at_top(self, screen_height: int) -> None:
        """The canvas then turns and scales about that corner."""
        targets = (node.size[1] for node in self.t2d_lineage() if isinstance(node, RenderTexture))
        own = self.t2d_local_transform()._replace(tx=0.0, ty=0.0)
        if own.a * own.d != own.b * own.c:
            self._t2d_picture.origin.position = own.unapply(0, next(targets, screen_height))

    def _t2d_fill_clone(self, clone: "Canvas", duplicate: Callable[[Any], Any]) -> None:
        own = id(self._t2d_picture), id(self._t2d_quads)
        super()._t2d_fill_clone(clone, lambda value: None if id(value) in own else duplicate(value))

    def _t2d_stop_sharing(self) -> None:
        self._t2d_calls = self._t2d_calls.copy()
        self._t2d_quads, self._t2d_is_cleared = self._t2d_calls.quads, False
        self._t2d_picture = Picture(self, self._t2d_in_pixels)
        changes.present_at_every_step(self)


def _lengths(**values: float) -> list[float]:
    return [arguments.length(value, name) for name, value in values.items()]


def _number(value: Any, name: str) -> float:
    try:
        return float(value + 0)  # the addition refuses strings
    except TypeError:
        raise TypeError(f"{name} takes a number, not {value!r}") from None
