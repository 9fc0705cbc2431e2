"""Which listening node is on top at a point of the screen."""

import itertools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from logic_proc.animation.running import RunningNodes
from logic_proc.base.geometry import Affine, Vec2
from logic_proc.input.shortlist import Shortlist, subtrees
from logic_proc.nodes.area import covers, in_own_space
from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.nodes.drifting import drift_in, drifts_in
from logic_proc.nodes.fields import fields
from logic_proc.nodes.groups import Clip
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene
from logic_proc.nodes.screen_size import inverse_axes
from logic_proc.nodes.view import View
from logic_proc.store.process import process
from shm.protocol.rows import GROUP


class Hit(NamedTuple):
    node: Node | None = None
    views: tuple[View, ...] = ()  # that the pointer looks through, outermost first


def into_view(view: View, outer: View | None) -> Affine:
    """From a view's own pixels to the world around it, as that is seen in the view `outer`."""
    placed = view.t2d_screen_transform()
    return placed if outer is None else Affine(1.0, 0.0, 0.0, 1.0, *drift_in(outer, view)) @ placed


class Picker:
    """Serves one step's events, for as long as the tree and its listeners stay the same."""

    def __init__(self, scene: Scene, running: RunningNodes, listening: list[Node]) -> None:
        self._scene, self._running = scene, running
        self._listening = set(map(id, listening))
        overlay = scene.overlay
        tops = {id(node): node for node in listening if node is not scene and node is not overlay}
        pictures = {id(node): node for node in (*subtrees([*tops.values()]), *process.views.values())}
        self._pictures = [*pictures.values()]
        self._shortlists: dict[Affine | None, Shortlist] = {}  # by the pixel that sized their boxes, if any does
        self._foreseen: dict[int, dict[Vec2, bool]] = {}  # by a batch's slot: whether it covers points of its space

    def topmost(self, point: Vec2, upcoming: Iterable[Vec2]) -> Hit:
        """A node is hit through its own picture and its descendants'. Overlay and scene take what is left.

        `upcoming` are points that will be asked about next.
        """
        roots, upcoming = (self._scene.overlay, self._scene), list(upcoming)
        on_screen = self._scene.t2d_screen.t2d_local_transform()
        for root in roots:
            to_screen = on_screen @ self._scene.camera.t2d_transform() if root is self._scene else on_screen
            try:
                hit = self._search(root, to_screen, (), point, upcoming)
            finally:
                process.picked_pixel = None
            if hit.node is not None or hit.views:
                break
        if hit.node is not None:
            return hit
        return Hit(next((root for root in roots if id(root) in self._listening and not root.paused), None), hit.views)

    def _search(self, top: Node, to_screen: Affine, views: tuple[View, ...], point: Vec2, upcoming: list[Vec2]) -> Hit:
        """In the subtree at `top`. A view hides all beneath it, and takes what nothing in its world does."""
        outer, hits, shortlist = views[-1] if views else None, [], self._look_through(to_screen)
        for drift in (Vec2(0.0, 0.0),) if outer is None else drifts_in(outer):
            drifted = to_screen if outer is None else to_screen @ Affine(1.0, 0.0, 0.0, 1.0, *drift)
            there = Vec2(*drifted.unapply(*point))
            near = (node for node in shortlist.near(there) if outer is None or drift_in(outer, node) == drift)
            hits += [node for node in near if shows(node, there, top) and self._covers(node, there, drifted, upcoming)]
        if len(hits) > 1:
            hits.sort(key=lambda node: draw_order(node, to_screen), reverse=True)
        at = next((at for at, node in enumerate(hits) if isinstance(node, View)), None)
        if at is None or self._taker(hits[:at]) is not None:
            return Hit(self._taker(hits[:at]), views)
        view: Any = hits[at]
        inward = to_screen @ into_view(view, outer) @ view.camera.t2d_transform()
        inside = self._search(view.world, inward, (*views, view), point, upcoming)
        return inside if inside.node is not None else Hit(self._taker([view]), inside.views)

    def _look_through(self, to_screen: Affine) -> Shortlist:
        pixel = process.picked_pixel = inverse_axes(to_screen) if process.has_screen_sizes else None
        if pixel in self._shortlists:
            self._shortlists[pixel].refresh()
        else:
            if len(self._shortlists) > len(process.views) + 1:  # some are of an earlier zoom
                self._shortlists.clear()
            self._shortlists[pixel] = Shortlist(self._pictures)
        return self._shortlists[pixel]

    def _taker(self, hits: list[Node]) -> Node | None:
        """The listener of the top picture. If that picture is deaf, a listener below it, inside the same one, wins."""
        taker, scene, overlay = None, self._scene, self._scene.overlay
        for picture in hits:
            lineage = (node for node in picture.t2d_lineage() if node is not scene and node is not overlay)
            above = [node for node in lineage if self._is_listening(node)]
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


def shows(picture: Node, point: Vec2, top: Node) -> bool:
    """Whether it is at or below `top`, and nothing on the way hides it there."""
    for node in picture.t2d_lineage():
        if (node.t2d_is_own_world and node is not top) or not node.visible:
            return False
        if isinstance(node, Clip):
            local = in_own_space(node, point)
            inside = local is not None and (node.rect is None or node.rect.contains(local))
            if inside and node.mask is not None:
                inside = any(each.visible and covers(each, point) for each in subtrees([node.mask]))
            if inside == node.inverted:
                return False
        if node is top:
            return all(each.visible for each in top.t2d_lineage())
    return False


def draw_order(picture: Node, to_screen: Affine) -> list[Any]:
    """Sorts as the renderer does: for each group on the way down, a global_z and then a path in the tree."""
    lineage = list(picture.t2d_lineage())[::-1]
    groups: list[Any] = []
    path: list[tuple[float, float, float]] = []
    for parent, node in itertools.pairwise(lineage):
        depth = 0.0
        if parent.y_sort:
            depth = -to_screen.apply(*node.to_world((0, 0)))[1]
        path.append((node.z, depth, fields["arrival"][node.t2d_slot]))
        if node is picture or fields["kind"][node.t2d_slot] == GROUP:
            groups.append((node.global_z, [*path, (0.0, -math.inf, 0.0)]))  # itself, between z < 0 and the rest
            path = []
    return groups
