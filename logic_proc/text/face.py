"""What layout asks of one typeface, whether it holds outlines or bitmaps."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.resources.texture import Texture

Codes: TypeAlias = NDArray[np.uint32]  # Unicode code points
Indices: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]
Pairs: TypeAlias = NDArray[np.float32]  # an x and a y to a row

NEWLINE, TAB, SPACE = (np.uint32(ord(character)) for character in "\n\t ")

# Where a family has no bold or italic: the ems by which a glyph is widened, and how far it leans for its height.
EMBOLDENING, SLANT = 1 / 20, 0.21


def to_codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def to_text(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le")


def column(values: list[int]) -> Indices:
    return np.frombuffer(struct.pack(f"{len(values)}n", *values), np.intp)  # quicker than np.array


class Shaped(NamedTuple):
    """A column for each property of some glyphs. Lengths are in ems, so they serve every size."""

    glyphs: Indices
    clusters: Indices  # the index of the character that each comes from
    advances: Floats
    x_offsets: Floats
    y_offsets: Floats

    def take(self, indices: Indices) -> "Shaped":
        return Shaped(*(each.take(indices) for each in self))  # type: ignore[arg-type]

    def widened(self, ems: float) -> "Shaped":
        """Marks, which take no room, still take none."""
        return self._replace(advances=self.advances + ems * (self.advances > 0))


def joined(parts: Iterable[Shaped]) -> Shaped:
    nothing = (*np.zeros((2, 0), np.intp), *np.zeros((3, 0)))
    return Shaped(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class Picture(NamedTuple):
    """A glyph, scaled by `scale` along x and y, with its bottom left this many pixels from the pen on the baseline."""

    texture: Texture
    left: float
    bottom: float
    scale: tuple[float, float] = (1.0, 1.0)
    border: int = 0  # clear pixels on every side
    silhouette: Texture | None = None  # its shape in white, if it has colours of its own, which are never tinted


class Face(ABC):
    glyph_count: int
    # In ems. The first two are distances from the baseline; the gap lies between lines.
    ascent: float
    descent: float
    line_gap: float
    t2d_underline, t2d_strikeout = (-0.08, 1 / 16), (0.33, 1 / 16)  # each one's top, and its thickness
    usual_size: float = 16
    t2d_has_color = False  # whether any of its pictures has a silhouette

    @abstractmethod
    def covers(self, code: int) -> bool: ...

    @abstractmethod
    def shape(self, codes: Codes, script: str, right_to_left: bool) -> Shaped:
        """The glyphs, in reading order, of runs that each end in a newline, which has none."""

    def advances(self, run: str, script: str) -> list[float]:
        """Those of `shape`, for one left-to-right run without its newline."""
        return self.shape(to_codes(run + "\n"), script, False).advances.tolist()  # type: ignore[no-any-return]

    @abstractmethod
    def picture(self, glyph: int, size: float, outline: float, stretch: float) -> Picture | None:
        """The glyph at `size` pixels to the em, fattened by `outline` pixels, then widened; None if it is blank."""

    def t2d_styled(self, is_bold: bool, is_italic: bool, *, may_be_real: bool = True) -> "Face":
        """Its bold or italic, if it has one. Without `may_be_real`, that has all the characters which this has."""
        return self

    def pixels(self, picture: Picture) -> NDArray[np.uint8]:
        """The RGBA of one of its pictures, unscaled."""
        return np.asarray(picture.texture.t2d_image.pixels)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
