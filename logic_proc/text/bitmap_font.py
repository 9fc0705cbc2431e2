"""BitmapFont: glyphs that an artist drew into images, listed in a BMFont file."""

import math
import os
import unicodedata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments, file_versions, files
from logic_proc.base.geometry import Point, Vec2
from logic_proc.resources.texture import Filter, Texture, read_image_file
from logic_proc.text import bmfont_file
from logic_proc.text.bitmap_styles import StyledBitmaps
from logic_proc.text.bmfont_file import Record
from logic_proc.text.face import NEWLINE, Codes, Face, Indices, Picture, Shaped
from shm.assets import image_files
from shm.protocol.errors import AssetError

MAX_PAGES = 256

_STAND_IN = -1  # the id of the glyph, if any, for characters that the font lacks
_CHANNELS = {4: 0, 2: 1, 1: 2, 8: 3}  # from `chnl` to the index in RGBA
_CHANNEL_KEYS = ("redChnl", "greenChnl", "blueChnl", "alphaChnl")
_GLYPH_AND_OUTLINE = 2

# A font that is not Unicode numbers its glyphs by a Windows character set, given by name or by number.
_CHARSETS = (
    *(("ANSI", "0", 1252), ("EASTEUROPE", "238", 1250), ("RUSSIAN", "204", 1251), ("GREEK", "161", 1253)),
    *(("TURKISH", "162", 1254), ("HEBREW", "177", 1255), ("ARABIC", "178", 1256), ("BALTIC", "186", 1257)),
    *(("VIETNAMESE", "163", 1258), ("THAI", "222", 874)),
)


def _number(record: Record, key: str, default: float | None = None) -> float:
    value = record[key] if default is None else record.get(key) or default
    try:
        if abs(number := float(value)) < 2**32:
            return number
    except ValueError:
        pass
    raise AssetError(f"{key}={value!r} is not a number within reason")


def _code(record: Record, key: str, code_page: int | None) -> int:
    number = int(_number(record, key))
    if code_page and 128 <= number < 256:
        return ord(bytes([number]).decode(f"cp{code_page}", "ignore") or chr(number))
    return number if 0 <= number <= 0x10FFFF else _STAND_IN


def _find(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> Indices:
    """The index of each wanted key among the sorted `keys`, or else 0."""
    found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return np.where(keys.take(found) == wanted, found, 0)


def _masked(coverage: NDArray[np.uint8], holds_outline: bool, filter: Filter | None) -> Texture:
    """White glyphs from one channel. With an outline, its lower half is the black border and its upper the glyph."""
    pixels = np.full((*coverage.shape, 4), 255, np.uint8)
    pixels[..., 3] = coverage
    if holds_outline:
        doubled = 2 * coverage.astype(np.int16)
        pixels[..., :3], pixels[..., 3] = (doubled - 255).clip(0)[..., None], doubled.clip(max=255)
    return Texture.from_array(pixels, filter=filter)


def _page(path: Path, channel: int | None, common: Record, filter: Filter | None) -> Texture:
    from PIL import Image

    image_files.read_size(str(path))  # it names the fault, if there is one
    if channel is not None:
        holds_outline = _number(common, _CHANNEL_KEYS[channel], 0) == _GLYPH_AND_OUTLINE
        return _masked(image_files.decode(str(path), convert_colors=False)[..., channel], holds_outline, filter)
    with Image.open(path) as image:
        has_alpha = image.has_transparency_data
    if not has_alpha and ((pixels := image_files.decode(str(path)))[..., :3] == pixels[..., :1]).all():
        return _masked(pixels[..., 0], _number(common, "alphaChnl", 0) == _GLYPH_AND_OUTLINE, filter)
    return Texture.load(path, filter=filter)


class BitmapFont(Face):
    """Make one with `load`, and give it to labels as their `font`."""

    def __init__(self, path: Path, filter: Filter | None, offset: Vec2) -> None:
        self._path, self._offset = path, offset
        self._page_files: list[file_versions.FileVersion] = []
        found = bmfont_file.records(files.read(path))
        if not found["char"]:
            raise AssetError("it lists no characters")
        if len(found["page"]) > MAX_PAGES:
            raise AssetError(f"it has more pages than the limit of {MAX_PAGES}")
        info, common = (found["info"] or [{}])[0], found["common"][0]
        self._line_height, self._base = _number(common, "lineHeight"), _number(common, "base")
        if self._line_height <= 0:
            raise AssetError("lineHeight must be above zero")
        self.usual_size = size = abs(_number(info, "size", 0)) or self._line_height
        self.ascent, self.descent, self.line_gap = self._base / size, (self._line_height - self._base) / size, 0.0

        charset = None if _number(info, "unicode", 0) else str(info.get("charset")).upper()
        code_page = next((page for *names, page in _CHARSETS if charset in names), None)
        chars = {_code(char, "id", code_page): char for char in found["char"]}
        self._listed = set(chars)
        # Glyph 0 is the stand-in, or else blank.
        chars = dict(sorted(({_STAND_IN: {"width": 0, "height": 0, "xadvance": 0}} | chars).items()))
        self._codes, self.glyph_count = np.array([*chars], np.int64), len(chars)
        self._advances = np.array([_number(char, "xadvance") for char in chars.values()]) / size
        self._read_pictures([*chars.values()], found["page"], common, filter)
        kernings = {-1: 0.0} | {
            _code(pair, "first", code_page) << 32 | _code(pair, "second", code_page): _number(pair, "amount") / size
            for pair in found["kerning"]
            if min(_number(pair, "first"), _number(pair, "second")) >= 0
        }
        self._pairs = np.array(sorted(kernings), np.int64)
        self._kernings = np.array([kernings[pair] for pair in self._pairs.tolist()])

    def t2d_has_new_pages(self) -> bool:
        return any(read_image_file(file.path) is not file for file in self._page_files)

    def _read_pictures(self, chars: list[Record], pages: list[Record], common: Record, filter: Filter | None) -> None:
        names = {int(_number(page, "id")): page["file"] for page in pages}
        is_packed = _number(common, "packed", 0)
        textures: dict[tuple[int, int | None], Texture] = {}
        self._sources: dict[int, tuple[Texture, tuple[int, ...], float, float]] = {}
        self._regions: dict[int, Texture] = {}
        self._decoded: dict[int, NDArray[np.uint8]] = {}  # by a page's id, once a faded label has needed it
        for glyph, char in enumerate(chars):
            width, height = (math.ceil(_number(char, key)) for key in ("width", "height"))
            if not (width and height):
                continue
            x, y = int(_number(char, "x") + self._offset.x), int(_number(char, "y") + self._offset.y)
            number = int(_number(char, "page", 0))
            if number not in names:
                raise AssetError(f"character {char['id']} is on page {number}, which is not listed")
            key = number, _CHANNELS.get(int(_number(char, "chnl", 0))) if is_packed else None
            if key not in textures:
                file = files.image_beside(self._path, names[number])
                self._page_files.append(read_image_file(os.path.abspath(file)))
                textures[key] = _page(file, key[1], common, filter)
            page = textures[key]
            if not (0 <= x < x + width <= page.size[0] and 0 <= y < y + height <= page.size[1]):
                raise AssetError(f"character {char['id']} reaches outside {names[number]}")
            bottom = self._base - _number(char, "yoffset") - height
            self._sources[glyph] = page, (x, y, width, height), _number(char, "xoffset"), bottom

    @staticmethod
    def load(path: str | os.PathLike[str], *, filter: Filter | None = None, offset: Point = (0, 0)) -> "BitmapFont":
        """A BMFont file in text, XML or binary form, with its pages beside it.

        If a page was pasted into a larger image, `offset` is where, from that image's top left.
        """
        file, corner = Path(path).absolute(), arguments.pair(offset, "offset")
        with files.loading(file):
            return BitmapFont(file, filter, corner)

    def __repr__(self) -> str:
        return f"<BitmapFont {self._path}>"

    @property
    def size(self) -> float:
        """The `font_size` at which glyphs show as they were drawn."""
        return self.usual_size

    @property
    def line_height(self) -> float:
        return self._line_height

    @property
    def characters(self) -> str:
        return "".join(map(chr, self._codes[1:].tolist()))

    def covers(self, code: int) -> bool:
        return code in self._listed or (_STAND_IN in self._listed and not chr(code).isspace())

    def shape(self, codes: Codes, script: str, right_to_left: bool) -> Shaped:
        wide = codes.astype(np.int64)
        if right_to_left:
            from logic_proc.text.icu import mirrored

            wide[:] = [mirrored(code) for code in codes.tolist()]
        glyphs = _find(self._codes, wide)
        advances = self._advances.take(glyphs)
        first, second = (slice(1, None), slice(-1)) if right_to_left else (slice(-1), slice(1, None))
        advances[first] += self._kernings.take(_find(self._pairs, wide[first] << 32 | wide[second]))
        shaped = Shaped(glyphs, np.arange(len(codes)), advances, *np.zeros((2, len(codes))))
        # Joiners and the like take no room, and get no stand-in.
        unlisted = ((glyphs == 0) & (codes > 127)).nonzero()[0].tolist()
        unseen = [at for at in unlisted if unicodedata.category(chr(codes[at])) in ("Cf", "Mn")]
        shown = codes != NEWLINE
        shown[unseen] = False
        return shaped.take(shown.nonzero()[0])

    def picture(self, glyph: int, size: float, outline: float, stretch: float) -> Picture | None:
        if glyph not in self._sources:
            return None
        page, rect, left, bottom = self._sources[glyph]
        if glyph not in self._regions:
            self._regions[glyph] = page.region(*rect)
        scale = size / self.usual_size
        return Picture(self._regions[glyph], left * scale * stretch, bottom * scale, (scale * stretch, scale))

    def t2d_styled(self, is_bold: bool, is_italic: bool, *, may_be_real: bool = True) -> Face:
        return StyledBitmaps(self, is_bold, is_italic)

    def pixels(self, picture: Picture) -> NDArray[np.uint8]:
        page, (x, y, width, height) = picture.texture.t2d_image, picture.texture.t2d_rect
        if page.t2d_id not in self._decoded:
            self._decoded[page.t2d_id] = page.decoded()
        return self._decoded[page.t2d_id][y : y + height, x : x + width]
