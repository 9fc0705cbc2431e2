"""The glyphs rasterised so far. A sheet lives while a label shows it, or while it is among the latest used."""

import weakref
from typing import Any, Self, TypeAlias

import numpy as np

from logic_proc.resources.texture import Texture
from logic_proc.text.face import Indices, Picture
from logic_proc.text.font import Font
from shm.protocol.tables import grown

MAX_SPARE_SHEETS = 64
MAX_SPARE_BYTES = 16 << 20

_Key: TypeAlias = tuple[Font, float, float, bool]


class Sheet:
    """One font at one size in real pixels, with one outline. Its columns have an entry for each glyph met."""

    def __init__(self, key: _Key) -> None:
        self._key = key
        self._entries = np.zeros(0, np.int32)  # by glyph; 0 until it is met
        self._textures: list[Texture | None] = [None]
        self.regions = np.zeros(1, np.uint32)  # 0 for a blank glyph
        self.corners = np.zeros((1, 2), np.float32)
        self.scales = np.zeros((1, 2), np.float32)
        self.bytes = 0

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def entries(self, glyphs: Indices) -> Indices:
        self._entries = grown(self._entries, self._key[0].first_glyphs[-1])
        entries = self._entries.take(glyphs)
        if not entries.all():
            for glyph in dict.fromkeys(glyphs[entries == 0].tolist()):
                self._add(glyph)
            entries = self._entries.take(glyphs)
        return entries.astype(np.intp)

    def _add(self, glyph: int) -> None:
        font, size, outline, is_hollow = self._key
        picture, entry = font.picture(glyph, size, outline), len(self._textures)
        if is_hollow and picture is not None and (hole := font.picture(glyph, size, 0)) is not None:
            picture = _hollowed(picture, hole)
        self.regions, self.corners, self.scales = (
            grown(column, entry + 1) for column in (self.regions, self.corners, self.scales)
        )
        if picture is not None:
            texture, left, bottom, scale = picture
            self.regions[entry], self.corners[entry], self.scales[entry] = texture.t2d_id, (left, bottom), scale
            self.bytes += 4 * texture.size[0] * texture.size[1]
        self._textures.append(picture.texture if picture else None)
        self._entries[glyph] = entry


def _hollowed(outer: Picture, hole: Picture) -> Picture:
    pixels, inner = (
        np.array(outer.texture.t2d_image.pixels),
        np.asarray(hole.texture.t2d_image.pixels)[-2:0:-1, 1:-1, 3],
    )
    left, bottom = round(hole.left - outer.left) + 1, round(hole.bottom - outer.bottom) + 1  # inside its clear border
    alpha = pixels[::-1, :, 3][bottom : bottom + inner.shape[0], left : left + inner.shape[1]]
    alpha -= np.minimum(alpha, inner[: alpha.shape[0], : alpha.shape[1]])
    return outer._replace(texture=Texture.from_array(pixels, filter="linear"))


_living: weakref.WeakValueDictionary[_Key, Sheet] = weakref.WeakValueDictionary()
_latest: dict[_Key, Sheet] = {}  # oldest first


def sheet_for(font: Font, size: float, outline: float, *, is_hollow: bool = False) -> Sheet:
    """Sizes go in quarters of a pixel, which nobody can tell apart, so that a size that pulses finds its sheets."""
    key = font, max(1.0, round(size * 4) / 4), round(outline * 4) / 4, is_hollow
    sheet = _living.get(key) or _living.setdefault(key, Sheet(key))
    _latest.pop(key, None)
    _latest[key] = sheet
    return sheet


def trim() -> None:
    held = sum(sheet.bytes for sheet in _latest.values())
    while len(_latest) > MAX_SPARE_SHEETS or held > MAX_SPARE_BYTES:
        held -= _latest.pop(next(iter(_latest))).bytes
