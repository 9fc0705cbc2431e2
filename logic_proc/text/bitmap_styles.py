"""Bold and italic for a bitmap font, made by moving whole pixels, so that pixel art stays pixel art."""

import numpy as np

from logic_proc.resources.texture import Texture
from logic_proc.text.face import EMBOLDENING, SLANT, Codes, Face, Picture, Shaped


class StyledBitmaps(Face):
    def __init__(self, regular: Face, is_bold: bool, is_italic: bool) -> None:
        self._regular, self._slant = regular, SLANT * is_italic
        self._smear = is_bold * max(1, round(regular.usual_size * EMBOLDENING))  # pixels
        self.glyph_count, self.usual_size = regular.glyph_count, regular.usual_size
        self._pictures: dict[int, Picture] = {}  # at the usual size

    def covers(self, code: int) -> bool:
        return self._regular.covers(code)

    def shape(self, codes: Codes, script: str, right_to_left: bool) -> Shaped:
        return self._regular.shape(codes, script, right_to_left).widened(self._smear / self.usual_size)

    def picture(self, glyph: int, size: float, outline: float, stretch: float) -> Picture | None:
        if glyph not in self._pictures:
            if (regular := self._regular.picture(glyph, self.usual_size, 0, 1)) is None:
                return None
            self._pictures[glyph] = self._styled(regular)
        picture, scale = self._pictures[glyph], size / self.usual_size
        return Picture(
            picture.texture, picture.left * scale * stretch, picture.bottom * scale, (scale * stretch, scale)
        )

    def _styled(self, regular: Picture) -> Picture:
        pixels = self._regular.pixels(regular)
        height, width, _ = pixels.shape
        shifts = np.floor((regular.bottom + np.arange(height)[::-1] + 0.5) * self._slant).astype(int)
        least = int(shifts.min())
        styled = np.zeros((height, width + int(shifts.max()) - least + self._smear, 4), np.uint8)
        rows, columns = np.arange(height)[:, None], (shifts - least)[:, None] + np.arange(width)
        for step in range(self._smear + 1):
            # The brighter pixel wins, so that a dark border does not cover the letter within it.
            under = styled[rows, columns + step]
            styled[rows, columns + step] = np.where(_strength(pixels) >= _strength(under), pixels, under)
        return Picture(Texture.from_array(styled, filter=regular.texture.filter), regular.left + least, regular.bottom)


def _strength(pixels: np.ndarray) -> np.ndarray:
    return np.asarray((pixels[..., :3].sum(axis=2, keepdims=True, dtype=np.int32) + 1) * pixels[..., 3:])
