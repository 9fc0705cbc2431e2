"""The edges around a layer's solid tiles, traced a square of cells at a time, when a light first reaches it."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.ragged import spread
from logic_proc.lighting import edges as outlines
from logic_proc.lighting.edges import NONE, Boxes, Edges, Indices
from logic_proc.maps.blocks import Outline
from logic_proc.maps.solids import SolidLayer
from logic_proc.maps.tile_layer import TileLayer
from logic_proc.maps.tilesets import solidity

MAX_CELLS_ACROSS = 512  # within one light's reach

_SIDE = 16  # cells
_GRID = 256  # corners are compared in whole parts of a pixel


class _Square(NamedTuple):
    kinds: NDArray[np.intp]  # of its cells and those around them
    edges: Edges


class TileEdges:
    """All boxes and edges are in the layer's space."""

    def __init__(self, layer: TileLayer) -> None:
        self._layer, self._grid = layer, layer.t2d_chunks.palette.grid
        self._version = self._edits = -1
        self._shapes: dict[int, list[Outline]] = {}  # by a cell's number
        self._squares: dict[tuple[int, int], _Square] = {}  # by column, and row from the bottom
        self._span = np.multiply(self._grid.tile_size, _SIDE)
        self._last = (np.array([len(self._grid.columns), len(self._grid.rows)]) - 1) // _SIDE
        self._tabulate()

    def changes(self) -> Boxes:
        """Around the edges that it has given and that no longer hold."""
        version, edits = solidity.version, self._layer.t2d_chunks.edits
        if (version, edits) == (self._version, self._edits):
            return NONE
        is_reshaped, self._version, self._edits = version != self._version, version, edits
        if is_reshaped:
            obstacles = SolidLayer(self._layer).obstacles
            shapes = {number: each.outlines for number, each in obstacles.items() if not each.one_way}
            if shapes != self._shapes:
                self._shapes, self._squares = shapes, {}
                self._tabulate()
                return np.array([[0, 0, *self._grid.size]], np.float64).T
        gone = [at for at, old in self._squares.items() if not np.array_equal(old.kinds, self._kinds(*at))]
        for at in gone:
            del self._squares[at]
        corners = np.reshape(gone, (-1, 2))
        return np.hstack([corners * self._span, (corners + 1) * self._span]).T.astype(np.float64)

    def _tabulate(self) -> None:
        """A kind is a place in `_numbers`. The last is for all that is not solid."""
        self._numbers = np.array([*self._shapes, 1 << 32])
        self._tables = []
        for is_closed, trace in ((True, outlines.of_loop), (False, outlines.of_path)):
            each = [
                np.hstack([NONE, *(trace(outline.points) for outline in shape if outline.is_closed == is_closed)])
                for shape in (*self._shapes.values(), [])
            ]
            self._tables.append((np.hstack(each), np.array([found.shape[1] for found in each])))

    def near(self, boxes: Boxes) -> tuple[Indices, Edges, Indices]:
        """The edges that may touch each box, with that box's index; and the boxes that span too many cells."""
        if not self._shapes:
            return np.zeros(0, np.intp), NONE, np.zeros(0, np.intp)
        first = np.floor(boxes[:2].T / self._span).clip(0, self._last + 1)
        last = np.floor(boxes[2:].T / self._span).clip(-1, self._last)
        is_too_wide = ((last - first) * _SIDE > MAX_CELLS_ACROSS).any(axis=1)
        asked = ((first <= last).all(axis=1) & ~is_too_wide).nonzero()[0]
        owners, found = [0], [NONE]
        ranges = np.hstack([first, last + 1])[asked].astype(int).tolist()
        for owner, (left, bottom, right, top) in zip(asked.tolist(), ranges, strict=True):
            for at in itertools.product(range(left, right), range(bottom, top)):
                if at not in self._squares:
                    self._squares[at] = self._trace(*at)
                owners.append(owner)
                found.append(self._squares[at].edges)
        return np.repeat(owners, [each.shape[1] for each in found]), np.hstack(found), is_too_wide.nonzero()[0]

    def _kinds(self, column: int, row: int) -> NDArray[np.intp]:
        left, bottom = max(column * _SIDE - 1, 0), max(row * _SIDE - 1, 0)
        cells = self._layer.t2d_chunks.numbers[::-1][bottom : (row + 1) * _SIDE + 1, left : (column + 1) * _SIDE + 1]
        kinds = self._numbers.searchsorted(cells)
        return np.where(self._numbers[kinds] == cells, kinds, len(self._numbers) - 1)

    def _trace(self, column: int, row: int) -> _Square:
        kinds = self._kinds(column, row)
        ups, acrosses = (kinds < len(self._shapes)).nonzero()
        if not len(ups):
            return _Square(kinds, NONE)
        # From the middle of the square. The cells around it are there to cancel the sides that they share with it.
        corners = (np.array([acrosses - bool(column), ups - bool(row)]).T - _SIDE / 2) * self._grid.tile_size
        parts, solid_kinds = [], kinds[ups, acrosses]
        for table, counts in self._tables:
            cells, within = spread(counts[solid_kinds])
            parts.append(
                table[:, (counts.cumsum() - counts)[solid_kinds[cells]] + within] + np.tile(corners[cells], 2).T
            )
        edges, _ = outlines.clipped(np.hstack([_merged(parts[0]), parts[1]]), self._span / 2 + 1 / _GRID)
        return _Square(kinds, edges + np.tile((np.array([column, row]) + 0.5) * self._span, 2)[:, None])


def _merged(edges: Edges) -> Edges:
    """Along each line, edges that run against each other cancel, and those that follow each other join."""
    ends = np.rint(edges * _GRID).astype(np.int64)
    ends = ends[:, (ends[:2] != ends[2:]).any(axis=0)]
    ways = ends[2:] - ends[:2]
    signs = np.sign(np.where(ways[0], ways[0], ways[1]))
    across, up = np.tile(ways // np.gcd(*ways) * signs, 2)
    x, y = np.hstack([ends[:2], ends[2:]])
    keys = np.array([across * x + up * y, across * y - up * x, across, up])  # how far along which line
    order = np.lexsort(keys)
    # The count of edges that run forwards from each point, less those that run back.
    counts = np.repeat([1, -1], len(signs))[order].cumsum()
    is_last_here = np.diff(keys[:, order], append=-1).any(axis=0)
    order, directions = order[is_last_here], np.sign(counts[is_last_here])
    is_turn = np.diff(directions, prepend=0) != 0
    points, directions = np.array([x, y])[:, order[is_turn]] / _GRID, directions[is_turn][:-1]
    found = np.vstack([points[:, :-1], points[:, 1:]])
    return np.hstack([found[:, directions > 0], outlines.turned_round(found[:, directions < 0])])
