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

    def from_world_of(self, node: Node) -> Affine:
        return self._scene.camera.t2d_transform() if world_root(node) is self._scene else Affine()

    def transform_of(self, widget: Node) -> Affine:
        """From its own space to the screen."""
        return self.from_world_of(widget) @ Node.t2d_world_transform(widget)

    def local(self, widget: Node, point: Vec2) -> Vec2 | None:
        """None if it is scaled to nothing."""
        try:
            return Vec2(*self.transform_of(widget).unapply(*point))
        except ZeroDivisionError:
            return None

    def order_of(self, widget: Node) -> tuple[bool, list[object]]:
        """Greater for what is drawn later."""
        return world_root(widget) is not self._scene, draw_order(widget, self.from_world_of(widget))

    def roots(self, modal: Widget | None) -> list[Widget]:
        """Those that may take input. A modal panel counts as one, even if it is an item of a layout."""
        found = [each for each in layouts.roots.values() if each.t2d_is_solid or each.t2d_has_items]
        parents = {id(each.t2d_parent): each.t2d_parent for each in found}
        usable = {
            key for key, each in parents.items() if each is not None and self.holds(each) and is_within(each, modal)
        }
        found = [each for each in found if id(each.t2d_parent) in usable and each.visible and not each.paused]
        return found if modal is None else [modal, *found]


class Targets:
    """Where the roots are on the screen. It serves a step's moves, until a callback may have changed something."""

    def __init__(self, screen: Screen, modal: Widget | None) -> None:
        self._screen = screen
        self._roots: list[tuple[float, float, float, float, Widget, Affine]] = []
        above: dict[int, Affine] = {}
        for root in screen.roots(modal):
            assert root.t2d_parent is not None
            if id(root.t2d_parent) not in above:
                above[id(root.t2d_parent)] = screen.transform_of(root.t2d_parent)
            placed, (x, y, width, height) = above[id(root.t2d_parent)] @ root.t2d_local_transform(), root.t2d_rect
            if placed.a * placed.d != placed.b * placed.c:
                reach_x = abs(placed.a) * width + abs(placed.c) * height
                reach_y = abs(placed.b) * width + abs(placed.d) * height
                self._roots.append(
                    (*placed.apply(x + width / 2, y + height / 2), reach_x / 2, reach_y / 2, root, placed)
                )

    def widget_at(self, point: Vec2) -> Widget | None:
        hits, (x, y) = [], point
        for centre_x, centre_y, reach_x, reach_y, root, placed in self._roots:
            if abs(x - centre_x) <= reach_x and abs(y - centre_y) <= reach_y:
                hit, top = _solid_at(root, Vec2(*placed.unapply(x, y))), world_root(root)
                if hit is not None and shows(root, Vec2(*self._screen.from_world_of(root).unapply(x, y)), top):
                    hits.append(hit)
        return max(hits, key=self._screen.order_of) if len(hits) > 1 else hits[0] if hits else None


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
