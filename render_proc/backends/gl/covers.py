"""Draws one surface over another: the last step of a clip, a fade, a blend or a group's material."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.effects import BlurKernel, halved
from render_proc.backends.gl.api import GL
from render_proc.backends.gl.materials import Materials
from render_proc.backends.gl.programs import FIRST_MATERIAL_UNIT, Program, Variant
from render_proc.backends.gl.quads import BLEND_FACTORS
from render_proc.backends.gl.surface import ARRAY, Surface
from render_proc.backends.gl.surface_pool import SurfacePool
from render_proc.backends.interface import REPLACE, Cut, Shading
from render_proc.pipeline.viewport import WHITE, Pixels, Tint, overlap, widened

_MATERIAL = Variant(vertex="surface.vert")
_PLAIN, _CUT, _HALVE, _CONVOLVE = (
    Variant(vertex="cover.vert", fragment=f"{name}.frag") for name in ("cover", "cut", "halve", "convolve")
)
_ALL_INSIDE = 0.0, 0.0, 0.0, 0.0, 0.5, 0.5


class Covers:
    def __init__(self, materials: Materials, surfaces: SurfacePool) -> None:
        self._materials, self._surfaces = materials, surfaces

    def mix(self, surface: Surface, box: Pixels, picture: Surface, cut: Cut) -> None:
        """Dual-source blending would do a mask in one draw, but several drivers get it wrong."""
        surface.fill_next(box)
        if cut.mask is None and cut.to_unit_square is None and not cut.inverted:
            self._use(_PLAIN, picture, box, WHITE)
            GL.glBlendColor(0, 0, 0, cut.share)
            _draw((GL.GL_CONSTANT_ALPHA, GL.GL_ONE_MINUS_CONSTANT_ALPHA))
            return
        program, mask = self._use(_CUT, picture, box, (1.0, 1.0, 1.0, cut.share)), cut.mask or picture
        GL.glActiveTexture(GL.GL_TEXTURE0 + FIRST_MATERIAL_UNIT)
        GL.glBindTexture(ARRAY, mask.texture)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        a, b, c, d, x, y = cut.to_unit_square or _ALL_INSIDE
        GL.glUniform2f(program.at["t2d_origin"], *surface.origin)
        GL.glUniform3f(program.at["t2d_to_x"], a, c, x)
        GL.glUniform3f(program.at["t2d_to_y"], b, d, y)
        GL.glUniform4f(program.at["t2d_to_mask"], *_to_texels(mask))
        GL.glUniform1i(program.at["t2d_masked"], cut.mask is not None)
        GL.glUniform1i(program.at["t2d_inverted"], cut.inverted)
        for adds, factors in enumerate([(GL.GL_ZERO, GL.GL_ONE_MINUS_SRC_ALPHA), (GL.GL_ONE, GL.GL_ONE)]):
            GL.glUniform1i(program.at["t2d_adds"], adds)
            _draw(factors)

    def cover(
        self, surface: Surface, box: Pixels, picture: Surface, tint: Tint, blend: int, shading: Shading | None
    ) -> None:
        if shading and (blur := self._materials.blurs.get(shading.material)):
            self._blur(surface, box, picture, tint, blend, blur.kernel(shading.pixel_ratio))
            return
        if shading and (program := self._materials.use(shading.material, _MATERIAL, shading.pixel_ratio)):
            (left, bottom, right, top), (x, y) = box, picture.origin
            GL.glBindTexture(ARRAY, picture.texture)
            GL.glUniform1i(program.at["pass_index"], shading.pass_index)
            GL.glUniform2f(program.at["t2d_origin"], *surface.origin)
            GL.glUniform3f(program.at["t2d_size"], *picture.stored, picture.storage.top_first)
            GL.glUniform4f(program.at["t2d_source"], left - x, bottom - y, right - x, top - y)
            GL.glUniform4f(program.at["t2d_tint"], *tint)
        else:
            self._use(_PLAIN, picture, box, tint)
        surface.fill_next(box)
        _draw(BLEND_FACTORS[blend])

    def _blur(
        self, surface: Surface, box: Pixels, picture: Surface, tint: Tint, blend: int, kernel: BlurKernel
    ) -> None:
        """By the steps that backends/effects.py lays down. `held` is the part of `source` that holds the picture."""
        source, held = picture, overlap(widened(box, kernel.reach), (0, 0, *picture.size))
        for _ in range(kernel.halvings):
            half = halved(held)
            program = self._use(_HALVE, source, [2 * edge for edge in half], WHITE)
            _keep_within(program, source, held)
            source, held = self._filter(source, half, picture), half
        self._use_convolve(source, held, held, kernel, 0, WHITE)
        source = self._filter(source, held, picture)
        if kernel.halvings:
            self._use_convolve(source, held, held, kernel, 1, WHITE)
            source = self._filter(source, held, picture)
            self._use(_PLAIN, source, [edge / (1 << kernel.halvings) for edge in box], tint)
        else:
            self._use_convolve(source, held, box, kernel, 1, tint)
        surface.fill_next(box)
        GL.glBindTexture(ARRAY, source.texture)
        _draw(BLEND_FACTORS[blend])
        self._surfaces.give_back(source)

    def _filter(self, source: Surface, box: Pixels, picture: Surface) -> Surface:
        """Run the current program from `source` into a new surface. `source` goes back, unless it is the picture."""
        result = self._surfaces.borrow_for_filter(box)
        result.fill_next(box)
        GL.glBindTexture(ARRAY, source.texture)  # making a surface binds its own
        GL.glDisable(GL.GL_BLEND)
        _draw(BLEND_FACTORS[REPLACE])
        GL.glEnable(GL.GL_BLEND)
        if source is not picture:
            self._surfaces.give_back(source)
        return result

    def _use_convolve(
        self, source: Surface, held: Pixels, box: Pixels, kernel: BlurKernel, axis: int, tint: Tint
    ) -> None:
        program, taps = self._use(_CONVOLVE, source, box, tint), _taps(kernel.weights)
        _keep_within(program, source, held)
        GL.glUniform2f(program.at["t2d_axis"], 1 - axis, axis)
        GL.glUniform1i(program.at["t2d_tap_count"], len(taps))
        GL.glUniform2fv(program.at["t2d_taps"], len(taps), taps)

    def _use(self, variant: Variant, picture: Surface, part: Sequence[float], tint: Tint) -> Program:
        """Ready a program to stretch `part` of the picture over clip space."""
        program = self._materials.built_in(variant)
        GL.glUseProgram(program.name)
        GL.glBindTexture(ARRAY, picture.texture)
        GL.glUniform4f(program.at["t2d_source"], *picture.texture_box(part))
        GL.glUniform4f(program.at["t2d_tint"], *tint)
        return program


def _to_texels(surface: Surface) -> tuple[int, int, int, int]:
    """The factors, then the offsets, that turn the surface's pixels into its texture's."""
    x, y = surface.origin
    return (1, -1, -x, surface.stored[1] + y) if surface.storage.top_first else (1, 1, -x, -y)


def _keep_within(program: Program, source: Surface, held: Pixels) -> None:
    left, bottom, right, top = source.texture_box((held[0] + 0.5, held[1] + 0.5, held[2] - 0.5, held[3] - 0.5))
    GL.glUniform4f(program.at["t2d_limits"], left, min(bottom, top), right, max(bottom, top))
    GL.glUniform2f(program.at["t2d_texel"], 1 / source.stored[0], 1 / source.stored[1])


@functools.lru_cache(256)
def _taps(weights: tuple[float, ...]) -> NDArray[np.float32]:
    """Offsets and weights for one side. A tap between two texels reads both, and the sides share the centre."""
    side = np.array([weights[0] / 2, *weights[1:], *[0.0] * (len(weights) % 2)]).reshape(-1, 2)
    totals = side.sum(axis=1)
    return np.column_stack([2 * np.arange(len(side)) + side[:, 1] / totals, totals]).astype(np.float32)


def _draw(blend_factors: tuple[int, int]) -> None:
    GL.glBlendFunc(*blend_factors)
    GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
