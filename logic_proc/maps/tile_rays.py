"""Rays against solid tiles: only the cells along each ray are looked at."""

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import outlines, pieces
from logic_proc.base.outlines import Points
from logic_proc.base.ragged import spread
from logic_proc.maps.blocks import Outline, upright_box
from logic_proc.maps.solids import SolidLayer, Solids
from logic_proc.maps.tile_layer import PlacedTile
from logic_proc.nodes.area import rect_frame
from logic_proc.nodes.node import Node
from logic_proc.queries.bodies import of_pieces
from logic_proc.queries.rays import RayHits, crossings, first_hits

_THIN = 1e-4  # the width that a polyline is given
_SPARE = 1e-6


class TileRays:
    """The targets of `hits` are indices for `tile`."""

    @np.errstate(all="ignore")
    def __init__(self, solids: Solids, tile_map: Node, starts: Points, ends: Points) -> None:
        self._layers = list(solids.placed_layers(tile_map))
        lots, self._cells = [], np.zeros((5, 0), np.intp)  # layer, obstacle, down, across and tile id
        for number, (layer, placed) in enumerate(self._layers):
            if "pieces" not in layer.cache:
                layer.cache["pieces"] = _table(layer)
            table, counts, ids = layer.cache["pieces"]
            rays, boxes = _steps(layer, np.array(placed.unapply(*starts.T)), np.array(placed.unapply(*ends.T)))
            steps, kinds, down, across = layer.cells_in(boxes)
            cells, within = spread(counts[kinds])
            near = table.take((counts.cumsum() - counts)[kinds[cells]] + within, axis=1)
            near[4:6] += layer.corners(down[cells], across[cells])
            found = of_pieces(pieces.transformed(placed, near), cells)
            met = crossings(found, np.arange(len(found.owners)), rays[steps[found.owners]], starts, ends)
            lots.append((met[0], found.owners[met[1]] + self._cells.shape[1], *met[2:]))
            self._cells = np.hstack([self._cells, [np.full_like(kinds, number), kinds, down, across, ids[kinds]]])
        self.hits = first_hits(lots, starts, ends)

    def tile(self, target: int) -> PlacedTile:
        number, kind, down, across, _ = self._cells[:, target].tolist()
        layer: SolidLayer = self._layers[number][0]
        return layer.placed(down, across, list(layer.obstacles.values())[kind])

    def with_tile_ids(self) -> RayHits:
        return self.hits._replace(targets=np.append(self._cells[4], -1)[self.hits.targets])


def _steps(layer: SolidLayer, starts: Points, ends: Points) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Cuts the part of each (2, n) ray that is over the layer into steps of a cell. Returns their rays and boxes."""
    way, cell = ends - starts, np.array(layer.grid.tile_size)[:, None]
    low, high = (-cell - starts) / way, (np.array(layer.grid.size)[:, None] + cell - starts) / way
    first, last = np.fmin(low, high).max(axis=0).clip(min=0), np.fmax(low, high).min(axis=0).clip(max=1)
    counts = np.ceil((abs(way) / cell).max(axis=0) * (last - first)).clip(min=1)
    counts = np.where((first <= last) & np.isfinite(counts), counts, 0).astype(np.intp)
    rays, within = spread(counts)
    step = (way * (last - first) / counts)[:, rays]
    here = (starts + way * first)[:, rays] + step * within
    return rays, np.vstack([here + np.minimum(step, 0) - _SPARE, here + np.maximum(step, 0) + _SPARE])


def _table(layer: SolidLayer) -> tuple[pieces.Pieces, NDArray[np.intp], NDArray[np.intp]]:
    """The pieces of every obstacle, how many each has, and its tile's id. One-way tiles have none."""
    each = [
        np.hstack([np.zeros((7, 0)), *map(_pieces, [] if obstacle.one_way else obstacle.outlines)])
        for obstacle in layer.obstacles.values()
    ]
    ids = np.array([obstacle.tile.id for obstacle in layer.obstacles.values()], np.intp)
    return np.hstack(each), np.array([found.shape[1] for found in each], np.intp), ids


def _pieces(outline: Outline) -> pieces.Pieces:
    if (box := upright_box(outline)) is not None:
        return pieces.pieces(rect_frame(box), pieces.SQUARE)
    points = np.array(outline.points, np.float64)
    if outline.is_closed:
        return pieces.of_fill(*outlines.resolve(points, (), "nonzero"))
    return pieces.of_path(points, _THIN)
