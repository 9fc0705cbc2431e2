"""Draw: issues a plan's draws, changing only the GL state that differs from one to the next."""

import math

import numpy as np

from render_proc.backends.gl.api import GL, address, create, delete, driver
from render_proc.backends.gl.features import MESHES, STRIPS, Splitter
from render_proc.backends.gl.materials import Materials
from render_proc.backends.gl.pages import Pages
from render_proc.backends.gl.programs import Program, Variant
from render_proc.backends.gl.strips import Strips
from render_proc.backends.gl.surface import ARRAY, Surface
from render_proc.backends.gl.tables import BufferTexture
from render_proc.pipeline.batch import Draw
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.planner import Plan
from render_proc.pipeline.viewport import shifted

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
_QUADS_PER_FLUSH = 1024


def _draw_range(program: Program, first: int, count: int, slot: int) -> None:
    instances = -(-count // _QUADS_PER_INSTANCE)
    each = -(-count // instances)
    GL.glUniform4i(program.at["t2d_range"], first, count, each, slot)
    GL.glDrawElementsInstanced(GL.GL_TRIANGLES, 6 * each, GL.GL_UNSIGNED_SHORT, None, instances)


def _draw_in_parts(program: Program, first: int, count: int, slot: int) -> None:
    """llvmpipe shades vertices on the calling thread. Its other threads rest until a flush hands them those."""
    for start in range(0, count, _QUADS_PER_FLUSH):
        if start:
            GL.glFlush()
        _draw_range(program, first + start, min(_QUADS_PER_FLUSH, count - start), slot)


class Quads:
    def __init__(self, mirror: Mirror, pages: Pages, materials: Materials) -> None:
        self._pages, self._materials = pages, materials
        self._is_llvmpipe = driver().startswith("llvmpipe")
        self._vertex_array, self._indices = create("VertexArrays"), create("Buffers")
        self._entries: dict[Plan, tuple[BufferTexture, object]] = {}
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

    def draw(self, plan: Plan, draws: list[Draw], surface: Surface) -> int:
        """Draw onto the bound `surface`. Returns the number of draw calls."""
        self._bind_entries(plan)
        assert plan.view is not None
        a, b, c, d, x, y = shifted(plan.viewport.matrix, plan.view.origin)
        _, _, tint, pixel_ratio, snap = plan.viewport
        grid = pixel_ratio * snap
        snapping = math.remainder(x, max(grid, 1)), math.remainder(y, max(grid, 1)), grid
        program: Program | None = None
        this_call, calls, page = object(), 0, None
        last_shader, last_page, last_blend = None, -1, -1
        for draw in draws:
            page_number, material, blend, _, end, _, slot = draw
            if page_number != last_page:
                last_page, page = page_number, self._pages.by_number.get(page_number)
                # A shape takes any page, which might be the very target that it is drawn into.
                GL.glBindTexture(ARRAY, (page if page and page is not surface else self._pages.blank).texture)
            if blend != last_blend:
                last_blend = blend
                GL.glBlendFunc(*BLEND_FACTORS[blend])
            for count, features in self._split(draw, plan.entries, plan.view):
                first, end = end, end + count
                shader = material, features, bool(page and page.mipmaps)
                if shader != last_shader:
                    last_shader, variant = shader, Variant(features=features, mipmaps=shader[2])
                    if material:
                        program = self._materials.use(material, variant, pixel_ratio)
                    else:
                        program = self._materials.built_in(variant)
                        GL.glUseProgram(program.name)
                    if program is not None and program.group is not this_call:
                        program.group = this_call
                        GL.glUniform4f(program.at["t2d_axes"], a, b, c, d)
                        GL.glUniform4f(program.at["t2d_shift"], x, y, 2 / surface.size[0], 2 / surface.size[1])
                        GL.glUniform4f(program.at["t2d_tint"], *tint)
                        GL.glUniform2f(program.at["t2d_origin"], *surface.origin)
                        GL.glUniform4f(program.at["t2d_snap"], *snapping, pixel_ratio)
                if program is not None and features & STRIPS:
                    calls += self._draw_strips(program, plan, first, end)
                elif program is not None:
                    in_parts = self._is_llvmpipe and not features & MESHES
                    (_draw_in_parts if in_parts else _draw_range)(program, first, count, slot)
                    calls += 1
        return calls

    def _draw_strips(self, program: Program, plan: Plan, first: int, end: int) -> int:
        calls = 0
        for entries, masks in self._strips(plan.entries[first:end], plan.viewport):
            self._strip_entries.replace(entries)
            self._strip_entries.bind()
            self._masks.replace(masks)
            _draw_range(program, 0, len(entries), 0)
            calls += 1
        self._bind_entries(plan)
        return calls

    def _bind_entries(self, plan: Plan) -> None:
        buffer, uploaded = self._entries.get(plan) or (BufferTexture("t2d_entries", GL.GL_RG32I), None)
        if uploaded is not plan.entries:
            buffer.replace(plan.entries)
            self._entries[plan] = buffer, plan.entries
        buffer.bind()

    def keep_only(self, plans: set[Plan]) -> None:
        for plan in self._entries.keys() - plans:
            self._entries.pop(plan)[0].close()

    def close(self) -> None:
        self.keep_only(set())
        self._strip_entries.close()
        self._masks.close()
        delete("Buffers", self._indices)
        delete("VertexArrays", self._vertex_array)
