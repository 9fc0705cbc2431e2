"""Draw: issues a plan's draws, changing only the GL state that differs from one to the next."""

import functools
import math
from array import array
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from render_proc.backends.gl.api import GL, QUICK, address, create, delete, driver
from render_proc.backends.gl.features import MESHES, STRIPS, Splitter
from render_proc.backends.gl.materials import Materials
from render_proc.backends.gl.pages import Pages
from render_proc.backends.gl.programs import Program, Variant
from render_proc.backends.gl.strips import Strips
from render_proc.backends.gl.surface import ARRAY, Surface
from render_proc.backends.gl.tables import BufferTexture
from render_proc.backends.interface import Stretch
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import NOWHERE, shifted

# In the order of `rows.BLENDS`, then REPLACE, for premultiplied colours.
BLEND_FACTORS = (
    (GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA),
    (GL.GL_ONE, GL.GL_ONE),
    (GL.GL_DST_COLOR, GL.GL_ONE_MINUS_SRC_ALPHA),
    (GL.GL_ONE, GL.GL_ONE_MINUS_SRC_COLOR),
    (GL.GL_ONE, GL.GL_ZERO),
)
# A draw is instances of up to this many quads: GPUs run tiny instances poorly, and indices stay 16-bit.
_QUADS_PER_INSTANCE = 8192
_TRIANGLES, _UNSIGNED_SHORT = int(GL.GL_TRIANGLES), int(GL.GL_UNSIGNED_SHORT)
_QUADS_PER_FLUSH = 1024


@functools.cache
def _variant(features: int, mipmaps: bool) -> Variant:
    return Variant(features=features, mipmaps=mipmaps)


def _draw_range(program: Program, first: int, count: int, slot: int) -> None:
    instances, each = 1, count
    if count > _QUADS_PER_INSTANCE:
        instances = -(-count // _QUADS_PER_INSTANCE)
        each = -(-count // instances)
    if program.range != (wanted := (first, count, each, slot)):
        program.range = wanted
        QUICK.glUniform4i(program.at["t2d_range"], first, count, each, slot)
    QUICK.glDrawElementsInstanced(_TRIANGLES, 6 * each, _UNSIGNED_SHORT, None, instances)


def _draw_in_parts(program: Program, first: int, count: int, slot: int) -> None:
    """llvmpipe shades vertices on the calling thread. Its other threads rest until a flush hands them those."""
    for start in range(0, count, _QUADS_PER_FLUSH):
        if start:
            GL.glFlush()
        _draw_range(program, first + start, min(_QUADS_PER_FLUSH, count - start), slot)


class _Group:
    """What GL is given of a plan. It lasts from frame to frame, as a scene may have a thousand that keep still."""

    def __init__(self) -> None:
        self.buffer = BufferTexture("t2d_entries", GL.GL_RG32I)
        self.entries: object = None  # those in the buffer
        self.placed_for: object = None
        self.scissor, self.uniforms = NOWHERE, b""

    def place(self, plan: Plan, surface: Surface) -> None:
        assert plan.view is not None
        matrix, scissor, tint, pixel_ratio, snap = plan.viewport
        *axes, x, y = shifted(matrix, plan.view.origin)
        grid, (width, height) = pixel_ratio * snap, surface.size
        snapping = math.remainder(x, max(grid, 1)), math.remainder(y, max(grid, 1)), grid, pixel_ratio
        self.uniforms = bytes(array("f", (*axes, x, y, 2 / width, 2 / height, *tint, *snapping)))
        self.scissor = surface.scissor_for(scissor)


class Quads:
    def __init__(self, mirror: Mirror, pages: Pages, materials: Materials) -> None:
        self._pages, self._materials = pages, materials
        self._is_llvmpipe = driver().startswith("llvmpipe")
        self._vertex_array, self._indices = create("VertexArrays"), create("Buffers")
        self._groups: defaultdict[Plan, _Group] = defaultdict(_Group)
        self._split, self._strips = Splitter(mirror), Strips(mirror)
        self._strip_entries = BufferTexture("t2d_entries", GL.GL_RGBA32I)
        self._masks = BufferTexture("t2d_masks", GL.GL_R8)
        indices = (4 * np.arange(_QUADS_PER_INSTANCE)[:, None] + [0, 1, 2, 2, 1, 3]).astype(np.uint16)
        self.bind()
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, indices.nbytes, address(indices), GL.GL_STATIC_DRAW)

    def bind(self) -> None:
        GL.glBindVertexArray(self._vertex_array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._indices)
        if self._masks.rows:
            self._masks.bind()

    def draw(self, stretches: Sequence[Stretch], surface: Surface) -> int:
        """Returns the number of draw calls."""
        surface.aim()
        program: Program | None = None
        calls, page, mipmaps, layout = 0, None, False, (surface.size, surface.origin, surface.part)
        last_shader, last_page, last_blend = None, -1, -1
        for plan, draws in stretches:
            group, view = self._groups[plan], plan.view
            assert view is not None
            if group.placed_for != (placed_for := (plan.viewport, view.origin, layout)):
                group.place(plan, surface)
                group.placed_for = placed_for
            if group.entries is not plan.entries:
                group.buffer.replace(plan.entries)
                group.entries = plan.entries
            group.buffer.bind()
            QUICK.glScissor(*group.scissor)
            for draw in draws:
                page_number, material, blend, shaped, end, quads, slot = draw
                if page_number != last_page:
                    last_page, page = page_number, self._pages.by_number.get(page_number)
                    mipmaps = page is not None and page.mipmaps
                    # A shape takes any page, which might be the very target that it is drawn into.
                    QUICK.glBindTexture(ARRAY, (page if page and page is not surface else self._pages.blank).texture)
                if blend != last_blend:
                    last_blend = blend
                    QUICK.glBlendFunc(*BLEND_FACTORS[blend])
                for count, features in self._split(draw, plan.entries, view) if shaped else ((quads, 0),):
                    first, end = end, end + count
                    if last_shader != (shader := (material, features, mipmaps)):
                        last_shader, program = shader, self._use(*shader, plan.viewport.pixel_ratio, surface)
                    if program is None:
                        continue
                    if program.group != group.uniforms:
                        program.group = group.uniforms
                        QUICK.glUniform4fv(program.at["t2d_group"], 4, group.uniforms)
                    if features & STRIPS:
                        calls += self._draw_strips(program, plan, first, end)
                        continue
                    in_parts = count > _QUADS_PER_FLUSH and self._is_llvmpipe and not features & MESHES
                    (_draw_in_parts if in_parts else _draw_range)(program, first, count, slot)
                    calls += 1
        return calls

    def _use(self, material: int, features: int, mipmaps: bool, pixel_ratio: float, surface: Surface) -> Program | None:
        variant = _variant(features, mipmaps)
        program = self._materials.use(material, variant, pixel_ratio) if material else self._materials.built_in(variant)
        if program is not None:
            QUICK.glUseProgram(program.name)
            if program.origin != surface.origin:
                program.origin = surface.origin
                GL.glUniform2f(program.at["t2d_origin"], *surface.origin)
        return program

    def _draw_strips(self, program: Program, plan: Plan, first: int, end: int) -> int:
        calls = 0
        for entries, masks in self._strips(plan.entries[first:end], plan.viewport):
            self._strip_entries.replace(entries)
            self._strip_entries.bind()
            self._masks.replace(masks)
            _draw_range(program, 0, len(entries), 0)
            calls += 1
        self._groups[plan].buffer.bind()
        return calls

    def keep_only(self, plans: set[Plan]) -> None:
        for plan in self._groups.keys() - plans:
            self._groups.pop(plan).buffer.close()

    def close(self) -> None:
        self.keep_only(set())
        self._strip_entries.close()
        self._masks.close()
        delete("Buffers", self._indices)
        delete("VertexArrays", self._vertex_array)
