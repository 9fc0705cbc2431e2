"""Which listening node is on top at a point of the screen."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from logic_proc.animation.running import RunningNodes
from logic_proc.base.geometry import Affine, Vec2
from logic_proc.input.shortlist import Shortlist, subtrees
from logic_proc.nodes.area import covers, in_own_space
from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.nodes.fields import fields
from logic_proc.nodes.groups import Clip, Layer
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene


class Picker:
    """Serves one step's events, for as long as the tree and its listeners stay the same."""

    def __init__(self, scene: Scene, running: RunningNodes, listening: list[Node]) -> None:
        self._scene, self._running = scene, running
        self._listening = set(map(id, listening))
        overlay = scene.overlay
        self._shortlist = Shortlist(subtrees([node for node in listening if node is not scene and node is not overlay]))
        self._foreseen: dict[int, dict[Vec2, bool]] = {}  # by a batch's slot: whether it covers points of its space

    def topmost(self, point: Vec2, upcoming: Iterable[Vec2]) -> Node | None:
        """A node is hit through its own picture and its descendants'. Overlay and scene take what is left.

        `upcoming` are points that will be asked about next.
        """
        roots, upcoming = (self._scene.overlay, self._scene), list(upcoming)
        self._shortlist.refresh()
        on_screen = self._scene.t2d_screen.t2d_local_transform()
        for root in roots:
            view = on_screen @ self._scene.camera.t2d_transform() if root is self._scene else on_screen
            there = Vec2(*view.unapply(*point))
            near = (node for node in self._shortlist.near(there) if list(node.t2d_lineage())[-1] is root)
            hits = [node for node in near if _shows(node, there) and self._covers(node, there, view, upcoming)]
            if len(hits) > 1:
                hits.sort(key=lambda node: _draw_order(node, self._scene), reverse=True)
            if (taker := self._taker(hits, root)) is not None:
                return taker
        return next((root for root in roots if id(root) in self._listening and not root.paused), None)

    def _taker(self, hits: list[Node], root: Node) -> Node | None:
        """The listener of the top picture. If that picture is deaf, a listener below it, inside the same one, wins."""
        taker = None
        for picture in hits:
            above = [node for node in picture.t2d_lineage() if node is not root and self._is_listening(node)]
            if above:
                if taker is not None and not any(node is taker for node in above):
                    break
                taker = above[0]
                if taker is picture:
                    break
        return taker

    def _is_listening(self, node: Node) -> bool:
        return id(node) in self._listening and self._running.has(node.t2d_slot)

    def _covers(self, node: Node, point: Vec2, view: Affine, upcoming: list[Vec2]) -> bool:
        """One pass over a batch's rows answers for the upcoming points too."""
        if not isinstance(node, ColumnBatch) or not (upcoming or node.t2d_slot in self._foreseen):
            return covers(node, point)
        if (local := in_own_space(node, point)) is None:
            return False
        if local not in self._foreseen.get(node.t2d_slot, ()):
            placed = node.t2d_world_transform()
            points = [local, *(Vec2(*placed.unapply(*view.unapply(*each))) for each in upcoming)]
            answers = node.t2d_contains_each(np.array(points)).tolist()
            self._foreseen[node.t2d_slot] = dict(zip(points, answers, strict=True))
        return self._foreseen[node.t2d_slot][local]


def _shows(picture: Node, point: Vec2) -> bool:
    for node in picture.t2d_lineage():
        if node.t2d_is_own_world or not node.visible:
            return False
        if isinstance(node, Clip):
            local = in_own_space(node, point)
            inside = local is not None and (node.rect is None or node.rect.contains(local))
            if inside and node.mask is not None:
                inside = any(each.visible and covers(each, point) for each in subtrees([node.mask]))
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
