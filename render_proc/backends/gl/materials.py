"""Materials: finding each one's program, and giving it the material's textures and uniforms."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from render_proc.backends.effects import Blur, effect_of
from render_proc.backends.gl.api import GL
from render_proc.backends.gl.pages import Pages
from render_proc.backends.gl.programs import FIRST_MATERIAL_UNIT, MOST_TEXTURES, Program, Variant, glsl_file
from render_proc.backends.gl.surface import ARRAY
from render_proc.backends.interface import Failures
from render_proc.pipeline.catalog import MATERIAL, Catalog
from shm.protocol.errors import ProtocolError, ShaderError


class _UniformType(NamedTuple):
    numbers: int
    dtype: str
    upload: Callable[[int, int, Any], None]


def _matrix_upload(side: int) -> Callable[[int, int, Any], None]:
    upload = getattr(GL, f"glUniformMatrix{side}fv")
    return lambda location, count, values: upload(location, count, True, values)  # numpy's are row by row


_UNIFORM_TYPES = {
    **{
        int(getattr(GL, f"GL_{name}_VEC{size}" if size > 1 else f"GL_{name}")): _UniformType(
            size, dtype, getattr(GL, f"glUniform{size}{suffix}v")
        )
        for name, dtype, suffix in (
            ("FLOAT", "f4", "f"),
            ("BOOL", "f4", "f"),
            ("INT", "i4", "i"),
            ("UNSIGNED_INT", "u4", "ui"),
        )
        for size in (1, 2, 3, 4)
    },
    **{
        int(getattr(GL, f"GL_FLOAT_MAT{side}")): _UniformType(side * side, "f4", _matrix_upload(side))
        for side in (2, 3, 4)
    },
}


class _Shader:
    """The programs of all materials with the same source and the same names."""

    def __init__(self, source: str, texture_names: tuple[str, ...]) -> None:
        self._source, self._texture_names = source, texture_names
        self._code = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", " ", source)
        self._programs: dict[Variant, Program] = {}
        self._declared: dict[Program, dict[str, tuple[int, int]]] = {}
        self.error: ShaderError | None = None

    def program(self, variant: Variant) -> Program:
        if self.error is not None:
            raise self.error
        if variant not in self._programs:
            try:
                program = self._programs[variant] = Program(variant, self._source, self._texture_names)
            except ShaderError as error:
                self.error = error
                raise
            self._declared[program] = program.uniforms()
        return self._programs[variant]

    def set_uniforms(self, program: Program, uniforms: list[tuple[str, list[float]]]) -> None:
        declared = self._declared[program]
        for name, (_, kind) in declared.items():
            if kind not in _UNIFORM_TYPES and not name.startswith("t2d_"):
                raise ShaderError(
                    f"a material cannot set the type of its uniform {name!r}; "
                    f"pass a texture in `textures`, do not declare it, and call sample_texture({name}, uv)"
                )
        for name, values in uniforms:
            if name in declared and declared[name][1] in _UNIFORM_TYPES:
                length, (numbers, dtype, upload) = declared[name][0], _UNIFORM_TYPES[declared[name][1]]
                is_array = re.search(rf"\b{name}\s*\[|\]\s*{name}\b", self._code)
                if len(values) % numbers or not (is_array or len(values) == numbers):
                    raise ShaderError(f"the uniform {name!r} takes {numbers * length} numbers, not {len(values)}")
                with np.errstate(over="ignore", invalid="ignore"):
                    upload(program.at[name], min(length, len(values) // numbers), np.array(values).astype(dtype))
            elif not re.search(rf"\buniform\b[^;]*\b{re.escape(name)}\b", self._code):  # else it is just unused
                raise ShaderError(f"a material was given the uniform {name!r}, which its source does not declare")

    def close(self) -> None:
        for program in self._programs.values():
            program.close()


class Materials:
    def __init__(self, catalog: Catalog, pages: Pages, failures: Failures) -> None:
        self._catalog, self._pages, self._failures = catalog, pages, failures
        self._built_in: dict[Variant, Program] = {}
        self._shaders: dict[Any, _Shader] = {}
        self._users: Counter[Any] = Counter()
        self._keys: dict[int, Any] = {}
        self._broken: set[int] = set()
        self.blurs: dict[int, Blur] = {}  # these have no program of their own

    def built_in(self, variant: Variant) -> Program:
        if variant not in self._built_in:
            self._built_in[variant] = Program(variant)
        return self._built_in[variant]

    def define(self, index: int, fields: dict[str, Any]) -> None:
        if len(fields["textures"]) > MOST_TEXTURES or not 0 < fields["passes"] <= 64:
            raise ProtocolError("malformed frame: a material has too many textures or passes")
        try:
            effect = effect_of(fields)
        except ShaderError as error:
            self.release(index)
            self._broken.add(index)
            self._failures[index] = error
            return
        if isinstance(effect, Blur):
            self.release(index)
            self._failures.pop(index, None)
            self.blurs[index] = effect
            return
        source = glsl_file("color_matrix.glsl") if effect else fields["source"]
        # With the uniforms' names in the key, one material never inherits a value from another.
        key: tuple[Any, ...] = (
            source,
            *(tuple(name for name, _ in fields[part]) for part in ("textures", "uniforms")),
        )
        is_new, was_broken = self._keys.get(index) != key, index in self._broken
        if was_broken and not is_new and self._shaders[key].error is not None:
            return  # no new value mends the source
        self._failures.pop(index, None)
        self._users[key] += 1
        self.release(index)
        self._keys[index] = key
        if key not in self._shaders:
            self._shaders[key] = _Shader(source, key[1])
        if is_new or was_broken:
            self._pages.place_regions()
            self.use(index, Variant(), 1.0)  # so that a fault shows at once, even if its nodes are out of view

    def release(self, index: int) -> None:
        self._broken.discard(index)
        self.blurs.pop(index, None)
        if (key := self._keys.pop(index, None)) is None:
            return
        self._users[key] -= 1
        if not self._users[key]:
            del self._users[key]
            self._shaders.pop(key).close()

    def use(self, index: int, variant: Variant, pixel_ratio: float) -> Program | None:
        """Make the material's program current and ready. None if it is broken, which is then on record."""
        fields = self._catalog.get(index, MATERIAL)
        if fields is None or index in self._broken or index in self.blurs:
            return None
        pages = [self._pages.by_number.get(int(self._catalog.region_pages[region])) for region in fields["needs"]]
        shader = self._shaders[self._keys[index]]
        try:
            program = shader.program(
                variant._replace(mipmaps=variant.mipmaps or any(page and page.mipmaps for page in pages))
            )
            GL.glUseProgram(program.name)
            if program.material is not fields:
                program.material = None
                shader.set_uniforms(program, fields["uniforms"])
                program.material = fields
        except ShaderError as error:
            self._broken.add(index)
            self._failures[index] = error
            return None
        GL.glUniform1f(program.at["pixel_ratio"], pixel_ratio)
        if pages:
            GL.glUniform4fv(program.at["t2d_named"], 3 * (len(pages) + 1), self._pages.regions[[0, *fields["needs"]]])
            for unit, page in enumerate(pages, FIRST_MATERIAL_UNIT):
                GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
                GL.glBindTexture(ARRAY, (page or self._pages.blank).texture)
            GL.glActiveTexture(GL.GL_TEXTURE0)
        return program

    def close(self) -> None:
        for program in self._built_in.values():
            program.close()
        for shader in self._shaders.values():
            shader.close()
