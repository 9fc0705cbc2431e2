"""Walks a plan and its nested groups, and gives each the surfaces that its clip, fade or material needs."""

import itertools

import numpy as np

from render_proc.backends.gl.api import GL
from render_proc.backends.gl.custom import Customs, reset_state
from render_proc.backends.gl.materials import Materials
from render_proc.backends.gl.programs import FIRST_MATERIAL_UNIT, Program, Variant
from render_proc.backends.gl.quads import BLEND_FACTORS, Quads
from render_proc.backends.gl.surface import ARRAY, Surface, SurfacePool
from render_proc.backends.gl.tables import Tables
from render_proc.compose.images import Images
from render_proc.pipeline.cull import EDGE_PIXELS
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import WHITE, Pixels, box_through, compose, invert, pixels_within, shifted

_REPLACE = GL.GL_ONE, GL.GL_ZERO
_COVER = Variant(vertex="surface.vert")
_CUT = Variant(vertex="surface.vert", fragment="cut.frag")


class Painter:
    def __init__(self, mirror: Mirror, images: Images, materials: Materials, customs: Customs) -> None:
        self._mirror, self._materials, self._customs = mirror, materials, customs
        self.tables, self._quads, self._surfaces = Tables(mirror), Quads(images, materials), SurfacePool()
        self.draw_calls = self.quads_drawn = self.quads_culled = 0
        reset_state()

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

    def end_frame(self, plans: set[Plan]) -> None:
        """Free what belonged to groups that are gone."""
        self._quads.keep_only(plans)
        self._surfaces.age()
        self.draw_calls = self.quads_drawn = self.quads_culled = 0

    def rebind(self) -> None:
        """After a user's code has run."""
        self.tables.bind()
        self._quads.bind()

    def _paint_content(self, plan: Plan, surface: Surface) -> None:
        for has_quads, draws in itertools.groupby(plan.draws, lambda draw: draw.count > 0):
            if has_quads:
                surface.aim_at(plan.viewport.scissor)
                self.draw_calls += self._quads.draw(plan, list(draws), surface)
                continue
            for draw in draws:
                if not self._mirror.is_group(draw.slot):
                    self._paint_custom(draw.slot, plan, surface)
                elif draw.slot in plan.nested and draw.slot != plan.settings["mask"]:
                    self.paint(plan.nested[draw.slot], surface, plan.viewport.scissor)

    def _paint_custom(self, slot: int, plan: Plan, surface: Surface) -> None:
        a, b, c, d, x, y, *color = self._mirror.world[slot].item()
        red, green, blue, alpha = map(float.__mul__, color, plan.viewport.tint)
        surface.aim_at(plan.viewport.scissor)
        GL.glBlendFunc(*BLEND_FACTORS[0])
        index = self._mirror.content_index(slot)
        matrix = compose(plan.viewport.matrix, (a, b, c, d, x, y))
        self._customs.draw(index, matrix, (red * alpha, green * alpha, blue * alpha, alpha), surface.size)
        surface.reset_buffers()
        self.rebind()
        self.draw_calls += 1

    def _paint_cut(self, plan: Plan, surface: Surface) -> None:
        left, bottom, right, top = box = self._pixels_touched(plan)
        if left >= right or bottom >= top or plan.color[3] <= 0:
            return
        full = self._surfaces.borrow(surface.size)
        full.copy_from(surface, box)
        self._paint_content(plan, full)
        mask = self._surfaces.borrow(surface.size) if plan.settings["mask"] else None
        if mask is not None:
            mask.clear(box=box)
            if plan.settings["mask"] in plan.nested:
                self.paint(plan.nested[plan.settings["mask"]], mask)
        GL.glActiveTexture(GL.GL_TEXTURE0 + FIRST_MATERIAL_UNIT)
        GL.glBindTexture(ARRAY, (mask or full).texture)
        GL.glActiveTexture(GL.GL_TEXTURE0)

        a, b, c, d, x, y = 0.0, 0.0, 0.0, 0.0, 0.5, 0.5  # everywhere is inside
        if plan.has_odd_clip:
            x, y, width, height = plan.settings["clip"]
            to_unit = invert(compose(plan.viewport.matrix, (width, 0.0, 0.0, height, x, y)))
            a, b, c, d, x, y = to_unit or (0.0, 0.0, 0.0, 0.0, -1.0, -1.0)
        program = self._materials.built_in(_CUT)
        GL.glUseProgram(program.name)
        GL.glUniform3f(program.at["t2d_to_x"], a, c, x)
        GL.glUniform3f(program.at["t2d_to_y"], b, d, y)
        GL.glUniform1i(program.at["t2d_masked"], mask is not None)
        GL.glUniform1i(program.at["t2d_inverted"], plan.settings["inverted"])
        GL.glBlendFunc(GL.GL_SRC1_ALPHA, GL.GL_ONE_MINUS_SRC1_ALPHA)
        self._cover(surface, box, full, program, plan.color)
        for borrowed in filter(None, (full, mask)):
            self._surfaces.give_back(borrowed)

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
        passes = self._mirror.catalog.passes_of(plan.settings)
        # A material may read and write anywhere; a mere blend matters only where there is content.
        everywhere = 0, 0, *surface.size
        box = everywhere if passes else self._pixels_touched(plan)
        picture = self._surfaces.borrow(surface.size)
        if plan.settings["backdrop"]:
            picture.copy_from(surface, everywhere)
        else:
            picture.clear(box=box)
        self._paint_content(plan, picture)
        for material, number in passes[:-1]:
            result = self._surfaces.borrow(surface.size)
            result.clear()  # the shader may discard
            GL.glBlendFunc(*_REPLACE)
            self._cover(result, everywhere, picture, self._pass_program(plan, material, number), WHITE)
            self._surfaces.give_back(picture)
            picture = result
        program = self._pass_program(plan, *passes[-1] if passes else (0, 0))
        GL.glBlendFunc(*_REPLACE if plan.settings["backdrop"] else BLEND_FACTORS[plan.blend])
        self._cover(surface, within if passes else box, picture, program, plan.color)
        self._surfaces.give_back(picture)

    def _pass_program(self, plan: Plan, material: int, number: int) -> Program:
        program = self._materials.use(material, _COVER, plan.viewport.pixel_ratio) or self._materials.built_in(_COVER)
        GL.glUseProgram(program.name)
        GL.glUniform1i(program.at["pass_index"], number)
        return program

    def _cover(
        self, surface: Surface, box: Pixels, picture: Surface, program: Program, color: tuple[float, ...]
    ) -> None:
        surface.aim_at(box)
        GL.glBindTexture(ARRAY, picture.texture)
        GL.glUniform2f(program.at["t2d_size"], *surface.size)
        GL.glUniform4f(program.at["t2d_tint"], *color)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
        self.draw_calls += 1

    def close(self) -> None:
        for part in (self.tables, self._quads, self._surfaces):
            part.close()
