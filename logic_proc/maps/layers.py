"""A map's layers are nodes. Those that follow the camera do so as each frame is collected."""

import copy
import math
from typing import Any, Self

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Point, Rect, Vec2, rect_around, seen_through
from logic_proc.maps.chunks import OWN_PLACE
from logic_proc.maps.objects import MapObject
from logic_proc.nodes.drifting import drift_in, mark_drifting, set_drift, views_over
from logic_proc.nodes.groups import Groupable
from logic_proc.nodes.meshes import TiledSprite
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import camera_over
from logic_proc.nodes.sprite import Sprite
from logic_proc.resources.texture import Texture
from logic_proc.store import changes

_WITH_THE_MAP, _NO_SHIFT = Vec2(1.0, 1.0), Vec2(0.0, 0.0)


class MapPart(Groupable):
    """A map or a layer, which is nothing without its children, and so is copied with them."""

    def __copy__(self) -> Self:
        return copy.deepcopy(self)


class MapLayer(MapPart):
    """What all layers share. By itself, a group of layers."""

    type = ""
    _t2d_parallax, t2d_parallax_origin, _t2d_shift = _WITH_THE_MAP, _NO_SHIFT, _NO_SHIFT

    def __init__(self) -> None:
        super().__init__()
        self.properties: dict[str, Any] = {}

    @property
    def parallax(self) -> Vec2:
        """How fast it scrolls: 1 is with the map, 0 not at all. Multiplies with that of its groups."""
        return self._t2d_parallax

    @parallax.setter
    def parallax(self, value: Point) -> None:
        self._t2d_parallax = arguments.pair(value, "parallax")
        changes.flush_at_next_step(self)

    def _t2d_stop_sharing(self) -> None:
        super()._t2d_stop_sharing()
        changes.flush_at_next_step(self)

    def t2d_with_groups(self) -> list["MapLayer"]:
        """This layer and the groups around it, outermost first. The map is the parent of the first."""
        layers = [self]
        while isinstance(parent := layers[0].t2d_parent, MapLayer):
            layers.insert(0, parent)
        return layers

    def t2d_to_map(self) -> Affine:
        transform = self.t2d_local_transform()
        return self.t2d_parent.t2d_to_map() @ transform if isinstance(self.t2d_parent, MapLayer) else transform

    def _t2d_view(self) -> Rect | None:
        """The part of the map that the camera sees, if one looks at it."""
        owner = self.t2d_with_groups()[0].t2d_parent
        if owner is None or (camera := camera_over(owner)) is None:
            return None
        return seen_through(owner.t2d_world_transform(), camera.visible_rect)

    def _t2d_follow(self, view: Rect | None) -> None:
        outer, is_viewed = _WITH_THE_MAP, bool(views_over(self))
        # Groups too, as they may be flushed after this layer.
        for layer in self.t2d_with_groups():
            inner = Vec2(outer.x * layer._t2d_parallax.x, outer.y * layer._t2d_parallax.y)
            away = _NO_SHIFT if view is None else view.center - layer.t2d_parallax_origin
            shift = Vec2((outer.x - inner.x) * away.x, (outer.y - inner.y) * away.y)
            if shift != layer._t2d_shift:
                layer.position, layer._t2d_shift = layer.position - layer._t2d_shift + shift, shift
                if (camera := camera_over(layer)) is not None and camera.t2d_has_jumped:
                    layer.teleport(layer.position)
            if is_viewed and (inner != outer or "_t2d_settings" in vars(layer)):
                layer._t2d_drift(outer - inner, view is not None)
            outer = inner

    def _t2d_drift(self, lag: Vec2, has_camera: bool) -> None:
        """It becomes a group, which each View moves for its own camera."""
        placed = self._t2d_map_transform()
        if placed.a * placed.d != placed.b * placed.c:
            linear = Affine(*placed[:4])
            in_world = linear @ Affine(lag.x, 0.0, 0.0, lag.y) @ Affine(*linear.unapply(1, 0), *linear.unapply(0, 1))
            set_drift(
                self, in_world, _NO_SHIFT if has_camera else Vec2(*placed.apply(*self.t2d_parallax_origin)), False
            )
            mark_drifting(self, lag.x != 0, lag.y != 0)

    def _t2d_map_transform(self) -> Affine:
        owner = self.t2d_with_groups()[0].t2d_parent
        return Affine() if owner is None else owner.t2d_world_transform()

    def t2d_flush(self) -> bool:
        self._t2d_follow(self._t2d_view())
        return self._t2d_parallax != _WITH_THE_MAP


class ObjectLayer(MapLayer):
    """`objects` in the file's order. Those that are drawn have a `node`, which is a child of the layer."""

    def __init__(self) -> None:
        super().__init__()
        self.objects: list[MapObject] = []


class ImageLayer(MapLayer):
    """One picture, `sprite`, which may repeat without end along x, y or both."""

    def __init__(self, texture: Texture | None, top_left: Vec2, repeats: tuple[bool, bool], area: Rect) -> None:
        super().__init__()
        self.sprite: Sprite | TiledSprite | None = None
        self._t2d_repeats, self._t2d_area = repeats, area
        if texture is not None:
            self._t2d_home = top_left - (0, texture.size[1])
            picture = TiledSprite(texture, texture.size) if any(repeats) else Sprite(texture)
            picture.anchor, picture.position, picture.z = (0, 0), self._t2d_home, OWN_PLACE
            self.sprite = self.add(picture)
            changes.flush_at_next_step(self)

    def _t2d_parts(self) -> list[Node]:
        return [] if self.sprite is None else [self.sprite]

    def t2d_flush(self) -> bool:
        if not isinstance(self.sprite, TiledSprite):
            return super().t2d_flush()
        view = self._t2d_view()
        self._t2d_follow(view)
        area = view or self._t2d_area
        for each in views_over(self):
            shown = each.camera.visible_rect
            shown = Rect(*Vec2(shown.x, shown.y) - drift_in(each, self), shown.width, shown.height)
            area = (
                rect_around([*area.corners, *(seen_through(self._t2d_map_transform(), shown) or area).corners]) or area
            )
        if wanted := seen_through(self.t2d_to_map(), area):
            self._t2d_cover(self.sprite, wanted)
        return True

    def _t2d_cover(self, sprite: TiledSprite, wanted: Rect) -> None:
        """It moves by whole repeats, so that only a change of zoom builds it again."""
        corner, size = list(self._t2d_home), list(sprite.texture.size)
        for axis in (0, 1):
            if self._t2d_repeats[axis]:
                corner[axis] += (wanted[axis] - corner[axis]) // size[axis] * size[axis]
                size[axis] *= math.ceil(round(wanted[2 + axis] / size[axis], 6)) + 1
        sprite.position = corner
        if sprite.size != tuple(size):
            sprite.size = size
            sprite.t2d_flush()  # this frame's list of what to build has been drawn up already
