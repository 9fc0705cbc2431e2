"""Node: a place in the tree, with a transform and a colour that its children inherit."""

import weakref
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypedDict, TypeVar, Unpack

from logic_proc.animation import scheduler
from logic_proc.animation.actions.action import Action
from logic_proc.animation.actions.call import Script
from logic_proc.animation.callbacks import Callback
from logic_proc.animation.tasks import Handle
from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Affine, Point, Rect, Vec2, placement, rect_around
from logic_proc.events import listeners
from logic_proc.nodes.area import own_area
from logic_proc.nodes.fields import columns
from logic_proc.nodes.init_check import init_check
from logic_proc.nodes.placed import Placed
from logic_proc.nodes.screen_size import keeping_size
from logic_proc.store.process import process, table
from shm.protocol import rows

Child = TypeVar("Child", bound="Node")
_SAME = Affine()


class NodeKeywords(TypedDict, total=False):
    position: Point
    x: float
    y: float
    rotation: float
    scale: float | Point
    scale_x: float
    scale_y: float
    skew: Point
    keep_size: bool
    z: float
    global_z: float
    visible: bool
    opacity: float
    color: Color
    name: str | None
    y_sort: bool
    paused: bool


class Node(Placed):
    """Draws nothing itself. Every attribute that can be set is also a keyword of the constructor."""

    __slots__ = ()
    t2d_parent: "Node | None"
    # Children are a linked list, which takes no memory beyond these. The first one's previous is the last.
    t2d_first_child: "Node | None" = None  # not a slot, as most nodes have none
    _t2d_can_be_child: ClassVar[bool] = True
    t2d_is_own_world: ClassVar[bool] = False
    _t2d_needs_init: ClassVar[bool] = False  # it draws nothing until the constructor has set the row's kind
    _t2d_fields_need_no_init = True
    t2d_tasks = t2d_listeners = None
    t2d_views: "weakref.WeakValueDictionary[int, Any] | None" = None  # those whose world it is, by slot
    t2d_stand: "Node | None" = None  # see `View.t2d_space`
    name: str | None = None

    def __init__(self, **attributes: Unpack[NodeKeywords]) -> None:
        self._t2d_take_keywords(attributes)

    def _t2d_take_keywords(self, attributes: Any) -> None:
        cls = type(self)
        if cls._t2d_defaults:
            attributes = cls._t2d_defaults | attributes
        for name in attributes:
            if name not in cls._t2d_keywords:
                raise TypeError(f"{cls.__name__}() got an unexpected keyword argument {name!r}")
            try:
                setattr(self, name, attributes[name])
            except TypeError as error:
                error.add_note(f"in the keyword {name!r} of {cls.__name__}()")  # ctypes names no field
                raise

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<{type(self).__name__}{name} at ({self.x:g}, {self.y:g})>"

    def t2d_overrides(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(Node, name)

    # The tree

    @property
    def parent(self) -> "Node | None":
        return self.t2d_parent

    @property
    def children(self) -> tuple["Node", ...]:
        """A snapshot, in the order they were added, so the tree may change while you loop over it."""
        found, child = [], self.t2d_first_child
        while child is not None:
            found.append(child)
            child = child._t2d_next_sibling
        return tuple(found)

    def add(self, child: Child) -> Child:
        """Make `child` the last child of this node, taking it from any other parent, and return it."""
        try:
            is_leaf = child.t2d_first_child is None and type(child)._t2d_can_be_child
        except AttributeError:
            is_leaf = False
        if not is_leaf or child is self:
            self._t2d_check_child(child)
        if child.t2d_parent is not None or not is_leaf:
            Node.detach(child)
            child.t2d_note_moving()
        try:
            child.t2d_parent, first = self, self.t2d_first_child
            if first is None:
                self.t2d_first_child = child._t2d_previous_sibling = child
                if not columns.parent[self.t2d_slot]:
                    self.t2d_note_loose()
            else:
                last = child._t2d_previous_sibling = first._t2d_previous_sibling
                last._t2d_next_sibling = first._t2d_previous_sibling = child
            slot = child.t2d_slot  # `t2d_hang_from` written out, as games add thousands a frame
            columns.parent[slot] = self.t2d_slot
            table.arrivals = columns.arrival[slot] = table.arrivals + 1
            table.tree_version += 1
            table.jumped[slot] = True
            if child.t2d_tasks or not is_leaf:
                table.running_version += 1
        except BaseException:
            self._t2d_mend_links(child)
            raise
        if child._t2d_is_users and child._t2d_needs_init and not columns.kind[child.t2d_slot]:
            init_check.watch(child)
        return child

    def _t2d_check_child(self, child: "Node") -> None:
        if not getattr(type(child), "_t2d_can_be_child", False):
            raise TypeError(f"{child!r} cannot be a child: only a Node that is not a scene or overlay can")
        if child is self or (child.t2d_first_child is not None and is_shown_within(self, child)):
            if not any(node is child for node in self.t2d_lineage()):
                raise ValueError(f"adding {child!r} to {self!r} would make a View show itself")
            raise ValueError(f"adding {child!r} to {self!r} would make a cycle in the tree")

    def t2d_note_moving(self) -> None:
        """It is between parents: it has left one, or has children, and is about to be added."""

    def remove(self, child: "Node") -> None:
        """Detach `child` if it is a child of this node."""
        try:
            is_ours = child.t2d_parent is self
        except AttributeError:
            raise TypeError(f"remove takes a Node, not {child!r}") from None
        if is_ours:
            child.detach()

    def detach(self) -> None:
        """Leave the parent, if there is one. The node can be added again."""
        parent = self.t2d_parent
        if parent is None:
            return
        first: Any = parent.t2d_first_child
        before, after, slot = self._t2d_previous_sibling, self._t2d_next_sibling, self.t2d_slot
        try:
            (first if after is None else after)._t2d_previous_sibling = before
            if first is self:
                parent.t2d_first_child = after
            else:
                before._t2d_next_sibling = after
            self.t2d_parent = self._t2d_previous_sibling = self._t2d_next_sibling = None
            columns.parent[slot] = 0
            table.tree_version += 1
            table.dirty[slot] = True
            if self.t2d_first_child is not None or self.t2d_tasks:
                table.running_version += 1
            elif not (self._t2d_is_users or self.t2d_listeners):
                return
        except BaseException:
            parent._t2d_mend_links(self)
            raise
        self.t2d_note_loose()

    def _t2d_mend_links(self, child: "Node") -> None:
        """After Ctrl-C in `add` or `detach`. One store changes the forward links, so they say whether it happened."""
        children = children_of(self)
        for index, each in enumerate(children):
            each._t2d_previous_sibling = children[index - 1]
        if not any(each is child for each in children):
            child.t2d_parent = child._t2d_previous_sibling = child._t2d_next_sibling = None
        parent_slot = 0 if child.t2d_parent is None else self.t2d_slot
        if not parent_slot or columns.parent[child.t2d_slot] != parent_slot or child is children[-1]:
            child.t2d_hang_from(parent_slot)

    def t2d_note_loose(self) -> None:
        """It is in no tree and may be part of a reference cycle, so coming steps look whether the game has let go."""
        process.loose_nodes[self.t2d_slot] = weakref.ref(self)

    def t2d_hang_from(self, parent_slot: int) -> None:
        slot = self.t2d_slot
        columns.parent[slot] = parent_slot
        table.arrivals = columns.arrival[slot] = table.arrivals + 1
        table.note_new_tree()
        table.jumped[slot] = True

    def t2d_lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node is not None:
            yield node
            node = node.t2d_parent

    # Coordinates

    def t2d_local_transform(self) -> Affine:
        local = placement(self.x, self.y, self.rotation, self.scale_x, self.scale_y, *self._t2d_skew)
        return keeping_size(self, local) if self._t2d_keep_size else local

    def t2d_world_transform(self) -> Affine:
        transform, node = _SAME, self
        while node is not None and not node.t2d_is_own_world:
            slot = node.t2d_slot
            if node.rotation or node._t2d_keep_size or node._t2d_skew != (0.0, 0.0):
                transform = node.t2d_local_transform() @ transform
            else:  # most only move and scale
                (a, b, c, d, x, y), wide, high = transform, columns.scale_x[slot], columns.scale_y[slot]
                moved = a * wide, b * high, c * wide, d * high, x * wide + node.x, y * high + node.y
                transform = tuple.__new__(Affine, moved)
            node = node.t2d_parent  # type: ignore[assignment]
        return transform

    def to_world(self, point: Point) -> Vec2:
        """A point of this node's space in the scene's. Under an overlay or a target, that is its pixels."""
        return Vec2(*self.t2d_world_transform().apply(*arguments.pair(point, "point")))

    def to_local(self, point: Point) -> Vec2:
        try:
            return Vec2(*self.t2d_world_transform().unapply(*arguments.pair(point, "point")))
        except ZeroDivisionError:
            raise ValueError(f"{self!r} is scaled to nothing, so no point maps into it") from None

    def t2d_local_bounds(self) -> Rect | None:
        """The rectangle of this node's own picture, if it has one."""
        return None

    def t2d_pieces(self) -> Any:
        """Its picture as `base.pieces` in its own space, or None if queries can take it for its `own_area`."""
        return None

    def t2d_contains(self, point: Point) -> bool:
        """Whether a point of this node's space is on its own picture."""
        area = own_area(self)
        return area is not None and bool(area.contains(*point))

    @property
    def world_bounds(self) -> Rect:
        """The upright box around this node's picture; for a node with none, around its visible subtree."""
        return self.t2d_bounds_through(self.t2d_world_transform())

    def t2d_bounds_through(self, own: Affine) -> Rect:
        corners, waiting = [], [(self, own)]
        while waiting:
            node, transform = waiting.pop()
            bounds = node.t2d_local_bounds()
            if bounds is not None:
                corners += [transform.apply(*corner) for corner in bounds.corners]
            if bounds is None or node is not self:
                shown = (child for child in node.children if child.visible and not child.t2d_is_own_world)
                waiting += [(child, transform @ child.t2d_local_transform()) for child in shown]
        return rect_around(corners) or Rect(own.tx, own.ty, 0.0, 0.0)

    # Time

    @property
    def paused(self) -> bool:
        """Stops what is scheduled on this node and on all below it."""
        return bool(columns.flags[self.t2d_slot] & rows.PAUSED)

    @paused.setter
    def paused(self, value: bool) -> None:
        flags = columns.flags[self.t2d_slot]
        table.note_new_tree()
        columns.flags[self.t2d_slot] = flags | rows.PAUSED if value else flags & ~rows.PAUSED

    def schedule(self, fn: Callback, interval: float = 0, *, fixed: bool = False, late: bool = False) -> Handle:
        """Call `fn(dt)` each step, or every `interval` seconds and at most once a step.

        With `fixed`, `dt` is always `interval`, and a step makes as many calls as its time holds.
        With `late`, it is called after the cameras have moved, just before the frame is sent.
        """
        return scheduler.schedule(self, fn, interval, fixed, late)

    def schedule_once(self, fn: Callback, delay: float) -> Handle:
        """Call `fn(dt)` once, when this node has been running for `delay` seconds."""
        return scheduler.schedule_once(self, fn, delay)

    def run(self, action: Action | Script) -> Handle:
        """Play an action, or a generator that yields what to wait for: seconds, an action, or None for a step."""
        return scheduler.run(self, action)

    def stop_actions(self) -> None:
        """Cancel everything that `run` has started on this node."""
        scheduler.stop_actions(self)

    # Input

    def on(self, event: str, handler: listeners.Handler, **filters: Unpack[listeners.Filters]) -> listeners.Listener:
        """Call `handler(event)` for input events of this type while the node is running."""
        return listeners.listen(self, event, handler, **filters)


def is_shown_within(node: Node, top: Node) -> bool:
    """Whether it is at or below `top`, or in the world of a view that is."""
    waiting, seen = [node], set()
    while waiting:
        each: Node | None = waiting.pop()
        while each is not None:
            if each is top:
                return True
            if each.t2d_views and each.t2d_slot not in seen:
                seen.add(each.t2d_slot)
                waiting += each.t2d_views.values()
            each = each.t2d_parent
    return False


# Every child, also those that a kind of node keeps out of its `children`.
children_of: Callable[[Node], tuple[Node, ...]] = vars(Node)["children"].fget
