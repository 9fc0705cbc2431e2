"""View: a window on any subtree, through a camera of its own."""

import weakref
from collections.abc import Callable, Iterable
from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Affine, Point, Rect, Vec2
from logic_proc.nodes.camera import Camera
from logic_proc.nodes.drifting import views_over
from logic_proc.nodes.groups import Clip, Layer
from logic_proc.nodes.node import Node, NodeKeywords, is_shown_within
from logic_proc.nodes.scene import Overlay, Scene, world_root
from logic_proc.nodes.shapes import Rectangle, checked_size
from logic_proc.store import changes
from logic_proc.store.process import process, table

_PARTS = ("_t2d_frame", "_t2d_backdrop", "t2d_eye", "_t2d_camera", "_t2d_world")


class View(Node):
    """Shows `world`, any node, through its own `.camera`. The world runs while a view of it does.

    Its own children are no part of the world. They draw over it, as a frame or a score does.
    """

    _t2d_frame: Clip | None = None
    _t2d_world: Node | None = None

    def __init__(
        self,
        world: Node,
        size: Point,
        *,
        anchor: Point = (0.5, 0.5),
        background: Color = (0, 0, 0, 0),
        **attributes: Unpack[NodeKeywords],
    ) -> None:
        self._t2d_size, self._t2d_anchor = checked_size(size, "size"), arguments.pair(anchor, "anchor")
        self._t2d_build()
        self.background, self.world = background, world
        super().__init__(**attributes)

    def _t2d_build(self) -> None:
        # The nodes hang as view > frame > backdrop, (lens > eye). The renderer draws the world in the eye's place.
        frame = self._t2d_frame = Clip((0, 0, 0, 0), global_z=self.global_z)
        frame.t2d_configure(whole=True)
        self._t2d_backdrop = frame.add(Rectangle((0, 0), anchor=(0, 0)))
        lens = self.add(frame).add(Node())
        self.t2d_eye = lens.add(Layer())
        self._t2d_camera = Camera(lens, self.t2d_eye)
        self._t2d_arrange()
        changes.flush_at_next_step(self)

    def _t2d_arrange(self) -> None:
        assert self._t2d_frame is not None
        self._t2d_frame.position, self._t2d_frame.rect = -self._t2d_size * self._t2d_anchor, (0, 0, *self._t2d_size)
        self._t2d_backdrop.size = self._t2d_size
        self._t2d_camera.t2d_fit(self._t2d_size)

    @property
    def camera(self) -> Camera:
        """Its "screen" is the view, measured from the bottom left."""
        return self._t2d_camera

    @property
    def world(self) -> Node:
        assert self._t2d_world is not None
        return self._t2d_world

    @world.setter
    def world(self, node: Node) -> None:
        if not isinstance(node, Node):
            raise TypeError(f"a View shows a Node, not {node!r}")
        if is_shown_within(self, node):
            raise ValueError(f"{self!r} would show itself, as it is seen within {node!r}")
        if node.t2d_views is None:
            node.t2d_views = weakref.WeakValueDictionary()
        node.t2d_views[self.t2d_slot] = self
        old, self._t2d_world = self._t2d_world, node
        process.views[self.t2d_slot] = self
        table.note_new_tree()
        if old is not None and old is not node and old.t2d_views is not None:
            old.t2d_views.pop(self.t2d_slot, None)
            old.t2d_note_loose()

    @property
    def size(self) -> Vec2:
        return self._t2d_size

    @size.setter
    def size(self, value: Point) -> None:
        self._t2d_size = checked_size(value, "size")
        self._t2d_arrange()

    @property
    def anchor(self) -> Vec2:
        """The point of the view that lies at the position, as a fraction from its bottom left."""
        return self._t2d_anchor

    @anchor.setter
    def anchor(self, value: Point) -> None:
        self._t2d_anchor = arguments.pair(value, "anchor")
        self._t2d_arrange()

    @property
    def background(self) -> Color:
        return self._t2d_backdrop.color

    @background.setter
    def background(self, value: Color) -> None:
        self._t2d_backdrop.color = value
        self._t2d_backdrop.visible = self._t2d_backdrop.color[3:] != (0,)

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(child for child in super().children if child is not self._t2d_frame)

    def _t2d_parts(self) -> Iterable[Node]:
        return [] if self._t2d_frame is None else [self._t2d_frame]

    def t2d_local_bounds(self) -> Rect:
        return Rect(*-self._t2d_size * self._t2d_anchor, *self._t2d_size)

    def t2d_screen_transform(self) -> Affine:
        """From its camera's screen to the world that the view itself is in."""
        assert self._t2d_frame is not None
        return self._t2d_frame.t2d_world_transform()

    def t2d_space(self) -> Node:
        """The group in whose coordinates the world's `to_world` answers."""
        root = world_root(self.world)
        if isinstance(root, Scene):
            return root.t2d_eye
        if root.t2d_is_own_world or isinstance(root, Overlay):
            return root
        # The renderer places nodes within a group, so a tree that is in no scene hangs from one of its own.
        if root.t2d_stand is None:
            root.t2d_stand = Layer()
        if table.columns.parent[root.t2d_slot] != root.t2d_stand.t2d_slot:
            root.t2d_hang_from(root.t2d_stand.t2d_slot)
        return root.t2d_stand

    def t2d_stand_slot(self) -> int:
        """That of its space, if nothing but views show that. Else 0."""
        space = self.t2d_space()
        return space.t2d_slot if space is world_root(self.world).t2d_stand else 0

    def t2d_is_shown(self) -> bool:
        """Whether it is visible, in a scene, a target or another view's tree."""
        root = world_root(self)
        is_placed = isinstance(root, Scene | Overlay) or root.t2d_is_own_world
        return all(node.visible for node in self.t2d_lineage()) and (is_placed or bool(views_over(self)))

    def t2d_flush(self) -> bool:
        if self._t2d_world is not None:
            space = self.t2d_space().t2d_slot
            camera = space if isinstance(world_root(self.world), Scene) else 0
            self.t2d_eye.t2d_configure(view=(self.world.t2d_slot, space, camera, self._t2d_camera.t2d_centre))
        return True

    def _t2d_fill_clone(self, clone: "View", duplicate: Callable[[Any], Any]) -> None:
        """A copy shows the same world, from the same place."""
        parts = [getattr(self, name) for name in _PARTS]
        super()._t2d_fill_clone(clone, lambda value: None if any(value is each for each in parts) else duplicate(value))
        View._t2d_build(clone)
        clone.background, clone.world = self.background, self.world
        clone.camera.t2d_look_as(self._t2d_camera)


def update_cameras(is_running: Callable[[int], bool], dt: float) -> None:
    for slot, view in list(process.views.items()):
        if is_running(slot):
            view.camera.t2d_update(dt)
