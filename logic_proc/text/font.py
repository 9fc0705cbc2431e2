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
_JOINER, _AS_TEXT, _AS_EMOJI, _KEYCAP = 0x200D, 0xFE0E, 0xFE0F, 0x20E3
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_FIRST_EMOJI = 0x231A  # of those that are emoji by default
_FILE_NAME = re.compile(r".*\.(?:ttf|otf|ttc|otc|woff2?|fnt|xml|txt|json)|.*[/\\].*", re.I | re.S)
# After a font's name: the number of a face in a collection, then its settings.
_SUFFIX = re.compile(r"(.*?)(?:#(\d{1,4}))?(?:#((?:[^#/\\.]|\.(?=\d))+))?", re.S)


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


def _is_emoji_by_default(code: int) -> bool:
    if code < _FIRST_EMOJI:
        return False
    from logic_proc.text import icu

    return icu.is_emoji_by_default(code)


class Font:
    """Glyphs are numbered across all the faces: those of face n start at `first_glyphs[n]`."""

    def __init__(self, faces: tuple[Face, ...]) -> None:
        self.chosen, self.main = faces, faces[0]
        self.faces: list[Face] = []
        self.first_glyphs = [0]
        self.has_color = False
        for face in faces:
            self._add(face)
        self._presented: dict[tuple[int, bool], int] = {}
        self._styled: dict[tuple[int, int, bool], Face] = {}  # by a face's number, a variant, and `may_be_real`
        self._styled_numbers: dict[int, int] = {}  # by a character, a face's number and a variant, as one number
        # By character: 1 + its face's number, above its script's number; or 0 until it is met.
        self._kinds = np.zeros(0x110000, np.uint16)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _add(self, face: Face) -> None:
        self.faces.append(face)
        self.has_color |= face.t2d_has_color
        self.first_glyphs.append(self.first_glyphs[-1] + face.glyph_count)

    def _face_for(self, code: int) -> int:
        """It depends on the character alone, so a text looks the same whatever was shown before it."""
        in_color, chosen = _is_emoji_by_default(code), [face for face in self.chosen if face.covers(code)]
        preferred = [face for face in chosen if face.t2d_has_color] if in_color else []
        return self._number_of(next(iter(preferred + chosen), None) or _fallback(code, in_color))

    def _face_presenting(self, code: int, in_color: bool) -> int:
        """For a character that is asked to be emoji, or to be text."""
        if (code, in_color) not in self._presented:
            from logic_proc.text import icu

            suitable = (
                face for face in (*self.chosen, _bundled()) if face.t2d_has_color == in_color and face.covers(code)
            )
            face = (next(suitable, None) or _installed(code, in_color)) if icu.can_be_emoji(code) else None
            self._presented[code, in_color] = self._number_of(face) if face else self._face_for(code)
        return self._presented[code, in_color]

    def _number_of(self, face: Face) -> int:
        if face not in self.faces:
            if len(self.faces) >= _CLINGS - 1:
                return 0
            self._add(face)
        return self.faces.index(face)

    def _kind_of(self, code: int) -> int:
        character = chr(code)
        clings = unicodedata.category(character).startswith("M") or _is_invisible(character) or code in _SKIN_TONES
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
            if (code in (_AS_TEXT, _AS_EMOJI) or code in _SKIN_TONES) and not (at > 1 and codes[at - 2] == _JOINER):
                base = int(codes[at - 1])
                if self._kinds[base] >> 8 != _CLINGS and base != ord("\n"):
                    before = faces[at - 1] = self._face_presenting(base, code != _AS_TEXT)
            elif code == _KEYCAP and chr(codes[at - 1]) in "#*0123456789":
                before = faces[at - 1] = self._face_presenting(int(codes[at - 1]), True)
            face = self.faces[before]
            faces[at] = before if face.covers(code) or _is_invisible(chr(code)) else self._face_for(code)
            # A joined sequence is one glyph of one face.
            if code == _JOINER and face.t2d_has_color and codes[at + 1] > 127 and face.covers(int(codes[at + 1])):
                faces[at + 1] = before
        latest_with_script = np.maximum.accumulate(np.arange(len(codes)) * (own_scripts > 0))
        return faces, np.maximum(own_scripts.take(latest_with_script), 1)

    def styled(self, codes: Codes, faces: Indices, variants: Indices) -> Indices:
        """The faces that `classify` gave, each changed for its bold (1), italic (2) or bold italic (3)."""
        chosen, faces = variants.nonzero()[0], faces.copy()
        keys = (codes.astype(np.intp) << 10 | faces << 2 | variants).take(chosen).tolist()
        for key in {*keys}.difference(self._styled_numbers):
            self._styled_numbers[key] = self._styled_number(key >> 10, key >> 2 & 255, key & 3)
        faces[chosen] = [*map(self._styled_numbers.__getitem__, keys)]
        return faces

    def _styled_number(self, code: int, number: int, variant: int) -> int:
        """A family's italic often lacks some scripts of its regular, and those are then slanted."""
        regular = self.faces[number]
        for may_be_real in (True, False):
            if (key := (number, variant, may_be_real)) not in self._styled:
                self._styled[key] = regular.t2d_styled(bool(variant & 1), bool(variant & 2), may_be_real=may_be_real)
            if self._styled[key].covers(code) or not regular.covers(code):
                break
        return self._number_of(self._styled[key])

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


def _fallback(code: int, in_color: bool) -> Face:
    """With no face for it anywhere, a character shows as the bundled font's empty box."""
    if _bundled().covers(code):
        return _bundled()
    return _installed(code, in_color) or _installed(code, not in_color) or _bundled()


def _installed(code: int, in_color: bool) -> Face | None:
    from logic_proc.text import installed

    for found in installed.covering(code, in_color):
        with contextlib.suppress(AssetError):  # a damaged font that nobody asked for
            return _face_in(found.path, found.number)
    return None


def _face(source: object) -> Face:
    if isinstance(source, BitmapFont):
        return source
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"font takes a path, a family name, a BitmapFont or a list of these, not {source!r}")
    parts = _SUFFIX.fullmatch(os.fspath(source))
    assert parts is not None
    name, number, settings = parts[1], int(parts[2] or 0), parts[3] or ""
    if _FILE_NAME.fullmatch(name) or not isinstance(source, str):
        face = _face_in(Path(name).absolute(), number)
    elif settings and not name:
        face = _bundled()
    else:
        from logic_proc.text import installed

        found = installed.named(name if parts[2] is None else source)
        face, settings = _face_in(found.path, found.number), f"{found.instance},{settings}".strip(",")
    return _with_settings(face, settings) if settings else face


@functools.lru_cache(maxsize=64)
def _with_settings(face: Face, settings: str) -> Face:
    from logic_proc.text.outline_face import OutlineFace

    if not isinstance(face, OutlineFace):
        raise AssetError(f"{face!r} has no instances, axes or features, so it cannot take {settings!r}")
    return face.with_settings(settings)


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
    if path.suffix.lower() in (".fnt", ".xml", ".txt", ".json"):
        return BitmapFont.load(path)
    from logic_proc.text.outline_face import OutlineFace

    return OutlineFace(path, index)
