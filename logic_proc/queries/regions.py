"""Which nodes, or which rows of a batch, are at a point, in a rectangle or within a radius. All in world space."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Point, Rect, Vec2
from logic_proc.nodes.area import Area, rect_frame
from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.nodes.node import Node
from logic_proc.queries.bodies import Bodies, Indices, Nodes, bodies, in_pieces, is_drawn_at, of_nodes, of_rows
from logic_proc.queries.box_tree import overlap
from logic_proc.queries.contact import bodies_in_contact
from logic_proc.queries.sifting import sift

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Found = TypeVar("Found", bound=Node, default=Node)  # the class of a list's nodes; a subtree holds any

_THIN = 1e-6  # stands in for a rectangle's side of zero, so that a line can be asked about


class _Region(NamedTuple):
    area: Area
    is_point: bool = False

    def owners(self, found: Bodies) -> Indices:
        hits = self._hits(found)
        is_asked_by_node = self.is_point and not isinstance(found.source, ColumnBatch)
        if not is_asked_by_node and (exact := in_pieces(found, hits)) is not None:
            found, hits = exact, self._hits(exact)
        return _distinct(found.owners[hits])

    def _hits(self, found: Bodies) -> Indices:
        if self.is_point:
            return np.flatnonzero(Area(found.frames, found.is_round).contains(self.area.frame.tx, self.area.frame.ty))
        region = bodies(*self.area, np.zeros(1, np.intp))
        if not len(region.owners):
            return region.owners
        near = overlap(region.boxes, found.boxes).nonzero()[0]
        return near[bodies_in_contact(region, np.zeros_like(near), found, near)]

    @np.errstate(all="ignore")
    def nodes(self, nodes: Nodes) -> list[Any]:
        listed, found = of_nodes(nodes)
        near = [listed[index] for index in self.owners(found).tolist()]
        return [node for node in near if is_drawn_at(node, Vec2(*self.area.frame[4:]))] if self.is_point else near

    @np.errstate(all="ignore")
    def rows(self, batch: ColumnBatch) -> Indices:
        if not isinstance(batch, ColumnBatch):
            raise TypeError(f"only a SpriteBatch, CircleBatch or LineBatch has rows to query, not {batch!r}")
        batch.t2d_catch_up()
        unsure, inside = sift(batch, self.area)
        found = self.owners(of_rows(batch, unsure))
        if inside is None:
            return found
        inside[found] = True
        return np.flatnonzero(inside)


def _distinct(owners: Indices) -> Indices:
    """Rising. They mostly are already, and then need no sorting."""
    return owners if (owners[1:] > owners[:-1]).all() else np.unique(owners)


def _disc(point: Point, radius: float) -> _Region:
    frame = Affine(arguments.length(radius, "radius"), 0.0, 0.0, radius, *arguments.pair(point, "point"))
    return _Region(Area(frame, True), is_point=not radius)


def _rect(rect: Sequence[float]) -> _Region:
    if len(rect) != 4 or np.isinf(rect).any():
        raise ValueError(f"rect is a finite (x, y, width, height), not {rect!r}")
    x, y, width, height = map(float, rect)
    thin = _THIN * min(abs(width + height) or 1, 1)
    return _Region(Area(rect_frame(Rect(x, y, width or thin, height or thin))))


def nodes_at(nodes: "Node | Iterable[Found]", point: Point) -> "list[Found]":
    """Those of a list, or of one node's subtree, whose picture covers `point`."""
    return _disc(point, 0).nodes(nodes)


def nodes_in_rect(nodes: "Node | Iterable[Found]", rect: Sequence[float]) -> "list[Found]":
    """Those whose picture reaches into (x, y, width, height)."""
    return _rect(rect).nodes(nodes)


def nodes_within(nodes: "Node | Iterable[Found]", point: Point, radius: float) -> "list[Found]":
    """Those whose picture comes nearer to `point` than `radius`."""
    return _disc(point, radius).nodes(nodes)


def rows_at(batch: ColumnBatch, point: Point) -> Indices:
    """The rising indices of the batch's elements that cover `point`."""
    return _disc(point, 0).rows(batch)


def rows_in_rect(batch: ColumnBatch, rect: Sequence[float]) -> Indices:
    """The rising indices of the elements that reach into (x, y, width, height)."""
    return _rect(rect).rows(batch)


def rows_within(batch: ColumnBatch, point: Point, radius: float) -> Indices:
    """The rising indices of the elements that come nearer to `point` than `radius`."""
    return _disc(point, radius).rows(batch)
