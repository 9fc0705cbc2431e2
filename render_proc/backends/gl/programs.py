"""Shader programs, put together from the files in glsl/ and compiled when first needed."""

import ctypes
import functools
import re
from collections.abc import Callable, Sequence
from importlib import resources
from typing import NamedTuple

from render_proc.backends.gl.api import GL, integer, live_objects
from render_proc.backends.gl.features import FEATURE_NAMES
from render_proc.backends.gl.tables import LATER_UNITS, UNITS
from shm.protocol.errors import ShaderError

FIRST_MATERIAL_UNIT = len(UNITS)
MOST_TEXTURES = 16 - FIRST_MATERIAL_UNIT
_SAMPLER_UNITS = {
    **UNITS,
    **LATER_UNITS,
    "t2d_mask": FIRST_MATERIAL_UNIT,
    **{f"t2d_page{number + 1}": FIRST_MATERIAL_UNIT + number for number in range(MOST_TEXTURES)},
}
_LONGEST_TEXT = 1 << 16
_VERSION = re.compile(r"(?m)^[ \t]*#[ \t]*version\b.*")
_EXTENSION = re.compile(r"(?m)^[ \t]*#[ \t]*extension[ \t]+\w+[ \t]*:[ \t]*\w+")
# A borrowed surface stores only a part of its picture. Shaders see the coordinates of the whole.
_FRAG_COORD = re.compile(r"(?<!vec4 )\bgl_FragCoord\b")
# Mesa writes 0:12(5), NVIDIA 0(12), and the others 0:12.
_LINE_NUMBER = re.compile(r"\b0(?::(\d+)(?:\(\d+\))?|\((\d+)\))")


class Variant(NamedTuple):
    vertex: str = "quads.vert"
    fragment: str = "quads.frag"
    features: int = 0
    mipmaps: bool = False


@functools.cache
def glsl_file(name: str) -> str:
    return resources.files(__package__).joinpath("glsl", name).read_text("utf-8")


class _Locations(dict[str, int]):
    def __init__(self, program: int) -> None:
        self._program = program

    def __missing__(self, uniform: str) -> int:
        return self.setdefault(uniform, int(GL.glGetUniformLocation(self._program, uniform.encode())))


class Program:
    def __init__(self, variant: Variant, material: str | None = None, texture_names: Sequence[str] = ()) -> None:
        switches = {"MIPMAPS": variant.mipmaps, "MATERIAL": material is not None}
        switches |= {name: bool(variant.features & bit) for bit, name in FEATURE_NAMES.items()}
        head = "#version 330 core\n" + "".join(f"#define T2D_{name}\n" for name, on in switches.items() if on)
        vertex = f"{head}#define T2D_VARYING out\n{glsl_file('common.glsl')}{glsl_file(variant.vertex)}"
        extensions = "".join(f"{line}\n" for line in _EXTENSION.findall(material or ""))  # they must precede all code
        fragment = (
            f"{head}{extensions}#define T2D_VARYING in\n" + glsl_file("common.glsl") + glsl_file(variant.fragment)
        )
        if material is not None:
            numbered = list(enumerate(texture_names, 1))
            fragment += f"#define T2D_EACH_TEXTURE(DO) {' '.join(f'DO({n}, t2d_page{n})' for n, _ in numbered)}\n"
            fragment += glsl_file("material.frag") + "".join(f"const int {name} = {n};\n" for n, name in numbered)
        self.name = int(GL.glCreateProgram())
        live_objects["Programs"] += 1
        whole = fragment + _EXTENSION.sub("", _VERSION.sub("", material or "")) + "\n"
        log = self._link(vertex, _FRAG_COORD.sub("(gl_FragCoord + vec4(t2d_origin, 0, 0))", whole))
        if log is not None:
            self.close()
            raise ShaderError(_in_users_terms(log, fragment.count("\n"), material or "", texture_names))
        self.at = _Locations(self.name)
        # Whose values its uniforms hold, so that they are not set twice.
        self.group: object = None
        self.range: object = None
        self.origin = 0, 0
        self.material: object = None
        GL.glUseProgram(self.name)
        for sampler, unit in _SAMPLER_UNITS.items():
            GL.glUniform1i(self.at[sampler], unit)

    def _link(self, vertex: str, fragment: str) -> str | None:
        """Returns the log if it fails."""
        for kind, source in ((GL.GL_VERTEX_SHADER, vertex), (GL.GL_FRAGMENT_SHADER, fragment)):
            shader = GL.glCreateShader(kind)
            # Some drivers refuse other characters even in comments.
            GL.glShaderSource(shader, 1, [source.encode("ascii", "replace")], None)
            GL.glCompileShader(shader)
            GL.glAttachShader(self.name, shader)
            GL.glDeleteShader(shader)  # takes effect when the program goes
            if not integer(GL.glGetShaderiv, shader, GL.GL_COMPILE_STATUS):
                return _log(GL.glGetShaderInfoLog, shader)
        GL.glLinkProgram(self.name)
        if not integer(GL.glGetProgramiv, self.name, GL.GL_LINK_STATUS):
            return _log(GL.glGetProgramInfoLog, self.name)
        return None

    def uniforms(self) -> dict[str, tuple[int, int]]:
        """The length and GL type of each that it uses."""
        found, name = {}, ctypes.create_string_buffer(_LONGEST_TEXT)
        length, kind = (ctypes.c_int * 1)(), (ctypes.c_uint * 1)()
        for number in range(integer(GL.glGetProgramiv, self.name, GL.GL_ACTIVE_UNIFORMS)):
            GL.glGetActiveUniform(self.name, number, len(name), None, length, kind, name)
            found[name.value.decode().removesuffix("[0]")] = length[0], kind[0]
        return found

    def close(self) -> None:
        live_objects["Programs"] -= 1
        GL.glDeleteProgram(self.name)


def _log(getter: Callable[..., None], name: int) -> str:
    text = ctypes.create_string_buffer(_LONGEST_TEXT)
    getter(name, len(text), None, text)
    return text.value.decode(errors="replace")


def _in_users_terms(log: str, lines_before: int, source: str, texture_names: Sequence[str]) -> str:
    """The driver's log with the user's own line numbers. Drivers disagree about #line, so this counts."""
    lines, report = source.split("\n"), []
    for entry in log.strip().splitlines():
        if found := _LINE_NUMBER.search(entry):
            number = min(int(found[1] or found[2]) - lines_before, len(lines))
            place = f"line {number}" if number > 0 else "before line 1"
            if -len(texture_names) < number <= 0:  # each is declared on a line just before the source
                place = f"the texture name {texture_names[number - 1]!r}"
            entry = entry.replace(found[0], place, 1)
            entry += f"\n    {lines[number - 1].strip()}" if number > 0 else ""
        report.append(entry)
    if not re.search(r"\bvec4\s+effect\s*\(", source):
        report.append("A material must define: vec4 effect(vec2 uv)")
    return "a material does not compile:\n" + "\n".join(report)
