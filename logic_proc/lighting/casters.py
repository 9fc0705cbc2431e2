"""What casts shadows: finding it, keeping its edges in the Lighting's space, and saying where they have changed."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from logic_proc.base.geometry import Affine
from logic_proc.base.ragged import spread
from logic_proc.lighting import edges as outlines
from logic_proc.lighting.edges import NONE, Boxes, Edges, Indices
from logic_proc.lighting.members import Members, carried, differing, earlier_places
from logic_proc.lighting.tile_edges import TileEdges
from logic_proc.maps.layers import MapPart
from logic_proc.maps.tile_layer import TileLayer
from logic_proc.nodes.area import own_area
from logic_proc.nodes.node import Node
from logic_proc.nodes.polygons import Polygon, Polyline
from logic_proc.nodes.shapes import Circle, Line, Rectangle
from logic_proc.nodes.sprite import Sprite
from logic_proc.queries.box_tree import overlapping_boxes
from logic_proc.store.process import table

_SHAPES = Polygon, Polyline, Rectangle, Circle, Line, Sprite
_SHAPE_FIELDS = "anchor_x", "anchor_y", "extent_x", "extent_y", "corner", "stroke", "content"
_CIRCLE_SIDES = 24
_SQUARE = outlines.of_loop(outlines.SQUARE)
_DISC = outlines.of_loop([(math.cos(turn), math.sin(turn)) for turn in np.linspace(0, math.tau, _CIRCLE_SIDES, False)])


def _holds_casters(node: Node) -> bool:
    return isinstance(node, MapPart) or type(node).t2d_local_bounds is Node.t2d_local_bounds


def check_caster(node: Node) -> None:
    if not (isinstance(node, Node) and (isinstance(node, _SHAPES) or _holds_casters(node))):
        raise TypeError(f"casters takes shapes, sprites, maps, tile layers and nodes that hold them, not {node!r}")
    for layer in find_casters([node])[0]:
        if isinstance(layer, TileLayer) and not _is_orthogonal(layer):
            orientation = layer.t2d_chunks.palette.grid.orientation
            raise ValueError(f"only an orthogonal map casts shadows, and this one is {orientation}; use polygons")


def _is_orthogonal(layer: TileLayer) -> bool:
    return layer.t2d_chunks.palette.grid.orientation == "orthogonal"


def find_casters(listed: Iterable[Node]) -> tuple[list[Node], list[Node]]:
    """The shapes and tile layers that these stand for, and the nodes that hold them. A map holds only its layers."""
    casters: dict[int, Node] = {}
    holders, waiting = [], list(listed)
    for node in waiting:
        if isinstance(node, (*_SHAPES, TileLayer)):
            casters[node.t2d_slot] = node
        elif _holds_casters(node) and not node.t2d_is_own_world:
            holders.append(node)
            waiting += [child for child in node.children if isinstance(child, MapPart) or not isinstance(node, MapPart)]
    return list(casters.values()), holders


def _outline(node: Node) -> Edges:
    """In its own space."""
    if isinstance(node, Polygon):
        return np.hstack(node.t2d_edges()).T
    if isinstance(node, Polyline):
        return outlines.of_path(np.concatenate([node.points, node.points[: node.closed]]))
    area = own_area(node)
    return NONE if area is None else outlines.transformed(area.frame, _DISC if area.is_round else _SQUARE)


def _box_around(edges: Edges) -> list[float]:
    points = edges.reshape(2, 2, -1)
    return [*points.min(axis=(0, 2)), *points.max(axis=(0, 2))] if edges.size else [math.nan] * 4


def _hidden_by(node: Node) -> Node:
    """A hidden layer is still solid, so only its map can hide it."""
    return (node.t2d_with_groups()[0].t2d_parent or node) if isinstance(node, TileLayer) else node


class Casters:
    def __init__(self, lighting: Node) -> None:
        self._members = Members(lighting, [])
        self._outlines: list[Edges] = []
        self._layers: dict[int, TileEdges] = {}  # by place among the members
        self._drawn: list[tuple[int, Any]] = []  # the polygons and polylines, whose rows do not show their points
        self._edits: list[int] = []
        self._shapes, self._frames = np.zeros((len(_SHAPE_FIELDS) + 1, 0)), np.zeros((6, 0))
        self._own_boxes = self._boxes = self._vacated = self._edges = NONE
        self._counts: Indices | None = None

    def __bool__(self) -> bool:
        return bool(self._members.nodes)

    def replace(self, lighting: Node, nodes: Sequence[Node]) -> None:
        nodes = [node for node in nodes if not isinstance(node, TileLayer) or _is_orthogonal(node)]
        places = earlier_places(self._members.nodes, nodes)
        self._vacated = np.hstack([self._vacated, np.delete(self._boxes, places[places >= 0], axis=1)])
        self._members = Members(lighting, nodes, [_hidden_by(node) for node in nodes])
        self._outlines = [NONE if place < 0 else self._outlines[place] for place in places.tolist()]
        self._layers = {
            at: self._layers.get(place) or TileEdges(node)
            for at, (node, place) in enumerate(zip(nodes, places.tolist(), strict=True))
            if isinstance(node, TileLayer)
        }
        self._drawn = [(at, node) for at, node in enumerate(nodes) if isinstance(node, Polygon | Polyline)]
        self._shapes, self._frames, self._own_boxes, self._boxes = (
            carried(values, places) for values in (self._shapes, self._frames, self._own_boxes, self._boxes)
        )
        self._counts = None

    def changes(self, lighting: Node) -> Boxes:
        """Catches up with the nodes. Returns boxes around all that has come, gone or moved."""
        changed, self._vacated = [self._vacated], NONE
        edits, self._edits = self._edits, [node.t2d_edits for _, node in self._drawn]
        if self._members.have_changed() or edits != self._edits:
            frames = self._members.looks(lighting).frames
            moved = (self._reshape() | differing(frames, self._frames)).nonzero()[0]
            self._frames[:, moved] = frames[:, moved]
            changed.append(self._boxes[:, moved])
            self._boxes[:, moved] = outlines.boxes_through(Affine(*frames[:, moved]), self._own_boxes[:, moved])
            changed.append(self._boxes[:, moved])
        for at, layer in self._layers.items():
            if (boxes := layer.changes()).size:
                changed.append(outlines.boxes_through(Affine(*self._frames[:, at]), boxes))
        return changed[0] if len(changed) == 1 else np.hstack(changed)

    def _reshape(self) -> Any:
        """Traces the outlines that have changed, and says which."""
        node_rows, shapes = table.rows.take(self._members.slots), np.zeros_like(self._shapes)
        shapes[:-1] = [node_rows[name] for name in _SHAPE_FIELDS]
        shapes[-1, [at for at, _ in self._drawn]] = self._edits
        is_reshaped, self._shapes = differing(shapes, self._shapes), shapes
        for at in is_reshaped.nonzero()[0].tolist():
            edges = _outline(self._members.nodes[at])
            self._outlines[at], self._own_boxes[:, at] = NONE if at in self._layers else edges, _box_around(edges)
            self._counts = None
        return is_reshaped

    def near(self, boxes: Boxes) -> tuple[Indices, Edges, Indices]:
        """As `TileEdges.near`, in the Lighting's space."""
        if self._counts is None:
            self._counts = np.array([each.shape[1] for each in self._outlines], np.intp)
            self._edges = np.hstack([NONE, *self._outlines])
        nobody = np.zeros(0, np.intp)
        owners, found, refused = [nobody], [NONE], [nobody]
        is_shown = ~np.isnan(self._boxes[0])
        if len(shapes := (is_shown & (self._counts > 0)).nonzero()[0]):
            firsts = self._counts.cumsum() - self._counts
            for asking, met in overlapping_boxes(boxes, self._boxes[:, shapes]):
                pairs, within = spread(self._counts[shapes[met]])
                casters = shapes[met][pairs]
                owners.append(asking[pairs])
                frames = Affine(*self._frames[:, casters])
                found.append(outlines.transformed(frames, self._edges[:, firsts[casters] + within]))
        for at, layer in self._layers.items():
            if is_shown[at]:
                frame = Affine(*self._frames[:, at].tolist())
                is_in_place = frame == Affine()
                asking, edges, wide = layer.near(
                    boxes if is_in_place else outlines.boxes_through(outlines.inverse(frame), boxes)
                )
                owners.append(asking)
                found.append(edges if is_in_place else outlines.transformed(frame, edges))
                refused.append(wide)
        return np.concatenate(owners), np.hstack(found), np.concatenate(refused)
