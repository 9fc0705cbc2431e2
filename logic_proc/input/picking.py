"""Which listening node is on top at a point of the screen."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from logic_proc.animation.running import RunningNodes
from logic_proc.base.geometry import Vec2, rect_around
from logic_proc.nodes.area import covers, in_own_space
from logic_proc.nodes.fields import fields
from logic_proc.nodes.groups import Clip, Layer
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene

# Past this many pictures, one vectorised query to narrow them down is quicker than asking each.
_FEW = 24


class Picker:
    """Serves one step's events, all of whose pointer positions are among `points`."""

    def __init__(self, scene: Scene, running: RunningNodes, listening: list[Node], points: list[Vec2]) -> None:
        self._scene, self._running = scene, running
        self._listening = {id(node) for node in listening}
        roots = scene, scene.overlay
        pictures = list(_subtrees([node for node in listening if not any(node is root for root in roots)]))
        self._candidates: dict[int, list[Node]] = {}
        for root in roots:
            near = pictures
            if len(pictures) > _FEW:
                from logic_proc.queries import nodes_in_rect  # on first use, to keep start-up short

                box = rect_around([self._in_space_of(root, point) for point in points], 1e-6)
                near = nodes_in_rect(pictures, box) if box else []
            self._candidates[id(root)] = [node for node in near if list(node.t2d_lineage())[-1] is root]

    def topmost(self, point: Vec2) -> Node | None:
        """A node is hit through its own picture and its descendants'. Overlay and scene take what is left."""
        roots = self._scene.overlay, self._scene
        for root in roots:
            there = self._in_space_of(root, point)
            hits = [node for node in self._candidates[id(root)] if covers(node, there) and _shows(node, there)]
            for picture in sorted(hits, key=lambda node: _draw_order(node, self._scene), reverse=True):
                for node in picture.t2d_lineage():
                    if node is not root and id(node) in self._listening and self._running.has(node.t2d_slot):
                        return node
        return next((root for root in roots if id(root) in self._listening and not root.paused), None)

    def _in_space_of(self, root: Node, point: Vec2) -> Vec2:
        on_screen = self._scene.t2d_screen.to_local(point)
        return self._scene.camera.screen_to_world(on_screen) if root is self._scene else on_screen


def _subtrees(tops: list[Node]) -> Iterator[Node]:
    seen: set[int] = set()
    while tops:
        node = tops.pop()
        if id(node) not in seen:
            seen.add(id(node))
            tops += node.children
            yield node


def _shows(picture: Node, point: Vec2) -> bool:
    for node in picture.t2d_lineage():
        if node.t2d_is_own_world or not node.visible:
            return False
        if isinstance(node, Clip):
            local = in_own_space(node, point)
            inside = local is not None and (node.rect is None or node.rect.contains(local))
            if inside and node.mask is not None:
                inside = any(each.visible and covers(each, point) for each in _subtrees([node.mask]))
            if inside == node.inverted:
                return False
    return True


def _draw_order(picture: Node, scene: Scene) -> list[Any]:
    """Sorts as the renderer does: for each group on the way down, a global_z and then a path in the tree."""
    lineage = list(picture.t2d_lineage())[::-1]
    groups: list[Any] = []
    path: list[tuple[float, float, float]] = []
    for parent, node in itertools.pairwise(lineage):
        depth = 0.0
        if parent.y_sort:
            origin = node.to_world((0, 0))
            depth = -(scene.camera.world_to_screen(origin) if lineage[0] is scene else origin).y
        path.append((node.z, depth, fields["arrival"][node.t2d_slot]))
        if node is picture or isinstance(node, Layer):
            groups.append((node.global_z, [*path, (0.0, -math.inf, 0.0)]))  # itself, between z < 0 and the rest
            path = []
    return groups
