"""Draws one surface over another: the last step of a clip, a fade, a blend or a group's material."""

from render_proc.backends.gl.api import GL
from render_proc.backends.gl.materials import Materials
from render_proc.backends.gl.programs import FIRST_MATERIAL_UNIT, Program, Variant
from render_proc.backends.gl.quads import BLEND_FACTORS
from render_proc.backends.gl.surface import ARRAY, Surface
from render_proc.backends.interface import Cut, Shading
from render_proc.pipeline.viewport import Pixels, Tint

_COVER = Variant(vertex="surface.vert")
_CUT = Variant(vertex="surface.vert", fragment="cut.frag")
_ALL_INSIDE = 0.0, 0.0, 0.0, 0.0, 0.5, 0.5


class Covers:
    def __init__(self, materials: Materials) -> None:
        self._materials = materials

    def mix(self, surface: Surface, box: Pixels, picture: Surface, cut: Cut) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + FIRST_MATERIAL_UNIT)
        GL.glBindTexture(ARRAY, (cut.mask or picture).texture)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        a, b, c, d, x, y = cut.to_unit_square or _ALL_INSIDE
        program = self._materials.built_in(_CUT)
        GL.glUseProgram(program.name)
        GL.glUniform3f(program.at["t2d_to_x"], a, c, x)
        GL.glUniform3f(program.at["t2d_to_y"], b, d, y)
        GL.glUniform1i(program.at["t2d_masked"], cut.mask is not None)
        GL.glUniform1i(program.at["t2d_inverted"], cut.inverted)
        GL.glBlendFunc(GL.GL_SRC1_ALPHA, GL.GL_ONE_MINUS_SRC1_ALPHA)
        _draw(surface, box, picture, program, (1.0, 1.0, 1.0, cut.share))

    def cover(
        self, surface: Surface, box: Pixels, picture: Surface, tint: Tint, blend: int, shading: Shading | None
    ) -> None:
        material, pass_index, pixel_ratio = shading or (0, 0, 1.0)
        program = self._materials.use(material, _COVER, pixel_ratio) or self._materials.built_in(_COVER)
        GL.glUseProgram(program.name)
        GL.glUniform1i(program.at["pass_index"], pass_index)
        GL.glBlendFunc(*BLEND_FACTORS[blend])
        _draw(surface, box, picture, program, tint)


def _draw(surface: Surface, box: Pixels, picture: Surface, program: Program, tint: Tint) -> None:
    surface.aim_at(box)
    GL.glBindTexture(ARRAY, picture.texture)
    GL.glUniform2f(program.at["t2d_size"], *surface.size)
    GL.glUniform4f(program.at["t2d_tint"], *tint)
    GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
