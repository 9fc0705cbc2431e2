"""Which listening node is on top at a point of the screen."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from logic_proc.geometry import Vec2
from logic_proc.nodes.fields import fields
from logic_proc.nodes.groups import Clip, Layer
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene


def topmost(listening: list[Node], scene: Scene, point: Vec2) -> Node | None:
    """A node is hit through its own picture and those of its descendants. Scene and overlay cover the screen."""
    on_screen = scene._screen.to_local(point)
    points = {id(scene): scene.camera.screen_to_world(on_screen), id(scene.overlay): on_screen}
    best: tuple[Any, Node | None] = ((), None)
    for node in listening:
        lineage = list(node._lineage())
        root = lineage[-1]
        if id(root) not in points or not all(each.visible and not each.paused for each in lineage):
            continue
        if node is root:
            height: tuple[Any, ...] = (0, root is scene.overlay, [])
        else:
            pictures = (each for each in _pictures_at(node, points[id(root)]) if _shows(each, points[id(root)]))
            orders = [_draw_order(picture, scene) for picture in pictures]
            if not orders:
                continue
            height = 1, root is scene.overlay, max(orders)
        best = max(best, ((*height, len(lineage)), node), key=lambda pair: pair[0])
    return best[1]


def _pictures_at(top: Node, point: Vec2) -> Iterator[Node]:
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if node.visible and not node._is_own_world:
            waiting += node.children
            local = _local(node, point)
            if local is not None and node._contains(local):
                yield node


def _local(node: Node, point: Vec2) -> Vec2 | None:
    try:
        return node.to_local(point)
    except ValueError:  # scaled to nothing
        return None


def _shows(picture: Node, point: Vec2) -> bool:
    for node in picture._lineage():
        if node._is_own_world:
            return False
        if isinstance(node, Clip):
            local = _local(node, point)
            inside = local is not None and (node.rect is None or node.rect.contains(local))
            if inside and node.mask is not None:
                inside = next(_pictures_at(node.mask, point), None) is not None
            if inside == node.inverted:
                return False
    return True


def _draw_order(picture: Node, scene: Scene) -> list[Any]:
    """Sorts as the renderer does: for each group on the way down, a global_z and then a path in the tree."""
    lineage = list(picture._lineage())[::-1]
    groups: list[Any] = []
    path: list[tuple[float, float, float]] = []
    for parent, node in itertools.pairwise(lineage):
        depth = 0.0
        if parent.y_sort:
            origin = node.to_world((0, 0))
            depth = -(scene.camera.world_to_screen(origin) if lineage[0] is scene else origin).y
        path.append((node.z, depth, fields["arrival"][node._slot]))
        if node is picture or isinstance(node, Layer):
            groups.append((node.global_z, [*path, (0.0, -math.inf, 0.0)]))  # itself, between z < 0 and the rest
            path = []
    return groups
