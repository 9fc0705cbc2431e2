"""Font: the faces that a label asked for, then as many others as its characters turn out to need."""

import contextlib
import functools
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from logic_proc.base import file_versions, files
from logic_proc.text.bitmap_font import BitmapFont
from logic_proc.text.face import Codes, Face, Indices
from shm.protocol.errors import AssetError

FaceSource: TypeAlias = str | os.PathLike[str] | BitmapFont
FontSource: TypeAlias = FaceSource | Sequence[FaceSource] | None

# ISO 15924 tags, numbered as they are met. Digits, punctuation and spaces have none: they take their neighbour's.
scripts: list[str | None] = [None, "Latn"]

DIGITS_TO_A_TAB = 4

_CLINGS = 255  # in place of a face's number: marks and joiners stay with the character before them
_FILE_NAME = re.compile(r"(.*\.(?:ttf|otf|ttc|otc|woff2?|fnt|xml|txt)|.*[/\\].*?)(?:#(\d{1,4}))?", re.I | re.S)


def _script_number(character: str) -> int:
    import uharfbuzz as hb

    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script = "Latn" if character == "\n" else buffer.script  # a line does not take the script of the one before
    if script not in scripts:
        scripts.append(script)
    return scripts.index(script)


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, "")


class Font:
    """Glyphs are numbered across all the faces: those of face n start at `first_glyphs[n]`."""

    def __init__(self, faces: tuple[Face, ...]) -> None:
        self.chosen, self.main = faces, faces[0]
        self.faces: list[Face] = []
        self.first_glyphs = [0]
        for face in faces:
            self._add(face)
        # By character: 1 + its face's number, above its script's number; or 0 until it is met.
        self._kinds = np.zeros(0x110000, np.uint16)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _add(self, face: Face) -> None:
        self.faces.append(face)
        self.first_glyphs.append(self.first_glyphs[-1] + face.glyph_count)

    def _face_for(self, code: int) -> int:
        """It depends on the character alone, so a text looks the same whatever was shown before it."""
        face = next((face for face in self.chosen if face.covers(code)), None) or _fallback(code)
        if face not in self.faces:
            if len(self.faces) >= _CLINGS - 1:
                return 0
            self._add(face)
        return self.faces.index(face)

    def _kind_of(self, code: int) -> int:
        character = chr(code)
        clings = unicodedata.category(character).startswith("M") or _is_invisible(character)
        face = _CLINGS if clings else 1 if character == "\n" else 1 + self._face_for(code)
        return face << 8 | _script_number(character)

    def classify(self, codes: Codes) -> tuple[Indices, Indices]:
        """The number of the face, and of the script, in which to shape each character."""
        kinds = self._kinds.take(codes).astype(np.intp)
        if not kinds.all():
            for code in dict.fromkeys(codes[kinds == 0].tolist()):
                self._kinds[code] = self._kind_of(code)
            return self.classify(codes)
        faces, own_scripts = (kinds >> 8) - 1, kinds & 255
        for at in (faces == _CLINGS - 1).nonzero()[0].tolist():
            code, before = int(codes[at]), int(faces[at - 1])  # a text ends in a newline, so -1 is the main face
            stays = self.faces[before].covers(code) or _is_invisible(chr(code))
            faces[at] = before if stays else self._face_for(code)
        latest_with_script = np.maximum.accumulate(np.arange(len(codes)) * (own_scripts > 0))
        return faces, np.maximum(own_scripts.take(latest_with_script), 1)

    def runs(self, line: str) -> list[tuple[Face, str, str]] | None:
        """The face, script and text of each run that `classify` finds in a short line. None if it has marks."""
        runs, start, face, script, kinds = [], 0, -1, 1, self._kinds.data
        for at, code in enumerate(map(ord, line)):
            kind = kinds[code] = kinds[code] or self._kind_of(code)
            if kind >> 8 != face or 0 != kind & 255 != script:
                if kind >> 8 == _CLINGS:
                    return None
                if at:
                    runs.append((self.faces[face - 1], scripts[script] or "", line[start:at]))
                start, face, script = at, kind >> 8, kind & 255 or script
        return [*runs, (self.faces[face - 1], scripts[script] or "", line[start:])] if line else []

    @functools.cached_property
    def has_ascii(self) -> bool:
        """Whether the main face has every printable ASCII character."""
        return all(map(self.main.covers, range(ord(" "), ord("~") + 1)))

    @functools.cached_property
    def tab_width(self) -> float:
        """Ems from one tab stop to the next."""
        zero = sum(self.faces[self._face_for(ord("0"))].advances("0", "Latn"))
        return DIGITS_TO_A_TAB * (zero if zero > 0 else 0.5)

    def locate(self, glyph: int) -> tuple[Face, int]:
        """The face that a glyph belongs to, and its number there."""
        number = sum(first <= glyph for first in self.first_glyphs) - 1
        return self.faces[number], glyph - self.first_glyphs[number]


def font_for(source: FontSource) -> Font:
    if source is None:
        return _default()
    several = source if isinstance(source, list | tuple) and 0 < len(source) < 100 else [source]
    return _font_of(tuple(_face(each) for each in several))


_font_of = functools.lru_cache(maxsize=64)(Font)


@functools.cache
def _default() -> Font:
    return _font_of((_bundled(),))


@functools.cache
def _bundled() -> Face:
    from logic_proc.text import installed

    return _face_in(installed.BUNDLED, 0)


def _fallback(code: int) -> Face:
    """With no face for it anywhere, a character shows as the bundled font's empty box."""
    from logic_proc.text import installed

    if not _bundled().covers(code):
        for found in installed.covering(code):
            with contextlib.suppress(AssetError):  # a damaged font that nobody asked for
                return _face_in(found.path, found.number)
    return _bundled()


def _face(source: object) -> Face:
    if isinstance(source, BitmapFont):
        return source
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"font takes a path, a family name, a BitmapFont or a list of these, not {source!r}")
    name = os.fspath(source)
    if file := _FILE_NAME.fullmatch(name):
        return _face_in(Path(file[1]).absolute(), int(file[2] or 0))
    if not isinstance(source, str):
        return _face_in(Path(name).absolute(), 0)
    from logic_proc.text import installed

    found = installed.named(name)
    return _face_in(found.path, found.number)


def _face_in(path: Path, index: int) -> Face:
    with files.loading(path):
        version = file_versions.current(str(path))
        face = _read_face(path, index, version)
        if isinstance(face, BitmapFont) and face.t2d_has_new_pages():
            _read_face.cache_clear()
            face = _read_face(path, index, version)
        return face


@functools.lru_cache(maxsize=64)
def _read_face(path: Path, index: int, version: file_versions.FileVersion) -> Face:
    if path.suffix.lower() in (".fnt", ".xml", ".txt"):
        return BitmapFont.load(path)
    from logic_proc.text.outline_face import OutlineFace

    return OutlineFace(path, index)
