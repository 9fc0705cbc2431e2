"""Walks a plan and its nested groups, and gives each the surfaces that its clip, fade or material needs."""

from collections.abc import Callable

from render_proc.backends.interface import REPLACE, Backend, Cut, Shading, Stretch, Surface
from render_proc.compose.areas import Areas
from render_proc.pipeline.batch import Draw
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import NOWHERE, WHITE, Matrix, Pixels, compose, invert, overlap, widened

_ALL_OUTSIDE = 0.0, 0.0, 0.0, 0.0, -1.0, -1.0


class Painter:
    def __init__(self, mirror: Mirror, backend: Backend, size_for: Callable[[Plan], None]) -> None:
        self._size_for = size_for
        self._mirror, self.backend, self._areas = mirror, backend, Areas(mirror)
        self.draw_calls = self.quads_drawn = self.quads_culled = 0

    def paint(self, plan: Plan, surface: Surface) -> None:
        """The screen's or a target's group."""
        if plan.commands or plan.needs_surface:
            self._paint(plan, surface, plan.viewport.scissor)
            self._areas.forget()
        else:
            waiting: list[Stretch] = []
            self._add_group(plan, waiting, surface)
            self._draw_quads(waiting, surface)

    def reset_counts(self) -> None:
        self.draw_calls = self.quads_drawn = self.quads_culled = 0

    def _paint(self, plan: Plan, surface: Surface, within: Pixels) -> None:
        """Only the pixels `within` matter: the rest are outside an outer clip, or a borrowed surface's box."""
        self.quads_drawn += plan.quads_drawn
        self.quads_culled += plan.quads_culled
        if not plan.needs_surface:
            self._paint_content(plan, surface, within)
        elif plan.is_isolated or _fades_as_a_layer(plan):
            self._paint_isolated(plan, surface, within)
        else:
            self._paint_cut(plan, surface, within)

    def _paint_content(self, plan: Plan, surface: Surface, within: Pixels) -> None:
        """Its own quads, and those of the groups in it that are only a scissor, go to the back end together."""
        draws, start, mask = plan.draws, 0, plan.settings["mask"]
        waiting: list[Stretch] = []
        if plan.nested:
            within = overlap(within, plan.viewport.scissor)
        for at, slot in plan.commands:
            if start < at:
                self._add_quads(plan, draws[start:at], waiting, surface)
            nested, start = plan.nested.get(slot), at + 1
            if nested is None:
                if not self._mirror.is_group(slot):
                    self._draw_quads(waiting, surface)
                    self._paint_custom(slot, plan, surface)
            elif slot == mask:
                continue
            elif nested.commands or nested.needs_surface:
                self._draw_quads(waiting, surface)
                self._paint(nested, surface, within)
            else:
                self._add_group(nested, waiting, surface)
        if start < len(draws):
            self._add_quads(plan, draws[start:], waiting, surface)
        self._draw_quads(waiting, surface)

    def _add_group(self, plan: Plan, waiting: list[Stretch], surface: Surface) -> None:
        """One that is nothing but quads and a scissor."""
        self.quads_drawn += plan.quads_drawn
        self.quads_culled += plan.quads_culled
        if plan.draws:
            self._add_quads(plan, plan.draws, waiting, surface)

    def _add_quads(self, plan: Plan, draws: list[Draw], waiting: list[Stretch], surface: Surface) -> None:
        if plan.space.has_screen_sizes and plan.is_sized_for_another:
            self._draw_quads(waiting, surface)
            self._size_for(plan)
        waiting.append((plan, draws))

    def _draw_quads(self, waiting: list[Stretch], surface: Surface) -> None:
        if waiting:
            self.draw_calls += self.backend.draw_quads(surface, waiting)
            waiting.clear()

    def _paint_custom(self, slot: int, plan: Plan, surface: Surface) -> None:
        if plan.is_sized_for_another:
            self._size_for(plan)
        a, b, c, d, x, y, *color = self._mirror.world[slot].item()
        red, green, blue, alpha = map(float.__mul__, color, plan.viewport.tint)
        matrix, index = compose(plan.viewport.matrix, (a, b, c, d, x, y)), self._mirror.content_index(slot)
        premultiplied = red * alpha, green * alpha, blue * alpha, alpha
        self.backend.draw_custom(surface, plan.viewport.scissor, index, matrix, premultiplied)
        self.draw_calls += 1

    def _paint_cut(self, plan: Plan, surface: Surface, within: Pixels) -> None:
        """Draws on a copy of what is beneath, and goes toward that. Unlike a layer, this keeps every blend right."""
        box = overlap(self._areas.touched(plan), within)
        if box is NOWHERE or plan.color[3] <= 0:
            return
        backend, area = self.backend, _with_backdrops(plan, surface, box)
        full = backend.borrow_surface(surface, area)
        backend.copy(full, area, surface)
        self._paint_content(plan, full, area)
        mask = backend.borrow_surface(surface, area) if plan.settings["mask"] else None
        if mask is not None:
            backend.clear(mask, area)
            if plan.settings["mask"] in plan.nested:
                self._paint(plan.nested[plan.settings["mask"]], mask, area)
        backend.mix(surface, box, full, Cut(plan.color[3], mask, _to_unit_square(plan), plan.settings["inverted"]))
        self.draw_calls += 1
        backend.return_surface(full)
        if mask is not None:
            backend.return_surface(mask)

    def _paint_isolated(self, plan: Plan, surface: Surface, within: Pixels) -> None:
        box = overlap(self._areas.touched(plan), within)
        if box is NOWHERE:
            return
        backend, passes, whole = self.backend, self._areas.passes(plan), (0, 0, *surface.size)
        shadings = [Shading(each.material, each.pass_index, plan.viewport.pixel_ratio) for each in passes]
        # Each picture spans what the passes after it will read.
        reach = sum(each.reach for each in passes)
        area = _with_backdrops(plan, surface, overlap(widened(box, reach), whole))
        picture = backend.borrow_surface(surface, area)
        if plan.settings["backdrop"]:
            backend.copy(picture, area, surface)
        else:
            backend.clear(picture, area)
        self._paint_content(plan, picture, area)
        for each, shading in zip(passes[:-1], shadings, strict=False):
            reach -= each.reach
            area = overlap(widened(box, reach), whole)
            result = backend.borrow_surface(surface, area)
            backend.clear(result, area)  # a shader may discard
            backend.cover(result, area, picture, WHITE, REPLACE, shading)
            backend.return_surface(picture)
            picture = result
        blend = REPLACE if plan.settings["backdrop"] else plan.blend
        backend.cover(surface, box, picture, plan.color, blend, shadings[-1] if passes else None)
        backend.return_surface(picture)
        self.draw_calls += max(1, len(passes))


def _fades_as_a_layer(plan: Plan) -> bool:
    """Plain content looks the same drawn on a clear surface, which spares reading back what lies beneath."""
    if not 0 < plan.color[3] < 1 or plan.nested or plan.settings["mask"] or plan.has_odd_clip:
        return False
    return not plan.settings["backdrop"] and all(draw.count and not draw.blend for draw in plan.draws)


def _with_backdrops(plan: Plan, surface: Surface, box: Pixels) -> Pixels:
    """`box`, unless a group inside shades what lies beneath it, and so may read all of the surface."""
    if plan.nested and any(each.settings["backdrop"] and each.is_isolated for each in plan.with_nested()):
        return 0, 0, *surface.size
    return box


def _to_unit_square(plan: Plan) -> Matrix | None:
    if not plan.has_odd_clip:
        return None
    x, y, width, height = plan.settings["clip"]
    return invert(compose(plan.viewport.matrix, (width, 0.0, 0.0, height, x, y))) or _ALL_OUTSIDE
