"""What rich text draws besides glyphs: underlines, strike-outs and images."""

import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from logic_proc.resources.texture import Texture
from logic_proc.text.face import Floats, Picture
from logic_proc.text.glyph_sheets import Metrics
from logic_proc.text.layout import Layout, Style

_IMAGE_DESCENT = 0.14  # ems below the baseline, which centres it on the capitals of most fonts

_pixels: weakref.WeakValueDictionary[int, Texture] = weakref.WeakValueDictionary()
_decoded: weakref.WeakKeyDictionary[Texture, NDArray[np.uint8]] = weakref.WeakKeyDictionary()


class Ornament(NamedTuple):
    glyph: int  # the index in the layout of the first glyph that it goes with
    pen: tuple[float, float]  # in real pixels
    pictures: tuple[Picture, Picture, Picture]  # its shadow, outline and fill


class OrnamentSheet:
    """One coat of some ornaments, which stands beside the sheets of glyphs."""

    def __init__(self, pictures: list[Picture]) -> None:
        self.pictures, self.key = pictures, object()
        regions = np.array([picture.texture.t2d_id for picture in pictures], np.uint32)
        corners = np.array([(picture.left, picture.bottom) for picture in pictures], np.float32)
        scales = np.array([picture.scale for picture in pictures], np.float32)
        self.metrics = Metrics(regions, corners, scales, np.zeros_like(scales), regions)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def pixels(self, number: int, picture: Picture) -> NDArray[np.uint8]:
        texture = picture.texture
        if texture.t2d_image.pixels is not None:
            return _cut_out(texture)
        if texture not in _decoded:  # a fading dialogue asks again for every letter
            _decoded[texture] = _cut_out(texture)
        return _decoded[texture]


def _cut_out(texture: Texture) -> NDArray[np.uint8]:
    """Its pixels, upright and untrimmed."""
    fields, (x, y, width, height) = texture.t2d_fields(), texture.t2d_rect
    stored = np.rot90(texture.t2d_image.decoded()[y : y + height, x : x + width], int(fields["turned"]))
    pixels = np.zeros((round(texture.size[1]), round(texture.size[0]), 4), np.uint8)
    left, bottom = (max(0, round(each)) for each in fields["offset"])
    place = pixels[::-1][bottom : bottom + stored.shape[0], left : left + stored.shape[1]]
    place[:] = stored[::-1][: place.shape[0], : place.shape[1]]
    return pixels


def _pixel(alpha: int) -> Texture:
    if (texture := _pixels.get(alpha)) is None:
        texture = _pixels[alpha] = Texture.from_array([[[255, 255, 255, alpha]]], filter="nearest")
    return texture


def ornaments_of(
    layout: Layout, line_pens: Floats, settings: list[tuple[Style, tuple[float, float]]]
) -> Iterator[Ornament]:
    """`line_pens` has the start of each line in real pixels, and `settings` each text's style and density."""
    spans = layout.spans
    assert spans is not None
    if not len(spans.numbers) or not spans.traits["has_ornament"].any():
        return
    is_first = (np.diff(spans.numbers, prepend=-1) != 0) | (np.diff(layout.lines, prepend=-1) != 0)
    firsts = (is_first | (spans.trait("image_width") > 0)).nonzero()[0]
    lasts, chosen = np.append(firsts[1:], len(is_first)) - 1, spans.trait("has_ornament").take(firsts)
    for first, last in zip(firsts[chosen].tolist(), lasts[chosen].tolist(), strict=True):
        number, line = spans.numbers[first], layout.lines[first]
        look, (style, (across, up)) = spans.looks[number], settings[layout.line_texts[line]]
        size, (x, y) = style.size * spans.traits["scale"][number], line_pens[line].tolist()
        left, right = (round(each * across) for each in (layout.pens[first], layout.pens[last] + layout.advances[last]))
        if right <= left:
            continue
        if (image := look.image) is not None:
            scale = (
                max(1, round(layout.advances[first] * across)) / image.size[0],
                max(1, round(size * up)) / image.size[1],
            )
            picture = Picture(image, 0, -round(_IMAGE_DESCENT * size * up), scale, silhouette=image)
            yield Ornament(first, (x + left, y), (picture, Picture(_pixel(0), 0, 0), picture))
        face = style.font.main
        for top, thickness in [face.t2d_underline] * look.is_underlined + [face.t2d_strikeout] * look.is_struck:
            height, grow_x, grow_y = (
                max(1, round(thickness * size * up)),
                *(round(style.outline * each) for each in (across, up)),
            )
            bottom = round((top - thickness / 2) * size * up - height / 2)
            fill = Picture(_pixel(255), 0, bottom, (right - left, height))
            fat = Picture(fill.texture, -grow_x, bottom - grow_y, (right - left + 2 * grow_x, height + 2 * grow_y))
            yield Ornament(first, (x + left, y), (fat, fat, fill))
