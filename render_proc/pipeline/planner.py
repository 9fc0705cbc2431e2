"""Runs the stages for each group, and only those that its changes call for. The result is its Plan."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.pipeline.batch import Batcher, Draw, are_same_entries
from render_proc.pipeline.cull import Culler
from render_proc.pipeline.measure import measure_batches
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import RESHAPED, Mirror
from render_proc.pipeline.order import Tree
from render_proc.pipeline.recheck import MOST_MEMBERS, UNKNOWN, SmallGroup, Workspace, recheck
from render_proc.pipeline.scratch import Scratch
from render_proc.pipeline.sights import Pan, Sight, look_through
from render_proc.pipeline.spaces import NOTHING, Space, Spaces
from render_proc.pipeline.stopwatch import Stopwatch
from render_proc.pipeline.viewport import (
    WHITE,
    Matrix,
    Tint,
    View,
    Viewport,
    box_through,
    compose,
    is_upright,
    pixels_within,
    snapped,
)
from render_proc.pipeline.visibility import VisibilityCache
from shm.protocol.rows import BLEND_MASK, DRIFTS_X, DRIFTS_Y
from shm.protocol.wire import GROUP_DEFAULTS

MAX_GROUP_DEPTH = 100

_NOT_ROUNDED = 0.0, 0.0


@dataclass(eq=False)
class Plan:
    """One look at a group. A group that several views show has a plan for each, and one space."""

    slot: int
    space: Space
    viewport: Viewport
    settings: dict[str, Any]
    blend: int = 0
    color: Tint = WHITE  # of the content as one picture, if the group draws it so
    rounding: tuple[float, float] = _NOT_ROUNDED  # pixels from where snapping put it to where it truly is
    view: View | None = None
    visibility: VisibilityCache = field(default_factory=VisibilityCache)
    sight: Sight | None = None  # what a view's group shows, in place of children
    pan: Pan | None = None  # of the view that it is seen in
    has_sights: bool = False  # whether a view's group is nested directly in it
    updates: int = -1  # the space's counts, when it was planned
    moves: int = -1
    redressings: int = -1
    queue: NDArray[np.int32] = field(default_factory=lambda: NOTHING)
    entries: NDArray[np.int32] = field(default_factory=lambda: NOTHING.reshape(0, 2))
    draws: list[Draw] = field(default_factory=list)
    commands: list[tuple[int, int]] = field(default_factory=list)  # the index and slot of each draw with no quads
    small_group: SmallGroup | None = None
    needs_surface: bool = False  # whether it `is_isolated` or `is_cut`
    nested_slots: list[int] = field(default_factory=list)
    nested: dict[int, "Plan"] = field(default_factory=dict)  # the groups in it that show, and its mask
    quads_drawn: int = 0
    quads_culled: int = 0
    changed: bool = True  # by the latest planning, here or in a nested group
    resources: set[int] | None = None
    epoch: object = None  # stands for all groups' settings, as they were when it was planned

    @property
    def is_isolated(self) -> bool:
        """Whether its content is drawn on a surface of its own, and then shaded or blended."""
        return bool(self.settings["materials"] or self.blend)

    @property
    def has_odd_clip(self) -> bool:
        """Whether it has a rectangle that the scissor cannot cut."""
        return bool(self.settings["clip"]) and (self.settings["inverted"] or not is_upright(self.viewport.matrix))

    @property
    def is_cut(self) -> bool:
        """Whether it is drawn on a copy of what is beneath, of which only a part or a share is then kept."""
        return bool(self.settings["mask"]) or self.has_odd_clip or self.color[3] < 1

    @property
    def is_sized_for_another(self) -> bool:
        """Whether a look at the same group, at another zoom, has since placed what is sized in pixels."""
        return self.view is not None and not self.space.is_sized_for(self.view.unit)

    def with_nested(self) -> Iterator["Plan"]:
        yield self
        for plan in self.nested.values():
            if plan.nested:
                yield from plan.with_nested()
            else:
                yield plan


class Planner:
    def __init__(self, mirror: Mirror, stopwatch: Stopwatch, memory: MemoryLimit, options: dict[str, Any]) -> None:
        self._mirror, self._stopwatch, self._memory = mirror, stopwatch, memory
        pairs = Scratch(np.int32, 2)  # the stages take turns, and so can share it
        self._tree = Tree(mirror, pairs)
        self._cull = Culler(mirror, options["culling"], pairs)
        self._batch = Batcher(mirror, options["batching"], options["reorder"])
        self.counts: Counter[str] = Counter()
        self._spaces = Spaces(mirror, self._tree, stopwatch, self.counts)
        self._workspace = Workspace(mirror, options["batching"])
        self.too_deep = False
        self.correction: tuple[int, Matrix] | None = None  # see render_proc.serving.steering
        self._whole_surface = (0, 0, 0, 0)
        self._epoch: object = None
        self._frame = 0
        self._open_views: set[int] = set()  # on the way down to the group that is being planned

    def begin(self) -> None:
        """What all groups share. Call it before planning any."""
        self._frame += 1
        self._tree.relink()
        self._stopwatch.lap("order")
        measure_batches(self._mirror)
        self._stopwatch.lap("transform")

    def forget_places(self) -> None:
        """Have every node transformed again, as the pages that they note have changed."""
        self._spaces.forget_places()

    def plan(self, slot: int, viewport: Viewport, before: Plan | None) -> Plan | None:
        """Plan the screen's or a target's group, reusing what still holds of its last plan."""
        self._whole_surface = viewport.scissor
        self._open_views.clear()
        self._epoch = self._mirror.catalog.groups_defined, self.correction
        if before is not None and before.slot != slot:
            before = None
        if before and before.viewport is viewport and before.epoch == self._epoch and self._renew(before, 0):
            return before
        if (plan := self._plan(slot, viewport, before, 0)) is not None:
            plan.needs_surface = plan.is_isolated or plan.is_cut
        return plan

    def size_for(self, plan: Plan) -> None:
        assert plan.view is not None
        self._spaces.update(plan.space, plan.space.origin, plan.view.unit)

    def resources_of(self, top: Plan) -> set[int]:
        """The indices of all that the plan's nodes use, whether they are in view or not."""
        catalog = self._mirror.catalog
        for plan in top.with_nested():
            if plan.resources is None or not plan.resources.isdisjoint(catalog.changed):
                plan.resources = self._mirror.resources_used(plan.queue)
        return set().union(*(plan.resources or () for plan in top.with_nested()))

    def _plan(
        self,
        slot: int,
        viewport: Viewport,
        before: Plan | None,
        depth: int,
        rounding: tuple[float, float] = _NOT_ROUNDED,
        pan: Pan | None = None,
        sight: Sight | None = None,
    ) -> Plan | None:
        if before is not None and before.sight != sight:
            before = None
        space = before.space if before else sight.spaces[-1] if sight else self._spaces.of(slot)
        may_move_origin, space.planned_in = space.planned_in != self._frame, self._frame
        if before is not None and before.viewport == viewport and before.view and before.view.origin == space.origin:
            is_as_before = before.epoch == self._epoch and before.rounding == rounding and before.pan == pan
            is_still = before.updates == space.updates and not self._mirror.stale[space.slot]
            if is_as_before and is_still and depth < MAX_GROUP_DEPTH:
                self._revisit(before, depth)
                return before
            view: View | None = before.view
        else:
            view = viewport.view(space.origin, may_move_origin)
        if view is None:
            return None
        plan = before or Plan(slot, space, viewport, GROUP_DEFAULTS, sight=sight)
        plan.viewport, plan.settings, plan.epoch = viewport, self._mirror.settings_of(slot), self._epoch
        plan.rounding, plan.pan = rounding, pan
        plan.changed = self._update_content(plan, view)
        if plan.changed or view != plan.view:
            self._update_draws(plan, view)
        if plan.nested_slots or plan.nested or plan.settings["mask"]:
            self._update_nested(plan, depth)
        return plan

    def _revisit(self, plan: Plan, depth: int) -> None:
        """Each nested group is where it was, and only its content can differ. A view's world may have moved, too."""
        plan.changed = False
        if plan.has_sights:
            self._update_nested(plan, depth)
            return
        for nested in plan.nested.values():
            if not self._renew(nested, depth + 1):
                self._plan(nested.slot, nested.viewport, nested, depth + 1, nested.rounding, nested.pan)
            plan.changed |= nested.changed

    def _renew(self, plan: Plan, depth: int) -> bool:
        """For a group that is where it was. Returns False, having done nothing, unless it is simple enough."""
        space, view = plan.space, plan.view
        if plan.commands or plan.updates != space.updates or view is None:
            return False
        if not (stale := self._mirror.stale.item(space.slot)):
            plan.changed, space.planned_in = False, self._frame
            return True
        if stale & RESHAPED or space.visibility is not plan.visibility:
            return False
        if (group := plan.small_group) is None:
            if len(space.content.members) > MOST_MEMBERS or len(space.content.y_sorted):
                return False
            group = SmallGroup(space, view, plan.visibility)
        moved, any_was_far, any_is_sized, digest = recheck(self._workspace, self._mirror.catalog, group)
        self._spaces.note_transform(space, stale, view.unit, moved, any_was_far, any_is_sized)
        plan.changed, space.planned_in = moved > 0, self._frame
        self._take_counts(plan)
        if digest != group.digest or digest == UNKNOWN:
            self._update_draws(plan, view)
            plan.small_group, group.digest = group, digest
            if plan.nested_slots:  # one has been shown
                self._update_nested(plan, depth)
        return True

    def _plan_view(
        self, slot: int, viewport: Viewport, before: Plan | None, depth: int, rounding: tuple[float, float]
    ) -> Plan | None:
        if slot in self._open_views:  # logic lets no view show itself, but a trace may hold anything
            self.too_deep = True
            return None
        if (found := look_through(self._mirror, self._spaces, slot, viewport)) is None:
            return None
        sight, viewport, pan = found
        has_moved = before is not None and before.viewport != viewport
        self._open_views.add(slot)
        plan = self._plan(slot, viewport, before, depth, rounding, pan, sight)
        self._open_views.remove(slot)
        if plan is not None:
            plan.changed |= has_moved
        return plan

    def _update_content(self, plan: Plan, view: View) -> bool:
        """Returns whether anything in the group moved, changed or was reordered."""
        space = plan.space
        self._spaces.update(space, view.origin, view.unit)
        queue = self._spaces.queue_of(space, view.up, plan.sight.top if plan.sight else plan.slot)
        is_reordered = not (queue is plan.queue or np.array_equal(queue, plan.queue))
        changed = is_reordered or plan.moves != space.moves
        plan.queue, plan.small_group = queue, None
        if is_reordered:
            plan.resources = None
        self._take_counts(plan)
        return changed

    @staticmethod
    def _take_counts(plan: Plan) -> None:
        space = plan.space
        if plan.redressings != space.redressings:
            plan.resources = None
        plan.updates, plan.moves, plan.redressings = space.updates, space.moves, space.redressings

    def _update_draws(self, plan: Plan, view: View) -> None:
        if plan.space.visibility is not plan.visibility:
            plan.space.visibility = plan.visibility = VisibilityCache()
        listing = self._cull(plan.queue, view, plan.visibility)
        _, _, plan.quads_drawn, plan.quads_culled = listing
        self._stopwatch.lap("cull")
        entries, plan.draws = self._batch(listing, view)
        if not are_same_entries(entries, plan.entries):  # else a back end can keep its own copy
            plan.entries = entries.copy()
        self._memory.hold(plan, 4096 + 12 * len(plan.space.content.members) + 16 * len(entries) + 256 * len(plan.draws))
        plan.view = view
        plan.commands = [(at, draw.slot) for at, draw in enumerate(plan.draws) if not draw.count]
        plan.nested_slots = [slot for _, slot in plan.commands if self._mirror.is_group(slot)]
        self._stopwatch.lap("batch")

    def _snapped(self, slot: int, matrix: Matrix, outer: Plan) -> tuple[Matrix, tuple[float, float]]:
        """A group moves by whole pixels, so that all in it cross to the next one together. Also gives its rounding."""
        a, b, c, d, x, y = matrix
        node, grid = self._mirror.nodes[slot], outer.viewport.pixel_ratio
        true_x, true_y = x + outer.rounding[0], y + outer.rounding[1]
        x = snapped((true_x if node["flags"] & DRIFTS_X else x) + float(node["extent_x"]) * grid, grid)
        y = snapped((true_y if node["flags"] & DRIFTS_Y else y) + float(node["extent_y"]) * grid, grid)
        return (a, b, c, d, x, y), (true_x - x, true_y - y)

    def _update_nested(self, plan: Plan, depth: int) -> None:
        before, plan.nested, plan.has_sights = plan.nested, {}, False
        if depth == MAX_GROUP_DEPTH:
            self.too_deep = True
            return
        for slot in plan.nested_slots:
            settings, is_mask = self._mirror.settings_of(slot), slot == plan.settings["mask"]
            if not (settings["shown"] or is_mask):
                continue
            if plan.is_sized_for_another:
                self.size_for(plan)
            a, b, c, d, x, y, *color = self._mirror.world[slot].item()
            matrix, scissor, tint, pixel_ratio, snap = plan.viewport
            matrix = compose(matrix, (a, b, c, d, x, y))
            if plan.pan is not None:
                matrix = plan.pan.drifted(matrix, settings["drift"])
            if self.correction is not None and slot == self.correction[0]:
                zoom, _, _, _, x, y = self.correction[1]
                matrix = compose((zoom, 0.0, 0.0, zoom, x * pixel_ratio, y * pixel_ratio), matrix)
            matrix, rounding = self._snapped(slot, matrix, plan) if snap else (matrix, _NOT_ROUNDED)
            if settings["clip"] and not settings["inverted"]:
                x, y, width, height = settings["clip"]
                scissor = pixels_within(scissor, box_through(matrix, (x, y, x + width, y + height)))
            if settings["materials"]:  # they may read past an outer clip, which the painter applies afterwards
                scissor = self._whole_surface
            red, green, blue, alpha = WHITE if is_mask else map(float.__mul__, color, tint)
            # What applies to the content as one picture must not also apply to each node in it.
            blend = int(self._mirror.nodes["blend"][slot]) & BLEND_MASK
            if settings["materials"] or blend:
                tint, overall = WHITE, (red, green, blue, alpha)
            elif settings["whole"]:
                tint, overall = (red, green, blue, 1.0), (1.0, 1.0, 1.0, alpha)
            else:
                tint, overall = (red, green, blue, alpha), WHITE
            viewport = Viewport(matrix, scissor, tint, pixel_ratio, snap)
            if settings["view"] is None:
                nested = self._plan(slot, viewport, before.get(slot), depth + 1, rounding, plan.pan)
            else:
                nested, plan.has_sights = self._plan_view(slot, viewport, before.get(slot), depth + 1, rounding), True
                plan.changed |= nested is not before.get(slot)
            if nested is not None:
                nested.blend, nested.color = blend, overall
                nested.needs_surface = nested.is_isolated or nested.is_cut
                plan.nested[slot] = nested
                plan.changed |= nested.changed
