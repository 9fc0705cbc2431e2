"""Where Tab and the arrows take the focus. They follow the layouts, so a step costs little however long a list is."""

from collections.abc import Iterable, Iterator
from itertools import chain

from logic_proc.base.geometry import Rect, Vec2
from logic_proc.nodes.node import Node
from logic_proc.ui.containers import Container
from logic_proc.ui.control import Control
from logic_proc.ui.pointing import Screen, is_within
from logic_proc.ui.widget import Widget

_WAYS = {"left": Vec2(-1, 0), "right": Vec2(1, 0), "up": Vec2(0, 1), "down": Vec2(0, -1)}
_SIDEWAYS = 3  # what lies off to the side counts as this much further


def _controls_in(node: Node, backward: bool = False) -> Iterator[Control]:
    if isinstance(node, Widget):
        inside = _controls_among(reversed(node.t2d_items()) if backward else node.t2d_items(), backward)
        if (first := next(inside, None)) is not None:
            yield first
            yield from inside
        elif isinstance(node, Control) and node.t2d_can_take_focus():
            yield node


def _controls_among(nodes: Iterable[Node], backward: bool) -> Iterator[Control]:
    return chain.from_iterable(_controls_in(node, backward) for node in nodes)


def _steps_up(widget: Widget, roots: list[Widget]) -> Iterator[tuple[Container, int]]:
    """Each layout around a widget, up to a root, with the index there of what holds it."""
    while not any(widget is root for root in roots) and (above := widget.t2d_layout()) is not None:
        if isinstance(above, Container) and (index := above.t2d_index_of(widget)) is not None:
            yield above, index
        widget = above


def _root_of(widget: Widget, roots: list[Widget]) -> int:
    return next((at for each in widget.t2d_lineage() for at, root in enumerate(roots) if root is each), 0)


def next_in_order(screen: Screen, modal: Widget | None, start: Control | None, backward: bool) -> Control | None:
    """It wraps around. Without a `start`, the first or the last."""
    roots = sorted(screen.roots(modal), key=screen.order_of, reverse=backward)
    ahead: list[Iterable[Node]] = [roots]
    if start is not None:
        ahead = [
            reversed(layout.t2d_items()[:index]) if backward else layout.t2d_items()[index + 1 :]
            for layout, index in _steps_up(start, roots)
        ]
        ahead += roots[_root_of(start, roots) + 1 :], roots
    return next(_controls_among(chain.from_iterable(ahead), backward), None)


def places_of(control: Control, modal: Widget) -> list[tuple[Container, int]]:
    return list(_steps_up(control, [modal]))


def next_at(screen: Screen, modal: Widget, places: list[tuple[Container, int]]) -> Control | None:
    """What now stands where a control stood, or else before it, or else first."""
    ahead: list[Iterator[Control]] = []
    for layout, index in places:
        if screen.holds(layout) and is_within(layout, modal):
            items = layout.t2d_items()
            ahead += _controls_among(items[index:], False), _controls_among(reversed(items[:index]), True)
    return next(chain.from_iterable(ahead), None) or next_in_order(screen, modal, None, False)


def next_toward(screen: Screen, modal: Widget | None, start: Control, direction: str) -> Control | None:
    roots, way = screen.roots(modal), _WAYS[direction]
    centre = Vec2(*screen.transform_of(start).apply(*start.t2d_rect.center))
    for layout, index in _steps_up(start, roots):
        for item in _items_toward(layout, index, way):
            if (local := screen.local(item, centre)) is not None and (found := _nearest_in(item, local)) is not None:
                return found
    own = roots[_root_of(start, roots)] if roots else None
    candidates: list[tuple[float, int, Control]] = []
    for root in roots:
        local = screen.local(root, centre)
        if root is not own and local is not None and (found := _nearest_in(root, local)) is not None:
            box = found.t2d_bounds_through(screen.transform_of(found))
            offset = box.nearest_point(centre) - centre
            if offset.dot(way) > 0:
                candidates.append((offset.dot(way) + _SIDEWAYS * abs(offset.cross(way)), len(candidates), found))
    return min(candidates)[2] if candidates else None


def _items_toward(layout: Container, index: int, way: Vec2) -> list[Node]:
    items, across = layout.t2d_items(), layout.t2d_columns
    first = index - index % across  # of its row
    if way.x:
        return items[index + 1 : first + across] if way.x > 0 else items[first:index][::-1]
    if way.y > 0:
        return items[index::-across][1:]
    return items[index + across :: across] or items[first + across :][-1:]  # the last row may be short


def _nearest_in(node: Node, point: Vec2) -> Control | None:
    """To a point of its own space."""
    if not isinstance(node, Widget):
        return None
    point = node.t2d_rect.nearest_point(point)  # a scroll view is entered at a row that shows
    near, items = node.t2d_items_at(point), node.t2d_items()

    def by_distance() -> Iterator[Node]:
        yield from near
        yield from sorted((item for item in items if item not in near), key=lambda item: _distance(item, point))

    for item in by_distance():
        if item.scale_x and item.scale_y and (found := _nearest_in(item, node.t2d_into_item(item, point))) is not None:
            return found
    return node if isinstance(node, Control) and node.t2d_can_take_focus() else None


def _distance(item: Node, point: Vec2) -> float:
    box = item.t2d_rect if isinstance(item, Widget) else Rect(0, 0, 0, 0)
    return box.moved(item.position).nearest_point(point).distance_to(point)
