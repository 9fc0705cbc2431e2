"""A label as one texture. Its quads would each fade alone, and show through one another where they overlap."""

import weakref
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from logic_proc.resources.texture import Texture
from logic_proc.text.face import Indices, Pairs, Picture
from logic_proc.text.glyph_sheets import Sheet
from logic_proc.text.ornaments import OrnamentSheet

if TYPE_CHECKING:
    from PIL.Image import Image as Canvas

MAX_SIDE = 8192
MAX_BYTES = 128 << 20  # of all flattened labels together

_WHITE = 255, 255, 255, 255
_NEIGHBOURS = 3  # marks may come between two letters that join
_UNSEEN = 0.1 * 255 * 255  # two alphas whose product is less change a faded pixel by under 3%
_MOST_REMEMBERED_PAIRS = 1 << 14

# Each one's number, its pen in real pixels, which of a coat's sheets has it, and its colour in the fill.
Glyphs = Sequence[tuple[int, int, int, int, int]]
Box = tuple[int, int, int, int]  # left, bottom, right and top


class Coat(NamedTuple):
    """All the glyphs once, as shadow, outline or fill."""

    sheets: Sequence[Sheet | OrnamentSheet]
    color: tuple[int, ...]  # of a shadow or an outline
    shift: tuple[int, int] = (0, 0)


class _Stamp(NamedTuple):
    sheet: Sheet | OrnamentSheet
    glyph: int
    color: int
    picture: Picture
    left: int
    bottom: int
    right: int
    top: int

    def image(self) -> "Canvas":
        from PIL import Image

        is_nearest = self.picture.texture.filter == "nearest"
        return Image.fromarray(self.sheet.pixels(self.glyph, self.picture)).resize(
            (self.right - self.left, self.top - self.bottom),
            Image.Resampling.NEAREST if is_nearest else Image.Resampling.BILINEAR,
        )

    def alpha_within(self, left: int, bottom: int, right: int, top: int) -> np.ndarray:
        alpha = np.asarray(self.image())[self.top - top : self.top - bottom, left - self.left : right - self.left, 3]
        return alpha.astype(np.int32)


def _stamps(sheets: Sequence[Sheet | OrnamentSheet], glyphs: Glyphs, shift: tuple[int, int] = (0, 0)) -> list[_Stamp]:
    stamps = []
    for glyph, x, y, number, color in glyphs:
        if (picture := (sheet := sheets[number]).pictures[glyph]) is not None:
            left, bottom = x + shift[0] + round(picture.left), y + shift[1] + round(picture.bottom)
            (width, height), (across, up) = picture.texture.size, picture.scale
            right, top = left + max(1, round(width * across)), bottom + max(1, round(height * up))
            stamps.append(_Stamp(sheet, glyph, color, picture, left, bottom, right, top))
    return stamps


def _share_ink(first: _Stamp, second: _Stamp) -> bool:
    left, bottom = max(first.left, second.left), max(first.bottom, second.bottom)
    box = left, bottom, min(first.right, second.right), min(first.top, second.top)
    return box[2] > left and box[3] > bottom and (first.alpha_within(*box) * second.alpha_within(*box)).max() > _UNSEEN


def overlapping(sheets: Sequence[Sheet], owners: Indices, glyphs: Indices, pens: Pairs, spans: Pairs) -> set[int]:
    """The labels in which a glyph's ink lies on a neighbour's, as in joined scripts and many bitmap fonts.

    `sheets` has each label's. The arrays have each glyph's label, number, pen and span in that sheet.
    """
    found, (x, y) = set(), pens.T
    lefts, rights = x + spans[:, 0], x + spans[:, 1]
    for apart in range(1, _NEIGHBOURS + 1):
        is_close = (lefts[apart:] < rights[:-apart]) & (lefts[:-apart] < rights[apart:])
        a = (is_close & (owners[apart:] == owners[:-apart])).nonzero()[0]
        if not len(a):
            continue
        b = a + apart
        pairs = np.array([glyphs[a], glyphs[b], x[b] - x[a], y[b] - y[a]], np.int64).tolist()
        for owner, pair in zip(owners[a].tolist(), zip(*pairs, strict=True), strict=True):
            known = sheets[owner].overlaps
            if (overlap := known.get(pair)) is None:
                if len(known) > _MOST_REMEMBERED_PAIRS:
                    known.clear()
                overlap = known[pair] = _share_ink(
                    *_stamps([sheets[owner]], [(pair[0], 0, 0, 0, 0), (pair[1], pair[2], pair[3], 0, 0)])
                )
            if overlap:
                found.add(owner)
    return found


class Flat:
    """A flattened label, with its bottom left in real pixels. Labels that look the same share one."""

    bytes_held = 0

    def __init__(self, texture: Texture, left: int, bottom: int) -> None:
        self.texture, self.left, self.bottom = texture, left, bottom
        self._bytes = 4 * texture.size[0] * texture.size[1]
        Flat.bytes_held += self._bytes

    def __del__(self) -> None:
        type(self).bytes_held -= self._bytes

    def __deepcopy__(self, memo: dict[int, object]) -> "Flat":
        return self


_living: weakref.WeakValueDictionary[Hashable, Flat] = weakref.WeakValueDictionary()


def flatten(
    glyphs: Glyphs,
    shadow: Coat | None,
    outline: Coat | None,
    fill: Coat,
    box: Box | None,
    images: dict[Hashable, "Canvas"],
) -> Flat | None:
    """Cut to `box`, or None if it would be past the limits. `images` keeps tinted glyphs for the next label."""
    coats = [coat for coat in (shadow, outline, fill) if coat is not None]
    key = tuple(glyphs), box, shadow is None, *[(*[sheet.key for sheet in coat.sheets], *coat[1:]) for coat in coats]
    if (flat := _living.get(key)) is not None:
        return flat
    stamps = [_stamps(coat.sheets, glyphs, coat.shift) for coat in coats]
    *_, lefts, bottoms, rights, tops = zip(*[stamp for each in stamps for stamp in each], strict=True)
    left, bottom, right, top = min(lefts), min(bottoms), max(rights), max(tops)
    if box is not None:
        left, bottom, right, top = max(left, box[0]), max(bottom, box[1]), min(right, box[2]), min(top, box[3])
        if right <= left or top <= bottom:
            return Flat(Texture.from_array(np.zeros((1, 1, 4), np.uint8)), 0, 0)
    size = right - left, top - bottom
    if max(size) > MAX_SIDE or Flat.bytes_held + 4 * size[0] * size[1] > MAX_BYTES:
        return None
    from PIL import Image, ImageChops

    def painted(stamps: list[_Stamp], coat_color: tuple[int, ...] | None) -> "Canvas":
        canvas, is_fill, clear_from = Image.new("RGBA", size), coat_color is None, left
        for stamp in stamps:
            if (look := (stamp.sheet, stamp.glyph, coat_color or stamp.color)) not in images:
                color = coat_color or (*stamp.color.to_bytes(4, "little")[:3], 255)
                if stamp.picture.silhouette is None:
                    images[look] = _tinted(stamp.image(), color)
                elif is_fill:
                    images[look] = stamp.image()
                else:
                    white = stamp._replace(picture=stamp.picture._replace(texture=stamp.picture.silhouette))
                    images[look] = _tinted(white.image(), color)
            put = canvas.paste if stamp.left >= clear_from else canvas.alpha_composite  # which takes four times as long
            put(images[look], (stamp.left - left, top - stamp.top))
            clear_from = max(clear_from, stamp.right)
        return canvas

    # Outline and fill each take their alpha once they are whole, so that they are even where glyphs meet.
    whole = Image.new("RGBA", size) if shadow is None else painted(stamps[0], shadow.color)
    if outline is not None:
        border = _tinted(painted(stamps[-2], (*outline.color[:3], 255)), (*_WHITE[:3], outline.color[3]))
        whole = border if shadow is None else Image.alpha_composite(whole, border)
    for alpha in sorted({stamp.color >> 24 for stamp in stamps[-1]}):
        letters = painted([stamp for stamp in stamps[-1] if stamp.color >> 24 == alpha], None)
        if alpha < 255:  # translucent letters show what is behind the label, not its outline and shadow
            kept = letters.getchannel("A").point([round(255 * (255 - n) / (255 - n * alpha / 255)) for n in range(256)])
            whole = ImageChops.multiply(whole, Image.merge("RGBA", (*[Image.new("L", size, 255)] * 3, kept)))
        whole = Image.alpha_composite(whole, _tinted(letters, (*_WHITE[:3], alpha)))
    texture = Texture.from_array(np.asarray(whole), filter=stamps[-1][0].picture.texture.filter)
    flat = _living[key] = Flat(texture, left, bottom)
    return flat


def _tinted(image: "Canvas", color: tuple[int, ...]) -> "Canvas":
    from PIL import Image, ImageChops

    return image if color == _WHITE else ImageChops.multiply(image, Image.new("RGBA", image.size, color))
