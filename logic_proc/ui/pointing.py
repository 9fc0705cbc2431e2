"""Which widget is on top at a point of the screen."""

from collections.abc import Callable

from logic_proc.base.geometry import Affine, Vec2
from logic_proc.input.picking import draw_order, shows
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene, world_root
from logic_proc.ui.layouts import layouts
from logic_proc.ui.widget import Widget


def is_within(node: Node, top: Node | None) -> bool:
    """Everything is within None."""
    return top is None or any(each is top for each in node.t2d_lineage())


class Screen:
    """The widgets of a running scene and its overlay. Those in a view's world or in a target are only pictures."""

    def __init__(self, scene: Scene, is_running: Callable[[int], bool]) -> None:
        self._scene, self._is_running = scene, is_running

    def holds(self, widget: Node) -> bool:
        """Whether it is there, visible and not paused."""
        if not self._is_running(widget.t2d_slot) or not all(each.visible for each in widget.t2d_lineage()):
            return False
        root = world_root(widget)
        return root is self._scene or root is self._scene.overlay

    def _from_world_of(self, node: Node) -> Affine:
        return self._scene.camera.t2d_transform() if world_root(node) is self._scene else Affine()

    def transform_of(self, widget: Node) -> Affine:
        """From its own space to the screen."""
        return self._from_world_of(widget) @ Node.t2d_world_transform(widget)

    def local(self, widget: Node, point: Vec2) -> Vec2 | None:
        """None if it is scaled to nothing."""
        try:
            return Vec2(*self.transform_of(widget).unapply(*point))
        except ZeroDivisionError:
            return None

    def order_of(self, widget: Node) -> tuple[bool, list[object]]:
        """Greater for what is drawn later."""
        return world_root(widget) is not self._scene, draw_order(widget, self._from_world_of(widget))

    def roots(self, modal: Widget | None) -> list[Widget]:
        """Those that may take input. A modal panel counts as one, even if it is an item of a layout."""
        found = [each for each in layouts.roots.values() if each.t2d_is_solid or each.t2d_has_items]
        found = [each for each in found if each is not modal and self.holds(each) and is_within(each, modal)]
        return found if modal is None else [modal, *found]

    def widget_at(self, point: Vec2, modal: Widget | None) -> Widget | None:
        hits = []
        for root in self.roots(modal):
            if (local := self.local(root, point)) is not None and (hit := _solid_at(root, local)) is not None:
                in_world = Vec2(*self._from_world_of(root).unapply(*point))
                if shows(root, in_world, world_root(root)):
                    hits.append(hit)
        return max(hits, key=self.order_of) if len(hits) > 1 else hits[0] if hits else None


def _solid_at(widget: Widget, point: Vec2) -> Widget | None:
    if not widget.t2d_rect.contains(point):
        return None
    for item in widget.t2d_items_at(point):
        try:
            if isinstance(item, Widget) and (hit := _solid_at(item, widget.t2d_into_item(item, point))) is not None:
                return hit
        except ZeroDivisionError:
            pass
    return widget if widget.t2d_is_solid else None
