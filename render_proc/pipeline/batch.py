"""Batch: merges entries with the same key (page, material and blend) into draws.

Neighbours always merge. Where keys alternate, an entry also moves back into an earlier draw with its key
if it overlaps nothing drawn in between. A coarse grid over the view remembers the last draw in each cell.
"""

import ctypes
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import FloatRows, IntRows, Ints, LongRows, helper, kernel, struct
from render_proc.pipeline.checks import Nodes
from render_proc.pipeline.cull import COMMAND, EDGE_PIXELS, WHOLE_BATCH, Listing, element_box, quads_of
from render_proc.pipeline.measure import MIXED_PAGES, REACH_X, REACH_Y
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.scratch import Scratch
from render_proc.pipeline.transform import STYLE_KEY_MASK, STYLE_SHAPED
from render_proc.pipeline.viewport import KernelView, View
from shm.protocol import rows
from shm.protocol.rows import INDEX_MASK, LINE, PATH

# Columns of a run: its key; its first entry; how many; whether any is a shape; its marker, if it is one.
_KEY, _FIRST, _COUNT, _SHAPED, MARKER, RUN_COLUMNS = range(6)

# Reordering costs about as much for this many entries as the draw call that it might save.
_ENTRIES_PER_DRAW = 256
FEWEST_RUNS_TO_REORDER = 3
# Bounds on the work for one entry: earlier draws to look at, and cells along the grid's side.
_LOOK_BACK = 16
_MOST_CELLS = 256
_ENTRIES_A_COMPARISON = 256


class Draw(NamedTuple):
    """`count` quads from entry `first`; or of the batch at `slot`, from element `first`.

    A group or custom command has a slot and no quads.
    """

    page: int
    material: int
    blend: int
    shaped: bool
    first: int
    count: int
    slot: int


@kernel
def find_runs(
    mirror: Mirror, region_pages: Ints, entries: IntRows, stretches: Ints, merge: bool, runs: LongRows
) -> int:
    styles, frames = mirror.styles, mirror.frames
    run, last_slot, page, key, shaped, start, alone = -1, -1, 0, 0, 0, 0, True
    at = stretch = 0
    while at < len(entries):
        slot, element = np.uint32(entries[at, 0]), entries[at, 1]
        own_page, style = styles[slot, 0], styles[slot, 1]
        if own_page == MIXED_PAGES and element >= 0:
            own_page = region_pages[frames[element] & INDEX_MASK]
        if own_page > 0 and element != COMMAND:  # a shape has no page, and goes with whichever is bound
            if page == 0:
                for earlier in range(run + 1):
                    runs[earlier, _KEY] |= np.int64(own_page) << 32
                key |= np.int64(own_page) << 32
            page = own_page
        own_key = np.int64(page) << 32 | style & STYLE_KEY_MASK
        is_marker = element <= WHOLE_BATCH
        if alone | is_marker | (own_key != key) | ((not merge) & (slot != last_slot)):
            if run >= 0:
                runs[run, _COUNT], runs[run, _SHAPED] = at - start, shaped
            run += 1
            runs[run, _KEY], runs[run, _FIRST], runs[run, MARKER] = own_key, at, element * is_marker
            key, shaped, start = own_key, 0, at
        shaped |= style & STYLE_SHAPED
        last_slot, alone = slot, is_marker
        # The rest of a stretch has this key too, unless it is a batch on several pages.
        stretch += at == stretches[stretch]
        at = np.int64(stretches[stretch]) if merge and styles[slot, 0] != MIXED_PAGES else at + 1
    if run >= 0:
        runs[run, _COUNT], runs[run, _SHAPED] = len(entries) - start, shaped
    return run + 1


@helper
def _cell(position: float, cells: int) -> int:
    return int(min(position, cells - 1.0)) if position > 0 else 0


@kernel
def _box_entries(mirror: Mirror, view: KernelView, entries: IntRows, boxes: FloatRows) -> float:
    """Boxes from the view's bottom left. Returns the sum of their areas."""
    nodes, bounds, styles, positions, ends = mirror.nodes, mirror.bounds, mirror.styles, mirror.positions, mirror.scales
    left, bottom, pixel_x, pixel_y = view.left, view.bottom, view.pixel_x, view.pixel_y
    largest_area = (view.right - left) * (view.top - bottom)
    area = 0.0
    for at in range(len(entries)):
        slot, element = entries[at, 0], entries[at, 1]
        x0, y0 = np.float64(bounds[slot, 0]), np.float64(bounds[slot, 1])
        x1, y1 = np.float64(bounds[slot, 2]), np.float64(bounds[slot, 3])
        margin = view.slack + (EDGE_PIXELS if styles[slot, 1] & STYLE_SHAPED else 0.0)
        if element >= 0 and nodes[slot].form < PATH:
            margin += 0.5 * (nodes[slot].flags & rows.ON_GRID != 0)
            place, is_line = mirror.world[slot], nodes[slot].form == LINE
            x, y = place.tx - view.origin_x, place.ty - view.origin_y
            reach = mirror.extents[slot, REACH_X], mirror.extents[slot, REACH_Y]
            x0, y0, x1, y1 = element_box(place, x, y, reach, is_line, positions, ends, element)
        boxes[at, 0], boxes[at, 1] = x0 - left - margin * pixel_x, y0 - bottom - margin * pixel_y
        boxes[at, 2], boxes[at, 3] = x1 - left + margin * pixel_x, y1 - bottom + margin * pixel_y
        own_area = (boxes[at, 2] - boxes[at, 0]) * (boxes[at, 3] - boxes[at, 1])
        area += own_area if own_area < largest_area else largest_area
    return area


@struct
class _Reordering(ctypes.Structure):
    key_numbers: Ints  # by run
    boxes: FloatRows  # by entry
    draw_of: Ints  # by entry
    latest: Ints  # by key number: its last draw
    previous: Ints  # by draw: the one before it with its key
    grid: IntRows  # by cell of the view: the last draw that touched it
    cells_per_x: float
    cells_per_y: float


@kernel
def _reorder(
    work: _Reordering, styles: IntRows, entries: IntRows, runs: LongRows, draws: LongRows, ordered: IntRows
) -> int:
    key_numbers, boxes, draw_of, latest, previous = (
        work.key_numbers,
        work.boxes,
        work.draw_of,
        work.latest,
        work.previous,
    )
    grid, cells_per_x, cells_per_y = work.grid, work.cells_per_x, work.cells_per_y
    draw_count = floor = 0
    for run in range(len(runs)):
        key, is_marker = key_numbers[run], runs[run, MARKER] != 0
        for at in range(runs[run, _FIRST], runs[run, _FIRST] + runs[run, _COUNT]):
            x0, x1 = (
                _cell(boxes[at, 0] * cells_per_x, grid.shape[1]),
                _cell(boxes[at, 2] * cells_per_x, grid.shape[1]),
            )
            y0, y1 = (
                _cell(boxes[at, 1] * cells_per_y, grid.shape[0]),
                _cell(boxes[at, 3] * cells_per_y, grid.shape[0]),
            )
            if is_marker:  # nothing moves past it
                floor, y1 = draw_count + 1, -1
            earliest = floor
            for y in range(y0, y1 + 1):
                for x in range(x0, x1 + 1):
                    earliest = max(earliest, grid[y, x])
            draw, candidate = -1, latest[key]
            for _ in range(_LOOK_BACK):
                if candidate < earliest:
                    break
                draw, candidate = candidate, previous[candidate]
            if draw < 0:
                draw = draw_count
                draw_count += 1
                draws[draw, _KEY], draws[draw, MARKER] = runs[run, _KEY], runs[run, MARKER]
                draws[draw, _COUNT] = draws[draw, _SHAPED] = 0
                previous[draw], latest[key] = latest[key], draw
            draw_of[at] = draw
            draws[draw, _COUNT] += 1
            draws[draw, _SHAPED] |= styles[entries[at, 0], 1] & STYLE_SHAPED
            for y in range(y0, y1 + 1):
                for x in range(x0, x1 + 1):
                    grid[y, x] = draw
    first, cursors = 0, previous
    for draw in range(draw_count):
        draws[draw, _FIRST] = cursors[draw] = first
        first += draws[draw, _COUNT]
    for at in range(len(entries)):
        to = cursors[draw_of[at]]
        cursors[draw_of[at]] += 1
        ordered[to, 0], ordered[to, 1] = entries[at, 0], entries[at, 1]
    return draw_count


@kernel
def _quad_count(nodes: Nodes, slot: int) -> int:
    return quads_of(nodes[slot])[0]


@kernel
def are_same_entries(ones: IntRows, others: IntRows) -> bool:
    if len(ones) != len(others):
        return False
    for start in range(0, len(ones), _ENTRIES_A_COMPARISON):
        differences = np.int32(0)
        for at in range(start, min(start + _ENTRIES_A_COMPARISON, len(ones))):
            row = np.uint64(at)
            differences |= ones[row, 0] ^ others[row, 0] | ones[row, 1] ^ others[row, 1]
        if differences:
            return False
    return True


class Batcher:
    def __init__(self, mirror: Mirror, merge: bool, reorder: bool) -> None:
        self._mirror, self._merge, self._reorder = mirror, merge, merge and reorder
        self._runs, self._draws = Scratch(np.int64, RUN_COLUMNS), Scratch(np.int64, RUN_COLUMNS)
        self._boxes, self._previous, self._draw_of = (
            Scratch(np.float32, 4),
            Scratch(np.int32),
            Scratch(np.int32),
        )

    def __call__(self, listing: Listing, view: View) -> tuple[NDArray[np.int32], list[Draw]]:
        """The entries in their final order, valid until the next cull, and the draws that cover them."""
        mirror, entries = self._mirror, listing.entries
        runs = self._runs(len(entries))
        runs = runs[: find_runs(mirror, mirror.catalog.region_pages, entries, listing.stretches, self._merge, runs)]
        ordered = entries
        if self._reorder and len(runs) >= FEWEST_RUNS_TO_REORDER:
            keys = np.sort(runs[runs[:, MARKER] == 0, _KEY])
            repeats = keys[1:] == keys[:-1]
            if np.count_nonzero(repeats) * _ENTRIES_PER_DRAW >= len(entries):
                ordered = np.empty_like(entries)
                runs = self._reordered(entries, runs, keys[np.append(True, ~repeats)], view, ordered)
        return ordered, [self._draw(ordered, *run) for run in runs.tolist()]

    def _draw(self, entries: NDArray[np.int32], key: int, first: int, count: int, shaped: int, marker: int) -> Draw:
        slot = 0
        if marker:
            slot, count = int(entries[first, 0]), 0
            if marker == WHOLE_BATCH:
                first, count = int(self._mirror.nodes["first"][slot]), _quad_count(self._mirror.nodes, slot)
        return Draw(key >> 32, key >> 2 & INDEX_MASK, key & 3, bool(shaped), first, count, slot)

    def _reordered(
        self, entries: NDArray[np.int32], runs: NDArray[np.int64], keys: NDArray[np.int64], view: View,
        ordered: NDArray[np.int32],
    ) -> NDArray[np.int64]:  # fmt: skip
        mirror, count = self._mirror, len(entries)
        left, bottom, right, top = view.box
        width, height, boxes = right - left, top - bottom, self._boxes(count)
        area = _box_entries(mirror, KernelView.of(view), entries, boxes)
        # Cells of half the usual entry's side keep the work for each entry constant.
        side = math.sqrt(area / count) / 2 or math.inf
        columns, lines = (int(min(span / side, _MOST_CELLS - 1)) + 1 for span in (width, height))
        work = _Reordering(
            key_numbers=np.searchsorted(keys, runs[:, _KEY]).astype(np.int32),
            boxes=boxes,
            draw_of=self._draw_of(count),
            latest=np.full(len(keys) + 1, -1, np.int32),
            previous=self._previous(count),
            grid=np.zeros((lines, columns), np.int32),
            cells_per_x=columns / width,
            cells_per_y=lines / height,
        )
        draws = self._draws(count)
        return draws[: _reorder(work, mirror.styles, entries, runs, draws, ordered)]
