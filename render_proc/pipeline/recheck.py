"""Transforms a small group, and finds whether its draws still hold, in one call.

A scene may have a thousand clips or targets, in each of which a few nodes move. Their entries and draws seldom change
with that, and making them again stage by stage would cost ten times as much in Python as in the kernels.
"""

import ctypes

import numpy as np

from render_proc.kernels.declare import IntRows, Ints, LongRows, helper, kernel, struct
from render_proc.pipeline.batch import FEWEST_RUNS_TO_REORDER, MARKER, RUN_COLUMNS, find_runs
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.cull import Query, list_entries
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.spaces import Space
from render_proc.pipeline.transform import transform
from render_proc.pipeline.viewport import View
from render_proc.pipeline.visibility import VisibilityCache

MOST_MEMBERS = 512
_MOST_ENTRIES = 4096
UNKNOWN = 0  # a digest that equals no other


@struct
class Workspace(ctypes.Structure):
    mirror_address: int
    catalog_address: int
    merges: bool
    placed_parents: Ints
    entries: IntRows
    stretches: Ints
    to_sort: IntRows
    runs: LongRows

    def __init__(self, mirror: Mirror, merges: bool) -> None:
        super().__init__(ctypes.addressof(mirror), ctypes.addressof(mirror.catalog), merges)
        self.placed_parents, self.stretches = np.empty((2, MOST_MEMBERS + 1), np.int32)
        self.entries, self.to_sort = np.empty((_MOST_ENTRIES, 2), np.int32), np.empty((MOST_MEMBERS, 3), np.int32)
        self.runs = np.empty((_MOST_ENTRIES, RUN_COLUMNS), np.int64)


@struct
class SmallGroup(ctypes.Structure):
    """It holds while the group's members, their order and its view stay as they are."""

    slot: int
    query_address: int
    origin_x: float
    origin_y: float
    unit_a: float
    unit_b: float
    unit_c: float
    unit_d: float
    members: Ints
    queue: Ints

    def __init__(self, space: Space, view: View, visibility: VisibilityCache) -> None:
        self.query, self.digest = Query(*visibility.box, *visibility.near, 0, *view.origin), UNKNOWN
        members, queue, _ = space.content
        super().__init__(space.slot, ctypes.addressof(self.query), *view.origin, *view.unit, members, queue)


@helper
def _mixed(digest: int, number: int) -> int:
    """One round of SplitMix64."""
    bits = (np.uint64(digest) ^ np.uint64(np.int64(number))) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ bits >> np.uint64(31))  # type: ignore[return-value]


@kernel
def recheck(work: Workspace, catalog: Catalog, group: SmallGroup) -> tuple[int, bool, bool, int]:
    """Returns what the transform does, then a digest of all that the draws follow from; UNKNOWN if that takes more."""
    mirror, entries, runs = work.mirror_address, work.entries, work.runs
    moved, any_was_far, any_is_sized = transform(
        mirror, work.catalog_address, group.slot, group.members, False, group.origin_x, group.origin_y,
        group.unit_a, group.unit_b, group.unit_c, group.unit_d, work.placed_parents,
    )  # fmt: skip
    count, stretch_count, sort_count, _, culled = list_entries(
        mirror, group.query_address, group.queue, entries, work.stretches, work.to_sort
    )
    if count < 0 or sort_count:
        return moved, any_was_far, any_is_sized, UNKNOWN
    stretches = work.stretches[: stretch_count + 1]
    run_count = find_runs(mirror, catalog.region_pages, entries[:count], stretches, work.merges, runs)
    digest = _mixed(count, culled << 32)
    for at in range(count):
        digest = _mixed(digest, np.int64(entries[at, 0]) << 32 | np.uint32(entries[at, 1]))
    for run in range(run_count):
        if runs[run, MARKER] or run + 1 == FEWEST_RUNS_TO_REORDER:
            return moved, any_was_far, any_is_sized, UNKNOWN
        for column in range(RUN_COLUMNS):
            digest = _mixed(digest, runs[run, column])
    return moved, any_was_far, any_is_sized, digest
