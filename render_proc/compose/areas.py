"""Which pixels a group can change, so that its fade, mask or effect costs no more than those."""

import math
from typing import NamedTuple

import numpy as np

from render_proc.backends.effects import Blur, effect_of
from render_proc.kernels.declare import Floats, Ints, kernel
from render_proc.pipeline.catalog import MATERIAL
from render_proc.pipeline.cull import EDGE_PIXELS
from render_proc.pipeline.mirror import IS_GROUP, Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import NOWHERE, Pixels, box_through, overlap, pixels_within, shifted, widened
from shm.protocol.errors import ShaderError

_FAR = 1 << 20  # more pixels than any surface spans
_EVERYWHERE = -_FAR, -_FAR, _FAR, _FAR


def _union(one: Pixels, other: Pixels) -> Pixels:
    if one is NOWHERE or other is NOWHERE:
        return other if one is NOWHERE else one
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


@kernel
def _enclose(mirror: Mirror, queue: Ints, box: Floats) -> None:
    """Puts in `box` the bounds of all that is queued, except groups."""
    bounds, traits = mirror.bounds, mirror.traits
    left = bottom = np.float32(np.inf)
    right = top = np.float32(-np.inf)
    for at in range(len(queue)):
        slot = np.uint32(queue[at])
        if not (traits[slot] & IS_GROUP or np.isnan(bounds[slot, 0])):
            left, bottom = min(left, bounds[slot, 0]), min(bottom, bounds[slot, 1])
            right, top = max(right, bounds[slot, 2]), max(top, bounds[slot, 3])
    box[0], box[1], box[2], box[3] = left, bottom, right, top


class Pass(NamedTuple):
    material: int
    pass_index: int
    reach: int  # how far it may read from a pixel that it writes
    fills: bool  # whether it may colour a pixel with nothing in reach


class Areas:
    """Answers are kept until `forget`, so that nested groups are measured once."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._box = np.zeros(4, np.float32)
        self._touched: dict[Plan, Pixels] = {}
        self._passes: dict[Plan, list[Pass]] = {}

    def forget(self) -> None:
        self._touched.clear()
        self._passes.clear()

    def touched(self, plan: Plan) -> Pixels:
        """A box around all that the group changes, with its own mask and materials."""
        if (box := self._touched.get(plan)) is not None:
            return box
        box, settings = self._content(plan), plan.settings
        if plan.is_isolated:
            for each in self.passes(plan):
                box = _EVERYWHERE if each.fills or settings["backdrop"] else widened(box, each.reach)
        elif settings["mask"] and not settings["inverted"]:
            mask = plan.nested.get(settings["mask"])
            box = overlap(box, self.touched(mask)) if mask else NOWHERE
        self._touched[plan] = box
        return box

    def passes(self, plan: Plan) -> list[Pass]:
        if plan not in self._passes:
            ratio, passes = plan.viewport.pixel_ratio, self._mirror.catalog.passes_of(plan.settings)
            self._passes[plan] = [Pass(index, number, *self._spread(index, ratio)) for index, number in passes]
        return self._passes[plan]

    def _spread(self, material: int, pixel_ratio: float) -> tuple[int, bool]:
        fields = self._mirror.catalog.get(material, MATERIAL)
        try:
            effect = effect_of(fields) if fields else None
        except ShaderError:  # the back end reports it, and draws the group without it
            return 0, False
        if effect is None:
            return _FAR, True
        return (effect.kernel(pixel_ratio).reach, False) if isinstance(effect, Blur) else (0, effect.offset[3] > 0)

    def _content(self, plan: Plan) -> Pixels:
        assert plan.view is not None
        matrix, scissor = plan.viewport.matrix, plan.viewport.scissor
        if plan.is_sized_for_another:
            return scissor
        _enclose(self._mirror, plan.queue, self._box)
        left, bottom, right, top = self._box.tolist()
        if left > right:
            box = NOWHERE
        elif math.isfinite(left + bottom + right + top):
            left, bottom, right, top = box_through(shifted(matrix, plan.view.origin), (left, bottom, right, top))
            margin = EDGE_PIXELS + plan.view.slack
            box = pixels_within(scissor, (left - margin, bottom - margin, right + margin, top + margin))
            box = overlap(box, scissor)
        else:
            return scissor
        for slot, nested in plan.nested.items():
            if slot != plan.settings["mask"]:
                box = _union(box, overlap(self.touched(nested), scissor))
        return box
