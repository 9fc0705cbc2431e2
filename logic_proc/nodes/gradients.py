"""Gradients: a mesh that is textured with a ramp of colours, and shown through a shape as its mask."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments, pieces
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point, Rect, Vec2
from logic_proc.base.outlines import Points
from logic_proc.nodes.area import own_area
from logic_proc.nodes.drawable import Blend
from logic_proc.nodes.fields import Field, setting
from logic_proc.nodes.groups import Clip
from logic_proc.nodes.meshes import Mesh
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.resources.texture import Texture
from logic_proc.store import changes

Colors: TypeAlias = Sequence[Color] | Mapping[float, Color]
_Stops: TypeAlias = tuple[tuple[float, tuple[int, ...]], ...]

_RAMP_TEXELS = 1024
# A radial gradient is a fan of this many linear ones, which is right to 1/3000 of its radius.
_WEDGES = 128
_SPOKES = np.exp(2j * np.pi * np.arange(_WEDGES) / _WEDGES).view(np.float64).reshape(-1, 2)
_FAN = np.column_stack([np.zeros(_WEDGES, int), np.arange(_WEDGES) + 1, np.roll(np.arange(_WEDGES), -1) + 1])
_MARGIN = 16  # beyond the shape's own size again: room for a smooth edge, or a label's shadow


class GradientKeywords(NodeKeywords, total=False):
    blend: Blend


def _checked_stops(value: Colors, name: str) -> _Stops:
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) < 2:
        raise ValueError(f"{name} takes two or more colours, as a list or by their places from 0 to 1; not {value!r}")
    pairs = value.items() if isinstance(value, Mapping) else zip(np.linspace(0, 1, len(value)), value, strict=True)
    stops = sorted([(float(arguments.length(at, "a place")), tuple(arguments.rgba_bytes(each))) for at, each in pairs])
    if stops[-1][0] > 1:
        raise ValueError(f"the places of {name} run from 0 to 1, not to {stops[-1][0]:g}")
    return tuple(stops)


def _ramp(stops: _Stops) -> Texture:
    """Mixed premultiplied, so that the colour of a clear stop does not show."""
    places, colors = [at for at, _ in stops], np.array([color for _, color in stops], np.float64)
    colors[:, :3] *= colors[:, 3:]
    mixed = np.column_stack([np.interp(np.linspace(0, 1, _RAMP_TEXELS), places, channel) for channel in colors.T])
    mixed[:, :3] /= np.maximum(mixed[:, 3:], 1e-9)
    return Texture.from_array(mixed[None].round().astype(np.uint8), filter="linear")


def _point_or_none(value: Point | None, name: str) -> Vec2 | None:
    return None if value is None else Vec2(*arguments.points([arguments.pair(value, name)], name)[0].tolist())


def _radius_or_none(value: float | None, name: str) -> float | None:
    return None if value is None else arguments.length(value, name)


class Gradient(Node):
    """Draws `shape` in colours that vary across it. The shape lies in this node's space, and only its alpha counts."""

    _t2d_stops: _Stops
    _t2d_painted: Rect | None = None  # the bounds that the mesh was made for
    _t2d_clip: Clip | None = None

    def __init__(self, shape: Node, colors: Colors, **attributes: Any) -> None:
        self.colors = colors
        self._t2d_assemble(shape, "normal")
        super().__init__(**attributes)

    def _t2d_assemble(self, shape: Node, blend: Blend) -> None:
        if not isinstance(shape, Node):
            raise TypeError(f"shape takes a node, such as a Circle, not {shape!r}")
        self._t2d_paint = Mesh(_ramp(self._t2d_stops), [], [], blend=blend)
        self._t2d_shown_stops, self._t2d_painted = self._t2d_stops, None
        self._t2d_clip = clip = Clip(mask=shape, global_z=self.global_z)
        clip.add(self._t2d_paint)
        self.add(clip)
        changes.present_at_every_step(self)

    @property
    def shape(self) -> Node | None:
        """None once its node has been put anywhere else."""
        return None if self._t2d_clip is None else self._t2d_clip.mask

    @property
    def colors(self) -> dict[float, Color]:
        """By their places from 0 to 1. It takes a list too, which is spread evenly."""
        return dict(self._t2d_stops)

    @colors.setter
    def colors(self, value: Colors) -> None:
        self._t2d_stops = _checked_stops(value, "colors")

    @property
    def blend(self) -> Blend:
        return self._t2d_paint.blend  # type: ignore[return-value]

    @blend.setter
    def blend(self, value: Blend) -> None:
        self._t2d_paint.blend = value

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple([child for child in super().children if child is not self._t2d_clip])

    def _t2d_parts(self) -> list[Node]:
        return [] if self._t2d_clip is None else [self._t2d_clip]

    def t2d_local_bounds(self) -> Rect | None:
        return None if (shape := self.shape) is None else shape.t2d_bounds_through(shape.t2d_local_transform())

    def t2d_contains(self, point: Point) -> bool:
        if (shape := self.shape) is None or not shape.scale_x * shape.scale_y:
            return False
        if shape.t2d_local_bounds() is None:
            return super().t2d_contains(point)
        return shape.t2d_contains(shape.t2d_local_transform().unapply(*point))

    def t2d_pieces(self) -> pieces.Pieces | None:
        if (shape := self.shape) is None or (area := own_area(shape)) is None:
            return None
        found = shape.t2d_pieces()
        return pieces.transformed(shape.t2d_local_transform(), pieces.pieces(*area) if found is None else found)

    def t2d_changed(self) -> None:
        self._t2d_painted = None

    def t2d_present(self, screen_height: int, is_running: Callable[[int], bool]) -> None:
        paint, bounds = self._t2d_paint, self.t2d_local_bounds()
        if self._t2d_shown_stops != self._t2d_stops:
            paint.texture, self._t2d_shown_stops = _ramp(self._t2d_stops), self._t2d_stops
        paint.visible = bounds is not None
        if bounds is not None and bounds != self._t2d_painted:
            covered = np.array(bounds.inflated(max(bounds.size) + _MARGIN).corners)
            paint.vertices, places, paint.triangles = self._t2d_mesh(bounds, covered)
            # The ramp's two ends are the centres of its first and last texels.
            across = (places * (_RAMP_TEXELS - 1) + 0.5) / _RAMP_TEXELS
            paint.uvs, self._t2d_painted = np.column_stack([across, np.full(len(across), 0.5)]), bounds

    def _t2d_mesh(self, bounds: Rect, covered: Points) -> tuple[Points, NDArray[Any], Any]:
        """Vertices that span the four corners `covered`; each one's place in the gradient; and the triangles."""
        raise NotImplementedError

    def _t2d_fill_clone(self, clone: Self, duplicate: Callable[[Any], Any]) -> None:
        own = id(self._t2d_clip), id(self._t2d_paint)
        super()._t2d_fill_clone(clone, lambda value: None if id(value) in own else duplicate(value))
        original = Node() if self.shape is None else self.shape
        shape = duplicate(original)
        clone._t2d_assemble(copy.deepcopy(shape) if shape is original else shape, self.blend)  # it has one parent


class LinearGradient(Gradient):
    """The colours run from `start` to `end`: by default from the top of the shape to its bottom."""

    start: Field[Vec2 | None, Point | None] = setting("start", _point_or_none, "Where the first colour lies.")
    end: Field[Vec2 | None, Point | None] = setting("end", _point_or_none, "Where the last colour lies.")

    def __init__(
        self,
        shape: Node,
        colors: Colors,
        *,
        start: Point | None = None,
        end: Point | None = None,
        **attributes: Unpack[GradientKeywords],
    ) -> None:
        self.start, self.end = start, end
        super().__init__(shape, colors, **attributes)

    def _t2d_mesh(self, bounds: Rect, covered: Points) -> tuple[Points, NDArray[Any], Any]:
        start, end = self.start or Vec2(bounds.center.x, bounds.top), self.end or Vec2(bounds.center.x, bounds.bottom)
        along = end - start
        places = (covered - start) @ along / squared if (squared := along.dot(along)) else np.ones(4)
        return covered, places, [(0, 1, 2), (2, 1, 3)]


class RadialGradient(Gradient):
    """The colours run from `center` out to `radius`: by default from the shape's middle to its furthest side."""

    center: Field[Vec2 | None, Point | None] = setting("center", _point_or_none, "Where the first colour lies.")
    radius: Field[float | None, float | None] = setting("radius", _radius_or_none, "How far out the last colour lies.")

    def __init__(
        self,
        shape: Node,
        colors: Colors,
        *,
        center: Point | None = None,
        radius: float | None = None,
        **attributes: Unpack[GradientKeywords],
    ) -> None:
        self.center, self.radius = center, radius
        super().__init__(shape, colors, **attributes)

    def _t2d_mesh(self, bounds: Rect, covered: Points) -> tuple[Points, NDArray[Any], Any]:
        center = np.array(self.center or bounds.center)
        radius = np.abs(bounds.corners - center).max() if self.radius is None else self.radius
        reach = np.hypot(*(covered - center).T).max()
        places = np.append(0, np.full(_WEDGES, reach / radius)) if radius else np.ones(_WEDGES + 1)
        return np.vstack([center, center + _SPOKES * reach]), places, _FAN
