"""The glyphs rasterised so far. A sheet lives while a label shows it, or while it is among the latest used."""

import weakref
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from logic_proc.resources.texture import Texture
from logic_proc.text.face import Indices, Picture
from logic_proc.text.font import Font
from shm.protocol.tables import grown

MAX_SPARE_SHEETS = 64
MAX_SPARE_BYTES = 16 << 20


class Metrics(NamedTuple):
    """A row for each glyph that a sheet has, in real pixels. Row 0 stands for those that it lacks."""

    regions: NDArray[np.uint32]  # 0 for a blank glyph
    corners: NDArray[np.float32]  # the bottom left, from the pen
    scales: NDArray[np.float32]
    spans: NDArray[np.float32]  # the left and right of the ink
    silhouettes: NDArray[np.uint32]  # the regions for shadows, which differ where a glyph has its own colours


class SheetKey(NamedTuple):
    font: Font
    width: float  # real pixels to the em, along x
    height: float
    outline: float
    is_hollow: bool


class Sheet:
    """One font at one size in real pixels, with one outline."""

    def __init__(self, key: SheetKey) -> None:
        self.key = key
        self._entries = np.zeros(0, np.int32)  # by glyph; 0 until it is met
        corners, scales, spans = np.zeros((3, 1, 2), np.float32)
        self.metrics = Metrics(np.zeros(1, np.uint32), corners, scales, spans, np.zeros(1, np.uint32))  # by entry
        self.pictures: dict[int, Picture | None] = {}  # by glyph
        self.overlaps: dict[tuple[int, ...], bool] = {}  # by two glyphs and the offset between them
        self.bytes = 0

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def entries(self, glyphs: Indices) -> Indices:
        """Each glyph's row of `metrics`."""
        if len(self._entries) < self.key.font.first_glyphs[-1]:
            self._entries = grown(self._entries, self.key.font.first_glyphs[-1])
        return self._entries.take(glyphs).astype(np.intp)

    def missing(self, glyphs: Indices) -> list[int]:
        return [*dict.fromkeys(glyphs[self.entries(glyphs) == 0].tolist())]

    def bytes_to_add(self, count: int) -> float:
        """About what that many more glyphs would take, if each filled its em."""
        _, width, height, outline, _ = self.key
        return 4 * count * (height + 2 * outline) ** 2 * width / height

    def add(self, glyph: int) -> None:
        font, width, height, outline, is_hollow = self.key
        (face, number), entry = font.locate(glyph), len(self.pictures) + 1
        picture = face.picture(number, height, outline, width / height)
        if is_hollow and picture is not None and (hole := face.picture(number, height, 0, width / height)) is not None:
            picture = _hollowed(picture, hole)
        self.metrics = Metrics._make(grown(each, entry + 1) for each in self.metrics)
        regions, corners, scales, spans, silhouettes = self.metrics
        if picture is not None:
            texture, left, bottom, scale, border, silhouette = picture
            silhouettes[entry] = (silhouette or texture).t2d_id
            regions[entry], corners[entry], scales[entry] = texture.t2d_id, (left, bottom), scale
            spans[entry] = left + border * scale[0], left + (texture.size[0] - border) * scale[0]
            self.bytes += (8 if silhouette else 4) * texture.size[0] * texture.size[1]
        self.pictures[glyph], self._entries[glyph] = picture, entry

    def pixels(self, glyph: int, picture: Picture) -> NDArray[np.uint8]:
        return self.key.font.locate(glyph)[0].pixels(picture)


def joined(sheets: Sequence[Sheet], entries: Sequence[Indices]) -> tuple[Metrics, Indices]:
    """The sheets' metrics as one table, and the rows in it of each sheet's entries."""
    if len(sheets) == 1:
        return sheets[0].metrics, entries[0]
    distinct = [*dict.fromkeys(sheets)]
    starts = dict(zip(distinct, accumulate([len(each.metrics.regions) for each in distinct], initial=0), strict=False))
    metrics = stacked([sheet.metrics for sheet in distinct])
    return metrics, np.concatenate([each + starts[sheet] for sheet, each in zip(sheets, entries, strict=True)])


def stacked(tables: Sequence[Metrics]) -> Metrics:
    return Metrics._make(map(np.concatenate, zip(*tables, strict=True)))


def _hollowed(outer: Picture, hole: Picture) -> Picture:
    pixels, inner = (
        np.array(outer.texture.t2d_image.pixels),
        np.asarray(hole.texture.t2d_image.pixels)[-2:0:-1, 1:-1, 3],
    )
    left, bottom = round(hole.left - outer.left) + 1, round(hole.bottom - outer.bottom) + 1  # inside its clear border
    alpha = pixels[::-1, :, 3][bottom : bottom + inner.shape[0], left : left + inner.shape[1]]
    alpha -= np.minimum(alpha, inner[: alpha.shape[0], : alpha.shape[1]])
    return outer._replace(texture=Texture.from_array(pixels, filter="linear"))


_living: weakref.WeakValueDictionary[SheetKey, Sheet] = weakref.WeakValueDictionary()
_latest: dict[SheetKey, Sheet] = {}  # oldest first


def sheet_for(font: Font, width: float, height: float, outline: float, is_hollow: bool = False) -> Sheet:
    """Sizes go in quarters of a pixel, which nobody can tell apart, so that a size that pulses finds its sheets."""
    key = SheetKey(font, round(width * 4) / 4, round(height * 4) / 4, round(outline * 4) / 4, is_hollow)
    sheet = _living.get(key) or _living.setdefault(key, Sheet(key))
    _latest.pop(key, None)
    _latest[key] = sheet
    return sheet


def bytes_held() -> int:
    return sum(sheet.bytes for sheet in _living.values())


def trim() -> None:
    held = sum(sheet.bytes for sheet in _latest.values())
    while len(_latest) > MAX_SPARE_SHEETS or held > MAX_SPARE_BYTES:
        held -= _latest.pop(next(iter(_latest))).bytes
