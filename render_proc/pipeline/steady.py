"""A small scene in which nodes only move or change their looks goes through the stages with no Python in between.

For such a scene, Python would cost many times what the kernels do. Its plans still hold, but for their entries. So it
is enough to call the same kernels with the same arguments, and to give up wherever the planner would do more.
"""

import ctypes

import numpy as np

from render_proc.kernels.declare import Bytes, IntRows, Ints, LongRows, Longs, kernel, struct
from render_proc.pipeline.batch import FEWEST_RUNS_TO_REORDER, MARKER, RUN_COLUMNS, find_runs
from render_proc.pipeline.cull import Query, list_entries
from render_proc.pipeline.measure import float_bits, measure
from render_proc.pipeline.mirror import RESHAPED, Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.transform import transform
from shm.protocol.joint import COUNTS
from shm.protocol.rows import PLACES, SIZES

# In a larger scene Python's share is small, and the planner's caches save more.
MOST_ITEMS = 4096

_DRAW_CALLS, _QUADS_DRAWN, _QUADS_CULLED, _NODES_TRANSFORMED = range(len(COUNTS))


@struct
class SteadyGroup(ctypes.Structure):
    """The arguments with which the planner last transformed, culled and batched a group that has no other in it."""

    slot: int
    mirror_address: int
    catalog_address: int
    query_address: int
    merges: bool
    reorders: bool
    origin_x: float
    origin_y: float
    unit_a: float
    unit_b: float
    unit_c: float
    unit_d: float
    members: Ints
    queue: Ints
    # The mirror's and the catalog's.
    stale: Bytes
    dirty: Bytes
    region_pages: Ints
    position_bits: Ints
    scale_bits: Ints
    extent_bits: IntRows
    # Working space.
    entries: IntRows
    stretches: Ints
    to_sort: IntRows
    runs: LongRows
    placed_parents: Ints

    def __init__(self, mirror: Mirror, plan: Plan, merges: bool, reorders: bool) -> None:
        self.plan, space, cache = plan, plan.space, plan.visibility
        self.query = Query(*cache.box, *cache.near, 0, *space.origin)
        addresses = map(ctypes.addressof, (mirror, mirror.catalog, self.query))
        length = len(plan.queue)
        room = 2 * (length + plan.quads_drawn + plan.quads_culled) + 1
        super().__init__(
            plan.slot, *addresses, merges, reorders, *space.origin, *space.unit, space.content.members, plan.queue,
            mirror.stale, mirror.dirty, mirror.catalog.region_pages, *float_bits(mirror),
            np.empty((room, 2), np.int32), np.empty(length + 1, np.int32), np.empty((length, 3), np.int32),
            np.empty((room, RUN_COLUMNS), np.int64), np.empty(len(space.content.members), np.int32),
        )  # fmt: skip


@kernel
def update_entries(group: SteadyGroup, counts: Longs) -> int:
    """Returns how many entries there are now, or -1 if the group needs the planner. It adds to the `counts`."""
    mirror, catalog, members, entries = group.mirror_address, group.catalog_address, group.members, group.entries
    if group.stale[group.slot] & RESHAPED:
        return -1
    if group.stale[group.slot]:
        group.stale[group.slot] = 0
        for at in range(len(members)):
            if group.dirty[members[at]] & (PLACES | SIZES):
                measure(mirror, catalog, members[at : at + 1], group.position_bits, group.scale_bits, group.extent_bits)
        counts[_NODES_TRANSFORMED] += transform(
            mirror, catalog, group.slot, members, False, group.origin_x, group.origin_y,
            group.unit_a, group.unit_b, group.unit_c, group.unit_d, group.placed_parents,
        )[0]  # fmt: skip
    count, stretch_count, sort_count, drawn, culled = list_entries(
        mirror, group.query_address, group.queue, entries, group.stretches, group.to_sort
    )
    if count < 0 or sort_count:
        return -1
    stretches = group.stretches[: stretch_count + 1]
    run_count = find_runs(mirror, group.region_pages, entries[:count], stretches, group.merges, group.runs)
    if group.reorders and run_count >= FEWEST_RUNS_TO_REORDER:
        return -1
    for run in range(run_count):
        if group.runs[run, MARKER]:
            return -1
    counts[_DRAW_CALLS] += run_count
    counts[_QUADS_DRAWN] += drawn
    counts[_QUADS_CULLED] += culled
    return count


class SteadyScene:
    """It holds until a frame defines a resource or resizes a table, or one of its `still` groups is stale."""

    def __init__(self, mirror: Mirror, screen: Plan, merges: bool, reorders: bool) -> None:
        self.mirror, self.screen, plans = mirror, screen, list(screen.with_nested())
        self.groups = [SteadyGroup(mirror, plan, merges, merges and reorders) for plan in plans if _is_leaf(plan)]
        self.still = np.array([plan.slot for plan in plans if not _is_leaf(plan)], np.int32)
        self.counts = np.zeros(len(COUNTS), np.int64)  # of the still groups
        self.counts[_QUADS_CULLED] = sum(plan.quads_culled for plan in plans if not _is_leaf(plan))

    def end(self) -> None:
        """The marks of what changed have been used up without the planner, whose results are out of date."""
        self.mirror.note_any_change()
        for group in self.groups:
            group.plan.space.note_moves()


def _is_leaf(plan: Plan) -> bool:
    return len(plan.queue) > 0 and not plan.nested_slots


def can_be_steady(screen: Plan) -> bool:
    """Whether it is small, and all its quads are drawn straight on the screen, by groups with no other in them."""
    items = 0
    for plan in screen.with_nested():
        items += len(plan.space.content.members) + plan.quads_drawn + plan.quads_culled
        if items > MOST_ITEMS or plan.is_isolated or plan.is_cut or plan.sight or len(plan.space.content.y_sorted):
            return False
        if plan.nested_slots and plan.quads_drawn:
            return False
    return True
