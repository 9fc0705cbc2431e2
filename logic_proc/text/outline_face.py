"""A TrueType or OpenType face: HarfBuzz shapes it and FreeType rasterises it."""

import ctypes
import io
import struct
from pathlib import Path
from typing import Any

import freetype
import numpy as np
import uharfbuzz as hb

from logic_proc import files
from logic_proc.text.face import NEWLINE, Codes, Face, Indices, Picture, Shaped, to_text
from logic_proc.texture import Texture
from shm.errors import AssetError

# Light hinting moves edges only up and down, so glyphs keep the widths that shaping gave them.
_LOAD_FLAGS = freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_NO_BITMAP


def can_draw(face: hb.Face) -> bool:
    """Colour fonts without outlines, or with empty ones, would come out blank."""
    return not face.has_color_paint and not {"glyf", "CFF ", "CFF2"}.isdisjoint(face.table_tags)


def _check_whole(data: bytes, index: int) -> None:
    """Both libraries take a table that is cut short for an empty one."""
    start = struct.unpack_from(">I", data, 12 + 4 * index)[0] if data.startswith(b"ttcf") else 0
    (count,) = struct.unpack_from(">H", data, start + 4)
    for entry in range(start + 12, start + 12 + 16 * count, 16):
        if entry + 16 > len(data) or sum(struct.unpack_from(">II", data, entry + 8)) > len(data):
            raise AssetError("the font is cut short")


def _column(values: list[int]) -> Indices:
    return np.frombuffer(struct.pack(f"{len(values)}n", *values), np.intp)  # quicker than np.array


def _pieces(codes: Codes) -> tuple[Indices, Indices]:
    """Where the runs start and end. They are also cut before a number, which parts "Score: " from what changes."""
    is_newline = codes == NEWLINE
    is_last = is_newline.copy()
    is_last[:-1] |= (codes[:-1] == ord(" ")) & (codes[1:] - np.uint32(ord("0")) < 10)
    lasts = is_last.nonzero()[0]
    return np.concatenate(([0], lasts[:-1] + 1)), lasts + ~is_newline.take(lasts)


class OutlineFace(Face):
    def __init__(self, path: Path, index: int) -> None:
        self._path = path
        with files.loading(path):
            data = files.read(path)
            face = hb.Face(hb.Blob(data), index)
            if not face.count:
                raise AssetError("not a TrueType or OpenType font, or cut short")
            if index >= face.count:
                raise AssetError(f"there is no face #{index}: the last is #{face.count - 1}")
            _check_whole(data, index)
            if not can_draw(face):
                raise AssetError("the font has no plain outlines; colour and bitmap-only fonts are not supported")
            if not face.unicodes:
                raise AssetError("the font maps no Unicode characters")
            self._rasteriser = freetype.Face(io.BytesIO(data), index)
        self._shaper, self._em, self.glyph_count = hb.Font(face), 1 / face.upem, face.glyph_count
        ascender, descender, line_gap = self._shaper.get_font_extents("ltr")
        self.ascent, self.descent, self.line_gap = ascender * self._em, -descender * self._em, line_gap * self._em
        self._size = 0.0

    def covers(self, code: int) -> bool:
        return bool(self._shaper.get_nominal_glyph(code))

    def shape(self, codes: Codes, script: str, right_to_left: bool) -> Shaped:
        """Reading a glyph out of HarfBuzz costs more than all else in layout, so equal pieces are shaped once."""
        text, (starts, ends) = to_text(codes), _pieces(codes)
        numbers: dict[str, int] = {}
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        which = _column([numbers.setdefault(text[start:end], len(numbers)) for start, end in spans])
        shaped = self._shape("\n".join(numbers), script, right_to_left)
        step = -1 if right_to_left else 1  # HarfBuzz gives glyphs from the left, whichever way they are read
        shaped = Shaped(*(column[::step] for column in shaped))  # type: ignore[arg-type]
        shaped_starts = _column([0, *map(len, numbers)]).cumsum().take(which) + which
        firsts = shaped.clusters.searchsorted(shaped_starts)
        counts = shaped.clusters.searchsorted(shaped_starts + ends - starts) - firsts
        shaped = shaped.take((np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts))[::step])
        return shaped._replace(clusters=shaped.clusters + (starts - shaped_starts).repeat(counts)[::step])

    def _shape(self, text: str, script: str, right_to_left: bool) -> Shaped:
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.script, buffer.direction = script, "rtl" if right_to_left else "ltr"
        # Or a mark at the start of a run would join the cluster of the newline before it.
        buffer.cluster_level = hb.BufferClusterLevel.MONOTONE_CHARACTERS
        hb.shape(self._shaper, buffer)
        infos, places = buffer.glyph_infos, buffer.glyph_positions
        glyphs = _column([info.codepoint for info in infos])
        if glyphs.max(initial=0) >= self.glyph_count:
            raise AssetError(f"{self._path}: the font refers to a glyph that it does not have")
        x_offsets = y_offsets = np.zeros(len(glyphs))
        if [place for place in places if place.x_offset or place.y_offset]:
            x_offsets = _column([place.x_offset for place in places]) * self._em
            y_offsets = _column([place.y_offset for place in places]) * self._em
        advances = _column([place.x_advance for place in places]) * self._em
        return Shaped(glyphs, _column([info.cluster for info in infos]), advances, x_offsets, y_offsets)

    def picture(self, glyph: int, size: float, outline: float) -> Picture | None:
        with files.loading(self._path):
            if size != self._size:
                self._rasteriser.set_char_size(round(size * 64))
                self._size = size
            self._rasteriser.load_glyph(glyph, _LOAD_FLAGS)
            if not self._rasteriser.glyph.outline.n_points:
                return None
            shape = self._rasteriser.glyph.get_glyph()
            if outline:
                _fatten(shape, outline)
            rendered = shape.to_bitmap(freetype.FT_RENDER_MODE_NORMAL, None, destroy=True)
        bitmap = rendered.bitmap
        # The public `buffer` builds a list, a pixel at a time.
        coverage = np.frombuffer(ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch), np.uint8)
        # A clear border lets the edges fade when the label lies between pixels.
        pixels = np.full((bitmap.rows + 2, bitmap.width + 2, 4), (255, 255, 255, 0), np.uint8)
        pixels[1:-1, 1:-1, 3] = coverage.reshape(bitmap.rows, bitmap.pitch)[:, : bitmap.width]
        return Picture(Texture.from_array(pixels, filter="linear"), rendered.left - 1, rendered.top - bitmap.rows - 1)


def _fatten(shape: Any, radius: float) -> None:
    stroker = freetype.Stroker()
    stroker.set(round(radius * 64), freetype.FT_STROKER_LINECAP_ROUND, freetype.FT_STROKER_LINEJOIN_ROUND, 0)
    # The wrapper's own `stroke` gives a hollow ring. This keeps the outer border, filled.
    if error := freetype.FT_Glyph_StrokeBorder(ctypes.byref(shape._FT_Glyph), stroker._FT_Stroker, False, True):
        raise freetype.FT_Exception(error)
