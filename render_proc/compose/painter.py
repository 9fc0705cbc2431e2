"""Walks a plan and its nested groups, and gives each the surfaces that its clip, fade or material needs."""

import itertools

import numpy as np

from render_proc.backends.interface import REPLACE, Backend, Cut, Shading, Surface
from render_proc.pipeline.cull import EDGE_PIXELS
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import WHITE, Matrix, Pixels, box_through, compose, invert, pixels_within, shifted

_ALL_OUTSIDE = 0.0, 0.0, 0.0, 0.0, -1.0, -1.0


class Painter:
    def __init__(self, mirror: Mirror, backend: Backend) -> None:
        self._mirror, self.backend = mirror, backend
        self.draw_calls = self.quads_drawn = self.quads_culled = 0

    def paint(self, plan: Plan, surface: Surface, within: Pixels | None = None) -> None:
        """`within` is the scissor of the group around it."""
        self.quads_drawn += plan.quads_drawn
        self.quads_culled += plan.quads_culled
        if plan.is_isolated:
            self._paint_isolated(plan, surface, within or plan.viewport.scissor)
        elif plan.is_cut:
            self._paint_cut(plan, surface)
        else:
            self._paint_content(plan, surface)

    def reset_counts(self) -> None:
        self.draw_calls = self.quads_drawn = self.quads_culled = 0

    def _paint_content(self, plan: Plan, surface: Surface) -> None:
        for has_quads, draws in itertools.groupby(plan.draws, lambda draw: draw.count > 0):
            if has_quads:
                self.draw_calls += self.backend.draw_quads(surface, plan, list(draws))
                continue
            for draw in draws:
                if not self._mirror.is_group(draw.slot):
                    self._paint_custom(draw.slot, plan, surface)
                elif draw.slot in plan.nested and draw.slot != plan.settings["mask"]:
                    self.paint(plan.nested[draw.slot], surface, plan.viewport.scissor)

    def _paint_custom(self, slot: int, plan: Plan, surface: Surface) -> None:
        a, b, c, d, x, y, *color = self._mirror.world[slot].item()
        red, green, blue, alpha = map(float.__mul__, color, plan.viewport.tint)
        matrix, index = compose(plan.viewport.matrix, (a, b, c, d, x, y)), self._mirror.content_index(slot)
        premultiplied = red * alpha, green * alpha, blue * alpha, alpha
        self.backend.draw_custom(surface, plan.viewport.scissor, index, matrix, premultiplied)
        self.draw_calls += 1

    def _paint_cut(self, plan: Plan, surface: Surface) -> None:
        """Draws on a copy of what is beneath, and goes toward that. Unlike a layer, this keeps every blend right."""
        left, bottom, right, top = box = self._pixels_touched(plan)
        if left >= right or bottom >= top or plan.color[3] <= 0:
            return
        backend = self.backend
        full = backend.borrow_surface(surface, box)
        backend.copy(full, box, surface)
        self._paint_content(plan, full)
        mask = backend.borrow_surface(surface, box) if plan.settings["mask"] else None
        if mask is not None:
            backend.clear(mask, box)
            if plan.settings["mask"] in plan.nested:
                self.paint(plan.nested[plan.settings["mask"]], mask)
        backend.mix(surface, box, full, Cut(plan.color[3], mask, _to_unit_square(plan), plan.settings["inverted"]))
        self.draw_calls += 1
        for borrowed in filter(None, (full, mask)):
            backend.return_surface(borrowed)

    def _pixels_touched(self, plan: Plan) -> Pixels:
        assert plan.view is not None
        bounds = self._mirror.bounds[plan.queue[plan.queue != plan.settings["mask"]]]
        bounds = bounds[~np.isnan(bounds[:, 0])]
        if not np.isfinite(bounds).all():
            return plan.viewport.scissor
        if not len(bounds):
            return 0, 0, 0, 0
        (left, bottom), (right, top) = bounds[:, :2].min(axis=0).tolist(), bounds[:, 2:].max(axis=0).tolist()
        left, bottom, right, top = box_through(
            shifted(plan.viewport.matrix, plan.view.origin), (left, bottom, right, top)
        )
        margin = EDGE_PIXELS + plan.view.slack
        return pixels_within(plan.viewport.scissor, (left - margin, bottom - margin, right + margin, top + margin))

    def _paint_isolated(self, plan: Plan, surface: Surface, within: Pixels) -> None:
        backend, ratio = self.backend, plan.viewport.pixel_ratio
        passes = [Shading(*each, ratio) for each in self._mirror.catalog.passes_of(plan.settings)]
        # A material may read and write anywhere; a mere blend matters only where there is content.
        box = (0, 0, *surface.size) if passes else self._pixels_touched(plan)
        picture = backend.borrow_surface(surface, box)
        if plan.settings["backdrop"]:
            backend.copy(picture, box, surface)
        else:
            backend.clear(picture, box)
        self._paint_content(plan, picture)
        for shading in passes[:-1]:
            result = backend.borrow_surface(surface, box)
            backend.clear(result, box)  # a shader may discard
            backend.cover(result, box, picture, WHITE, REPLACE, shading)
            backend.return_surface(picture)
            picture = result
        blend = REPLACE if plan.settings["backdrop"] else plan.blend
        backend.cover(surface, within if passes else box, picture, plan.color, blend, passes[-1] if passes else None)
        backend.return_surface(picture)
        self.draw_calls += max(1, len(passes))


def _to_unit_square(plan: Plan) -> Matrix | None:
    if not plan.has_odd_clip:
        return None
    x, y, width, height = plan.settings["clip"]
    return invert(compose(plan.viewport.matrix, (width, 0.0, 0.0, height, x, y))) or _ALL_OUTSIDE
