"""Node: a place in the tree, with a transform and a colour that its children inherit."""

from collections.abc import Iterator
from typing import Any, ClassVar, TypedDict, TypeVar, Unpack

from logic_proc import arguments, scheduler
from logic_proc.actions.action import Action
from logic_proc.actions.call import Script
from logic_proc.arguments import Color
from logic_proc.geometry import Affine, Point, Rect, Vec2, placement, rect_around
from logic_proc.input import listeners
from logic_proc.nodes.area import own_area
from logic_proc.nodes.copying import Copyable
from logic_proc.nodes.fields import fields, flag, number, store
from logic_proc.scheduling.callbacks import Callback
from logic_proc.scheduling.tasks import Handle
from logic_proc.sending.node_table import table
from shm import rows

Child = TypeVar("Child", bound="Node")


class NodeKeywords(TypedDict, total=False):
    position: Point
    x: float
    y: float
    rotation: float
    scale: float | Point
    scale_x: float
    scale_y: float
    skew: Point
    z: float
    global_z: float
    visible: bool
    opacity: float
    color: Color
    name: str | None
    y_sort: bool
    paused: bool


class Node(Copyable):
    """Draws nothing itself. Every attribute that can be set is also a keyword of the constructor."""

    __slots__ = ()
    _parent: "Node | None"
    _children: "dict[int, Node] | None"  # by slot, as a subclass may define equality
    _can_be_child: ClassVar[bool] = True
    _is_own_world: ClassVar[bool] = False
    _skew = Vec2(0.0, 0.0)
    name: str | None = None

    def __init__(self, **attributes: Unpack[NodeKeywords]) -> None:
        for name, value in ({**self._defaults, **attributes} if self._defaults else attributes).items():
            if name not in self._keywords:
                raise TypeError(f"{type(self).__name__}() got an unexpected keyword argument {name!r}")
            setattr(self, name, value)

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<{type(self).__name__}{name} at ({self.x:g}, {self.y:g})>"

    # Transform and colour

    scale_x = number("scale_x", "Horizontal scale.")
    scale_y = number("scale_y", "Vertical scale.")
    opacity = number("opacity", "0-255, clamped when drawn. Multiplies down the tree.")
    visible = flag(rows.HIDDEN, "An invisible node hides its subtree.", inverted=True)
    y_sort = flag(rows.Y_SORT, "Children of equal z, or a batch's sprites, draw later when lower on the screen.")

    @property
    def position(self) -> Vec2:
        return tuple.__new__(Vec2, (self.x, self.y))

    @position.setter
    def position(self, value: Point) -> None:
        try:
            x, y = value
            self.x, self.y = x, y + 0.0
        except (TypeError, ValueError):
            raise TypeError(f"position takes two numbers, not {value!r}") from None

    def teleport(self, position: Point) -> None:
        """Set `position` as a jump, which `interpolate=True` does not smooth."""
        self.position = position
        store(self, "touched", fields["touched"][self._slot] | rows.JUMPED)

    @property
    def scale(self) -> Any:
        """One number while both axes agree, else a Vec2. Takes either."""
        x, y = fields["scale_x"][self._slot], fields["scale_y"][self._slot]
        return x if x == y else Vec2(x, y)

    @scale.setter
    def scale(self, value: float | Point) -> None:
        x, y = arguments.pair(value, "scale") if hasattr(value, "__len__") else (value, value)
        store(self, "scale_x", x)
        store(self, "scale_y", y)

    @property
    def skew(self) -> Vec2:
        """Degrees along x and along y."""
        return self._skew

    @skew.setter
    def skew(self, value: Point) -> None:
        self._skew = arguments.pair(value, "skew")
        store(self, "skew_x", self._skew.x)
        store(self, "skew_y", self._skew.y)

    @property
    def color(self) -> tuple[int, ...]:
        """RGB or RGBA, 0-255. Multiplies down the tree."""
        return tuple(fields["color"][self._slot].to_bytes(4, "little")[: fields["channels"][self._slot]])

    @color.setter
    def color(self, value: Color) -> None:
        channels = arguments.color_bytes(value)
        fields["channels"][self._slot] = len(channels)
        store(self, "color", int.from_bytes(channels.ljust(4, b"\xff"), "little"))

    # Order

    @property
    def z(self) -> float:
        """Order among siblings; below zero is behind the parent. A new z arrives after its equals."""
        return fields["z"][self._slot]  # type: ignore[no-any-return]

    @z.setter
    def z(self, value: float) -> None:
        if value != fields["z"][self._slot]:
            store(self, "z", _depth(value, "z"))
            table.arrivals = fields["arrival"][self._slot] = table.arrivals + 1

    @property
    def global_z(self) -> float:
        """Order across the whole scene or group, ahead of the tree's. Children do not inherit it."""
        return fields["global_z"][self._slot]  # type: ignore[no-any-return]

    @global_z.setter
    def global_z(self, value: float) -> None:
        store(self, "global_z", _depth(value, "global_z"))

    # The tree

    @property
    def parent(self) -> "Node | None":
        return self._parent

    @property
    def children(self) -> tuple["Node", ...]:
        """A snapshot, in the order they were added, so the tree may change while you loop over it."""
        return tuple(self._children.values()) if self._children else ()

    def add(self, child: Child) -> Child:
        """Make `child` the last child of this node, taking it from any other parent, and return it."""
        if not isinstance(child, Node) or not child._can_be_child:
            raise TypeError(f"{child!r} cannot be a child: only a Node that is not a scene or overlay can")
        if child is self or (child._children and any(node is child for node in self._lineage())):
            raise ValueError(f"adding {child!r} to {self!r} would make a cycle in the tree")
        slot = child._slot
        if child._parent is not None:
            del child._parent._children[slot]  # type: ignore[union-attr]
        if self._children is None:
            self._children = {}
        self._children[slot] = child
        child._parent = self
        child._hang_from(self._slot)
        return child

    def remove(self, child: "Node") -> None:
        """Detach `child` if it is a child of this node."""
        if child._parent is self:
            child.detach()

    def detach(self) -> None:
        """Leave the parent, if there is one. The node can be added again."""
        if self._parent is not None:
            del self._parent._children[self._slot]  # type: ignore[union-attr]
            self._parent = None
            self._hang_from(0)

    def _hang_from(self, parent_slot: int) -> None:
        slot = self._slot
        fields["parent"][slot] = parent_slot
        fields["touched"][slot] |= rows.JUMPED
        table.arrivals = fields["arrival"][slot] = table.arrivals + 1
        table.tree_version += 1
        table.dirty[slot] = True

    def _lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node is not None:
            yield node
            node = node._parent

    # Coordinates

    def _local_transform(self) -> Affine:
        return placement(self.x, self.y, self.rotation, self.scale_x, self.scale_y, *self._skew)

    def _world_transform(self) -> Affine:
        transform = Affine()
        for node in self._lineage():
            if node._is_own_world:
                break
            transform = node._local_transform() @ transform
        return transform

    def to_world(self, point: Point) -> Vec2:
        """A point of this node's space in the scene's. Under an overlay or a target, that is its pixels."""
        return Vec2(*self._world_transform().apply(*arguments.pair(point, "point")))

    def to_local(self, point: Point) -> Vec2:
        try:
            return Vec2(*self._world_transform().unapply(*arguments.pair(point, "point")))
        except ZeroDivisionError:
            raise ValueError(f"{self!r} is scaled to nothing, so no point maps into it") from None

    def _local_bounds(self) -> Rect | None:
        """The rectangle of this node's own picture, if it has one."""
        return None

    def _contains(self, point: Point) -> bool:
        """Whether a point of this node's space is on its own picture."""
        area = own_area(self)
        return area is not None and bool(area.contains(*point))

    @property
    def world_bounds(self) -> Rect:
        """The upright box around this node's picture; for a node with none, around its visible subtree."""
        own = self._world_transform()
        corners, waiting = [], [(self, own)]
        while waiting:
            node, transform = waiting.pop()
            bounds = node._local_bounds()
            if bounds is not None:
                corners += [transform.apply(*corner) for corner in bounds.corners]
            if bounds is None or node is not self:
                shown = (child for child in node.children if child.visible and not child._is_own_world)
                waiting += [(child, transform @ child._local_transform()) for child in shown]
        return rect_around(corners) or Rect(own.tx, own.ty, 0.0, 0.0)

    # Time

    @property
    def paused(self) -> bool:
        """Stops what is scheduled on this node and on all below it."""
        return bool(fields["flags"][self._slot] & rows.PAUSED)

    @paused.setter
    def paused(self, value: bool) -> None:
        flags = fields["flags"][self._slot]
        fields["flags"][self._slot] = flags | rows.PAUSED if value else flags & ~rows.PAUSED
        table.tree_version += 1

    def schedule(self, callback: Callback, interval: float = 0, *, fixed: bool = False) -> Handle:
        """Call `callback(dt)` each step, or every `interval` seconds and at most once a step.

        With `fixed`, `dt` is always `interval`, and a step makes as many calls as its time holds.
        """
        return scheduler.schedule(self, callback, interval, fixed)

    def schedule_once(self, callback: Callback, delay: float) -> Handle:
        """Call `callback(dt)` once, when this node has been running for `delay` seconds."""
        return scheduler.schedule_once(self, callback, delay)

    def run(self, action: Action | Script) -> Handle:
        """Play an action, or a generator that yields what to wait for: seconds, an action, or None for a step."""
        return scheduler.run(self, action)

    def stop_actions(self) -> None:
        """Cancel everything that `run` has started on this node."""
        scheduler.stop_actions(self)

    # Input

    def on(self, event: str, handler: listeners.Handler, *, key: str | None = None) -> listeners.Listener:
        """Call `handler(event)` for input events of this type while the node is running."""
        return listeners.listen(self, event, handler, key)


def _depth(value: float, name: str) -> float:
    if value != value:
        raise ValueError(f"{name} cannot be NaN")
    return value
