"""A TrueType or OpenType face: HarfBuzz shapes it and FreeType rasterises its plain glyphs."""

import contextlib
import copy
import ctypes
import io
import struct
from functools import partial
from pathlib import Path
from typing import Any

import freetype
import numpy as np
import uharfbuzz as hb

from logic_proc.base import file_versions, files
from logic_proc.resources.texture import Texture
from logic_proc.text import color_glyphs, families, font_settings, installed, web_fonts
from logic_proc.text.face import EMBOLDENING, SLANT, Codes, Face, Picture, Shaped, column
from logic_proc.text.repeats import RepeatShaper
from shm.protocol.errors import AssetError

# Light hinting moves edges only up and down, so glyphs keep the widths that shaping gave them.
_LOAD_FLAGS = freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_NO_BITMAP
_SLANT_DEGREES = -12  # on the axis `slnt`, which counts anticlockwise


def _check_whole(data: bytes, index: int) -> None:
    """Both libraries take a table that is cut short for an empty one."""
    start = struct.unpack_from(">I", data, 12 + 4 * index)[0] if data.startswith(b"ttcf") else 0
    (count,) = struct.unpack_from(">H", data, start + 4)
    for entry in range(start + 12, start + 12 + 16 * count, 16):
        if entry + 16 > len(data) or sum(struct.unpack_from(">II", data, entry + 8)) > len(data):
            raise AssetError("the font is cut short")


class OutlineFace(Face):
    def __init__(self, path: Path, index: int) -> None:
        self._path = path
        with files.loading(path):
            data = web_fonts.unpacked(file_versions.current(str(path)).content)
            face = hb.Face(hb.Blob(data), index)
            if not face.count:
                raise AssetError("not a TrueType, OpenType or WOFF font, or cut short")
            if index >= face.count:
                raise AssetError(f"there is no face #{index}: the last is #{face.count - 1}")
            _check_whole(data, index)
            if not installed.can_draw(face):
                raise AssetError("the font has neither outlines nor colour images; export its bitmaps as a BMFont")
            if not face.unicodes:
                raise AssetError("the font maps no Unicode characters")
            self._data, self._face = data, face
            self._emboldening = self._slant = 0.0
            self._set_up({}, {})
        self.t2d_has_color = color_glyphs.has_color(face)

    def _set_up(self, axes: dict[str, float], features: dict[str, int]) -> None:
        face, self._axes, self._features = self._face, axes, features
        self._rasteriser = freetype.Face(io.BytesIO(self._data), face.index) if installed.has_outlines(face) else None
        self._shaper, self._em, self.glyph_count = hb.Font(face), 1 / face.upem, face.glyph_count
        if axes:
            self._shaper.set_variations(axes)
            if self._rasteriser is not None:
                self._rasteriser.set_var_design_coords(
                    [axes.get(each.tag, each.default_value) for each in face.axis_infos]
                )
        ascender, descender, line_gap = self._shaper.get_font_extents("ltr")
        self.ascent, self.descent, self.line_gap = ascender * self._em, -descender * self._em, line_gap * self._em
        tags = hb.OTMetricsTag
        self.t2d_underline = self._rule(tags.UNDERLINE_OFFSET, tags.UNDERLINE_SIZE) or Face.t2d_underline
        self.t2d_strikeout = self._rule(tags.STRIKEOUT_OFFSET, tags.STRIKEOUT_SIZE) or Face.t2d_strikeout
        self._size = 0.0
        self._shapers: dict[tuple[str, bool], RepeatShaper] = {}

    def _rule(self, *tags: int) -> tuple[float, float] | None:
        top, thickness = ((self._shaper.get_metric_position(tag) or 0) * self._em for tag in tags)
        return (top, thickness) if 0 < thickness < 1 else None

    def with_settings(self, settings: str) -> "OutlineFace":
        with files.loading(self._path):
            return self._varied(*font_settings.read(self._face, settings))

    def _varied(self, axes: dict[str, float], features: dict[str, int]) -> "OutlineFace":
        varied = copy.copy(self)
        varied._set_up(self._axes | axes, self._features | features)
        return varied

    def _weight(self) -> float:
        return float(self._shaper.get_style_value(hb.StyleTag.WEIGHT))

    def _is_slanted(self) -> bool:
        return any(map(self._shaper.get_style_value, (hb.StyleTag.ITALIC, hb.StyleTag.SLANT_ANGLE)))

    def t2d_styled(self, is_bold: bool, is_italic: bool, *, may_be_real: bool = True) -> Face:
        if self._rasteriser is None or not self._rasteriser.is_scalable:
            return self
        weight = families.bolder(self._weight()) if is_bold else self._weight()
        is_slanted, member = is_italic or self._is_slanted(), self
        if may_be_real:
            own = installed.describe(self._path, self._face)
            if (found := families.nearest_member(self._path, own, weight, is_slanted)) is not own:
                with contextlib.suppress(AssetError):  # a damaged file that nobody named
                    member = OutlineFace(found.path, found.number)
        axes, own_axes = self._axes | {"wght": weight}, {axis.tag: axis for axis in member._face.axis_infos}
        if is_italic and not member._is_slanted():
            axes |= {"ital": 1} if "ital" in own_axes else {"slnt": _SLANT_DEGREES}
        axes = {
            tag: min(max(axes[tag], axis.min_value), axis.max_value) for tag, axis in own_axes.items() if tag in axes
        }
        styled = member._varied(axes, self._features)
        if is_bold and styled._weight() < max(families.LEAST_BOLD, self._weight() + 1):
            styled._emboldening = EMBOLDENING
        if is_slanted and not styled._is_slanted():
            styled._slant = SLANT
        return styled

    def covers(self, code: int) -> bool:
        return bool(self._shaper.get_nominal_glyph(code))

    def shape(self, codes: Codes, script: str, right_to_left: bool) -> Shaped:
        if (script, right_to_left) not in self._shapers:
            self._shapers[script, right_to_left] = RepeatShaper(partial(self._shape_text, script, right_to_left))
        return self._shapers[script, right_to_left](codes)

    def advances(self, run: str, script: str) -> list[float]:
        if self._emboldening:
            return super().advances(run, script)
        em = self._em
        return [place.x_advance * em for place in self._shaped_buffer(script, False, run).glyph_positions]

    def _shaped_buffer(self, script: str, right_to_left: bool, text: str) -> hb.Buffer:
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.script, buffer.direction = script, "rtl" if right_to_left else "ltr"
        # Or a mark at the start of a run would join the cluster of the newline before it.
        buffer.cluster_level = hb.BufferClusterLevel.MONOTONE_CHARACTERS
        hb.shape(self._shaper, buffer, self._features or None)
        return buffer

    def _shape_text(self, script: str, right_to_left: bool, text: str) -> Shaped:
        buffer = self._shaped_buffer(script, right_to_left, text)
        infos, places = buffer.glyph_infos, buffer.glyph_positions or []
        if right_to_left:
            infos, places = infos[::-1], places[::-1]
        glyphs = column([info.codepoint for info in infos])
        if glyphs.max(initial=0) >= self.glyph_count:
            raise AssetError(f"{self._path}: the font refers to a glyph that it does not have")
        x_offsets = y_offsets = np.zeros(len(glyphs))
        if [place for place in places if place.x_offset or place.y_offset]:
            x_offsets = column([place.x_offset for place in places]) * self._em
            y_offsets = column([place.y_offset for place in places]) * self._em
        advances = column([place.x_advance for place in places]) * self._em
        if self._slant:
            x_offsets = x_offsets + y_offsets * self._slant
        shaped = Shaped(glyphs, column([info.cluster for info in infos]), advances, x_offsets, y_offsets)
        return shaped.widened(self._emboldening) if self._emboldening else shaped

    def picture(self, glyph: int, size: float, outline: float, stretch: float) -> Picture | None:
        with files.loading(self._path):
            if self._rasteriser is None or not self._rasteriser.is_scalable:  # FreeType skips an sbix font's outlines
                return color_glyphs.picture(self._shaper, glyph, size, outline, stretch, True)
            if self.t2d_has_color and (own := color_glyphs.picture(self._shaper, glyph, size, outline, stretch, False)):
                return own
            if size != self._size:
                self._rasteriser.set_char_size(round(size * 64))
                self._size = size
            self._rasteriser.load_glyph(glyph, _LOAD_FLAGS)
            if not self._rasteriser.glyph.outline.n_points:
                return None
            if self._emboldening:
                # Upward only by whole pixels, which keeps hinted edges sharp.
                across, up = round(size * self._emboldening * 64), 64 * int(size * self._emboldening / 2)
                points = ctypes.byref(self._rasteriser.glyph._FT_GlyphSlot.contents.outline)
                freetype.FT_Outline_EmboldenXY(points, ctypes.c_long(across), ctypes.c_long(up))
            shape = self._rasteriser.glyph.get_glyph()
            if self._slant:
                _transform(shape, 1, self._slant)
            if outline:
                _fatten(shape, outline)
            if stretch != 1:
                _transform(shape, stretch, 0)
            rendered = shape.to_bitmap(freetype.FT_RENDER_MODE_NORMAL, None, destroy=True)
        bitmap = rendered.bitmap
        # The public `buffer` builds a list, a pixel at a time.
        coverage = np.frombuffer(ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch), np.uint8)
        # A clear border lets the edges fade when the label lies between pixels.
        pixels = np.full((bitmap.rows + 2, bitmap.width + 2, 4), (255, 255, 255, 0), np.uint8)
        pixels[1:-1, 1:-1, 3] = coverage.reshape(bitmap.rows, bitmap.pitch)[:, : bitmap.width]
        return Picture(
            Texture.from_array(pixels, filter="linear"), rendered.left - 1, rendered.top - bitmap.rows - 1, border=1
        )


def _transform(shape: Any, stretch: float, slant: float) -> None:
    matrix = freetype.Matrix(round(stretch * 0x10000), round(slant * 0x10000), 0, 0x10000)
    freetype.FT_Glyph_Transform(shape._FT_Glyph, ctypes.byref(matrix), None)


def _fatten(shape: Any, radius: float) -> None:
    stroker = freetype.Stroker()
    stroker.set(round(radius * 64), freetype.FT_STROKER_LINECAP_ROUND, freetype.FT_STROKER_LINEJOIN_ROUND, 0)
    # The wrapper's own `stroke` gives a hollow ring. This keeps the outer border, filled.
    if error := freetype.FT_Glyph_StrokeBorder(ctypes.byref(shape._FT_Glyph), stroker._FT_Stroker, False, True):
        raise freetype.FT_Exception(error)
