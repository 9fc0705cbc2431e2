"""Lighting: a group that multiplies what is beneath it by the ambient colour plus its lights."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Self, Unpack

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Affine, Rect
from logic_proc.lighting.casters import Casters, check_caster, find_casters
from logic_proc.lighting.edges import NONE, Boxes
from logic_proc.lighting.lamps import Lamps
from logic_proc.lighting.light import all_lights
from logic_proc.lighting.members import lineage_slots
from logic_proc.lighting.shadows import MAX_EDGES
from logic_proc.lighting.tile_edges import MAX_CELLS_ACROSS
from logic_proc.nodes.drifting import drift_in, views_over
from logic_proc.nodes.groups import Group, GroupKeywords, RenderTexture
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Overlay, Scene, world_root
from logic_proc.nodes.shapes import Rectangle
from logic_proc.store import changes
from logic_proc.store.process import process, table

# The renderer can show a little more than logic's cameras do: between two frames, or as the user pans.
_SPARE_SIGHT = 0.5  # of a view, on each side
_SPARE_DARK = 2.0  # of all that is in sight, on each side


class _Listed(tuple[Node, ...]):
    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Casters that are copied along with the Lighting are replaced by their copies. The rest are shared."""
        return type(self)(memo.get(id(node), node) for node in self)


class _Rig:
    """All that a Lighting keeps from step to step. A copy of the Lighting makes its own."""

    def __init__(self, lighting: "Lighting") -> None:
        self.holder = Node(z=-math.inf)
        self.dark = self.holder.add(Rectangle((0, 0), anchor=(0, 0)))
        self.lamps, self.casters = Lamps(lighting, self.holder), Casters(lighting)
        self._gathered_for: object = None
        self._tree_version, self._tree = -1, b""
        self._watched = np.zeros(0, np.intp)
        self._holders: list[Node] = []
        self._sights: list[Rect] = []
        self.seen: Boxes = NONE

    def gather(self, lighting: "Lighting") -> None:
        """Finds the lights and casters of its world, if any can have come or gone."""
        wanted, listed = self._gathered_for, lighting.casters
        self._gathered_for = all_lights.made, *map(id, listed)
        if wanted == self._gathered_for and (self._tree_version == table.tree_version or self._tree == self._links()):
            self._tree_version = table.tree_version
            return
        root, lights = world_root(lighting), list(all_lights.by_slot.values())
        casters, self._holders = find_casters(listed)
        self.lamps.replace(lighting, [light for light in lights if world_root(light) is root])
        self.casters.replace(lighting, [node for node in casters if world_root(node) is root])
        self._watched = lineage_slots([lighting, *lights, *casters])
        self._tree_version, self._tree = table.tree_version, self._links()

    def _links(self) -> bytes:
        children = np.array([child.t2d_slot for holder in self._holders for child in holder.children], np.intp)
        slots = np.append(self._watched, children)
        return b"".join(
            each.tobytes() for each in (slots, table.rows["parent"][slots], table.rows["generation"][slots])
        )

    def follow_cameras(self, lighting: "Lighting") -> None:
        """Notes what is in sight, and has the dark cover it. One endless rectangle would be beyond float32."""
        sights = _sights(lighting)
        if sights == self._sights:
            return
        self._sights = sights
        wider = [sight.inflated(sight.size * _SPARE_SIGHT) for sight in sights]
        self.seen = np.array([(each.left, each.bottom, each.right, each.top) for each in wider]).reshape(-1, 4).T
        if not wider:
            return
        needed, covered = wider[0], Rect(*self.dark.position, *self.dark.size)
        for each in wider[1:]:
            needed = needed.union(each)
        ample = needed.inflated(needed.size * _SPARE_DARK)
        if not all(map(covered.contains, needed.corners)) or covered.size.length > 8 * ample.size.length:
            self.dark.teleport(ample[:2])
            self.dark.size = ample.size


def _sights(lighting: Node) -> list[Rect]:
    """What each camera over it shows, in its own space."""
    root = world_root(lighting)
    screens = [
        (view.camera.t2d_transform() @ Affine(1, 0, 0, 1, *drift_in(view, lighting)), view.size)
        for view in views_over(lighting)
    ]
    if isinstance(root, Scene):
        screens.append((root.camera.t2d_transform(), root.camera.t2d_centre * 2))
    elif isinstance(root, Overlay | RenderTexture):
        screens.append((Affine(), root.size if isinstance(root, RenderTexture) else process.collecting.size))
    found, own = [], lighting.t2d_world_transform()
    for camera, (width, height) in screens:
        a, b, c, d, _, _ = to_screen = camera @ own
        if area := abs(a * d - b * c):
            size = (abs(d) * width + abs(c) * height) / area, (abs(b) * width + abs(a) * height) / area
            centre = to_screen.unapply(width / 2, height / 2)
            if abs(centre[0]) + abs(centre[1]) + sum(size) < 1e30:
                found.append(Rect.from_center(centre, size))
    return found


class Lighting(Group):
    """Darkens what is drawn before it to `ambient`, except as far as the Lights of its world reach.

    Its own children draw into the light, so that one with `blend="add"` glows.
    """

    _t2d_rig: _Rig | None = None

    def __init__(
        self,
        ambient: Color = (0, 0, 0),
        *,
        casters: Iterable[Node] = (),
        lit_casters: bool = True,
        **attributes: Unpack[GroupKeywords],
    ) -> None:
        self.ambient, self.casters, self.lit_casters = ambient, casters, lit_casters
        self.blend = "multiply"
        super().__init__(**attributes)
        changes.flush_at_next_step(self)

    @property
    def ambient(self) -> tuple[int, ...]:
        """The RGB light that is everywhere: white changes nothing, and black hides all that no light reaches."""
        return self._t2d_ambient

    @ambient.setter
    def ambient(self, value: Color) -> None:
        self._t2d_ambient = tuple(arguments.color_bytes(value)[:3])

    @property
    def casters(self) -> tuple[Node, ...]:
        """What casts shadows: shapes, sprites, maps, tile layers, and nodes that hold them."""
        return self._t2d_casters

    @casters.setter
    def casters(self, value: Iterable[Node]) -> None:
        if isinstance(value, Node) or not isinstance(value, Iterable):
            raise TypeError(f"casters takes a list of nodes, not {value!r}")
        listed = _Listed(value)
        for node in listed:
            check_caster(node)
        self._t2d_casters = listed

    @property
    def lit_casters(self) -> bool:
        """Whether a shadow starts behind its caster, which is then lit, or at its near side."""
        return self._t2d_lit_casters

    @lit_casters.setter
    def lit_casters(self, value: bool) -> None:
        self._t2d_lit_casters = bool(value)

    @property
    def children(self) -> tuple[Node, ...]:
        holder = self._t2d_rig and self._t2d_rig.holder
        return tuple(child for child in super().children if child is not holder)

    def _t2d_fill_clone(self, clone: Self, duplicate: Callable[[Any], Any]) -> None:
        super()._t2d_fill_clone(clone, lambda value: None if value is self._t2d_rig else duplicate(value))
        changes.flush_at_next_step(clone)

    def t2d_flush(self) -> bool:
        changes.flush_last(self)  # after the parallax layers that its lights may be on
        if (rig := self._t2d_rig) is None:
            rig = self._t2d_rig = _Rig(self)
            self.add(rig.holder)
        with np.errstate(all="ignore"):
            rig.dark.color = self._t2d_ambient
            rig.follow_cameras(self)
            rig.gather(self)
            if (changed := rig.casters.changes(self)).size:
                rig.lamps.forget_shadows(changed)
            refused = rig.lamps.update(self, rig.casters, rig.seen, self._t2d_lit_casters)
        if refused:
            raise ValueError(
                f"{refused[0]!r} casts no shadows, as it reaches more than {MAX_EDGES:,} edges or spans more than "
                f"{MAX_CELLS_ACROSS} cells of a map; give it a smaller radius, or shadows=False"
            )
        return True
