"""The sheets with which a style is drawn at a density, within the limits on size and memory."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from logic_proc.text import glyph_sheets
from logic_proc.text.bitmap_font import BitmapFont
from logic_proc.text.face import Indices
from logic_proc.text.glyph_sheets import Sheet, sheet_for
from logic_proc.text.layout import Style

# Glyphs are rasterised at this many real pixels to the em, and magnified or shrunk beyond that.
MIN_RASTER_SIZE, MAX_RASTER_SIZE = 2, 512
# Once glyphs take this much, those that zoom or scale enlarges get fewer pixels, down to a size that costs little.
MAX_GLYPH_BYTES = 128 << 20
_CHEAP_RASTER_SIZE = 32


Coats: TypeAlias = tuple[Sheet | None, Sheet | None, Sheet]  # shadow, outline and fill


class Raster(NamedTuple):
    density: tuple[float, float]
    shadow_shift: tuple[int, int]
    sheets: list[Coats]  # for each of the style's sizes

    def missing(self, glyphs: Sequence[Indices]) -> dict[Sheet, list[int]]:
        """What each sheet lacks of the glyphs of each size. Sizes that are nearly equal share their sheets."""
        missing: dict[Sheet, list[int]] = {}
        for coats, own in zip(self.sheets, glyphs, strict=True):
            for sheet in filter(None, coats):
                missing[sheet] = [*dict.fromkeys(missing.get(sheet, []) + sheet.missing(own))]
        return missing


def raster_for(style: Style, density: tuple[float, float]) -> Raster:
    sizes, (x, y) = style.sizes, density
    if isinstance(
        style.font.main, BitmapFont
    ):  # it gains no detail, and a whole number keeps its letters evenly spaced
        x = y = math.ceil(max(x, y))
    least, most = MIN_RASTER_SIZE / sizes[0], MAX_RASTER_SIZE / (max(sizes) + 2 * style.outline)
    x, y = min(max(x, least), most), min(max(y, least), most)
    shift = (0, 0) if style.shadow is None else (round(style.shadow[0] * x), round(style.shadow[1] * y))
    return Raster(
        (x, y), shift, [_coats(style, max(size * x, 1), max(size * y, 1), style.outline * y) for size in sizes]
    )


def _coats(style: Style, width: float, height: float, outline: float) -> Coats:
    fill = sheet_for(style.font, width, height, 0)
    shadow = None if style.shadow is None else sheet_for(style.font, width, height, outline)
    # Under opaque glyphs it is solid, or a seam would show where the label is magnified.
    return shadow, sheet_for(style.font, width, height, outline, style.is_translucent) if outline else None, fill


def cheap_density(style: Style, pixel_ratio: float) -> float:
    return max(pixel_ratio, _CHEAP_RASTER_SIZE / (max(style.sizes) + 2 * style.outline))


def room_for_glyphs() -> int:
    return MAX_GLYPH_BYTES - glyph_sheets.bytes_held()


def rasterise(
    raster: Raster, style: Style, glyphs: Sequence[Indices], room: float, pixel_ratio: float
) -> tuple[Raster, int]:
    """Add the glyphs that its sheets lack, or else those of a coarser raster that fits. Also gives the bytes added."""
    while True:
        missing = raster.missing(glyphs)
        needed = sum(sheet.bytes_to_add(len(each)) for sheet, each in missing.items())
        finest, cheap = max(raster.density), cheap_density(style, pixel_ratio)
        if needed <= max(room, 0) or finest <= cheap * 1.001 or isinstance(style.font.main, BitmapFont):
            break
        # Powers of two, so that labels of all sizes come to share a few sheets.
        coarser = max(cheap, 2 ** math.ceil(math.log2(finest * style.size) - 1.001) / style.size)
        previous, raster = raster, raster_for(style, (min(raster.density[0], coarser), min(raster.density[1], coarser)))
        if raster.density == previous.density:
            break
    before = sum(sheet.bytes for sheet in missing)
    for sheet, each in missing.items():
        for glyph in each:
            sheet.add(glyph)
    return raster, sum(sheet.bytes for sheet in missing) - before
