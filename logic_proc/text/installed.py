"""The fonts on this machine. Files are opened likeliest first, and only until one answers."""

import difflib
import functools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from logic_proc.text.color_glyphs import has_color
from logic_proc.text.outline_face import can_draw
from shm.protocol.errors import AssetNotFoundError

BUNDLED = Path(__file__).parent / "fonts" / "NotoSans-Regular.ttf"

# How the names begin of the files that each system itself falls back on, best first.
_USUAL_FALLBACKS = (
    *("segoeui", "msyh", "yugoth", "malgun", "nirmala", "leelawui", "seguisym"),
    *("pingfang", "hiraginosans", "applesdgothic", "geezapro", "arialhb", "thonburi", "kohinoor", "arialunicode"),
    *("notosansarabic", "notosanshebrew", "dejavusans", "notosanscjk", "sourcehansans", "notosans", "wqy"),
)
_EMOJI = re.compile("emoji|seguiemj")
_STYLED = re.compile("bold|italic|oblique|light|thin|black|medium|condensed|mono")
_FAMILY, _STYLE, _FULL_NAME, _POSTSCRIPT_NAME, _WIDER_FAMILY, _WIDER_STYLE = 1, 2, 4, 6, 16, 17


class Installed(NamedTuple):
    path: Path
    number: int  # within its collection
    codes: hb.Set
    families: set[str]  # which it shares with its bold, its italic and so on
    own_names: set[str]
    oddness: float  # 0 for a family's regular face
    has_color: bool


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _folders() -> list[str]:
    setting = os.environ.get
    if sys.platform == "win32":
        return [setting("WINDIR", "C:/Windows") + "/Fonts", setting("LOCALAPPDATA", "~") + "/Microsoft/Windows/Fonts"]
    elif sys.platform == "darwin":
        return ["~/Library/Fonts", "/Library/Fonts", "/System/Library/Fonts"]
    else:
        shared = [*setting("XDG_DATA_DIRS", "").split(":"), "/usr/local/share", "/usr/share"]
        return ["~/.fonts", *(f"{root}/fonts" for root in [setting("XDG_DATA_HOME") or "~/.local/share", *shared])]


@functools.cache
def _files() -> dict[Path, str]:
    """Each font file and its plain name, in the order for fallback."""
    found = {
        Path(folder, name): _plain(name)
        for root in dict.fromkeys(_folders())
        for folder, _, names in os.walk(os.path.expanduser(root), followlinks=True)
        for name in names
        if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc")) and not name.startswith("LastResort")
    }

    def rank(path: Path) -> tuple[bool, int, int, Path]:
        name = found[path]
        usual = next(rank for rank, start in enumerate((*_USUAL_FALLBACKS, "")) if name.startswith(start))
        return bool(_STYLED.search(name)), usual, len(name), path

    return {path: found[path] for path in [*sorted(found, key=rank)]} | {BUNDLED: _plain(BUNDLED.name)}


@functools.cache
def _faces_in(path: Path) -> list[Installed]:
    """Somebody else's damaged or unreadable font is no reason to fail, so it has none."""
    try:
        blob = hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:
        return []
    faces = [hb.Face(blob, number) for number in range(hb.Face(blob).count)]
    return [_describe(path, face) for face in faces if can_draw(face)]


def _describe(path: Path, face: hb.Face) -> Installed:
    def names(*kinds: int) -> set[str]:
        return {_plain(face.get_name(*entry) or "") for entry in entries if entry.name_id in kinds}

    entries, style = face.list_names(), hb.Font(face).get_style_value
    own_names = names(_FULL_NAME, _POSTSCRIPT_NAME)
    for family, member in ((_FAMILY, _STYLE), (_WIDER_FAMILY, _WIDER_STYLE)):
        own_names |= {first + last for first in names(family) for last in names(member)}
    slanted = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))
    oddness = abs(style(hb.StyleTag.WEIGHT) - 400) + 10 * abs(style(hb.StyleTag.WIDTH) - 100) + 1000 * slanted
    families = names(_FAMILY, _WIDER_FAMILY)
    return Installed(path, face.index, face.unicodes, families, own_names, oddness, has_color(face))


def _faces(paths: list[Path]) -> Iterator[Installed]:
    return (face for path in paths for face in _faces_in(path))


@functools.cache
def named(name: str) -> Installed:
    """The face with this full name, or the most regular one of this family."""
    wanted, files, family = _plain(name), _files(), []
    for face in _faces(sorted(files, key=lambda path: [not files[path].startswith(wanted[:n]) for n in (99, 8, 4)])):
        if wanted in face.own_names or (wanted in face.families and not face.oddness):
            return face
        if wanted in face.families:
            family.append(face)
    if family:
        return min(family, key=lambda face: face.oddness)
    close = difflib.get_close_matches(wanted, {each for face in _faces([*files]) for each in face.families}, 1)
    hint = f"; the nearest is {close[0]!r}" if close else ""
    raise AssetNotFoundError(f"{name!r} is neither a font file nor an installed font{hint}")


def covering(code: int, in_color: bool = False) -> Iterator[Installed]:
    files = _files()
    for path in sorted(files, key=lambda path: not _EMOJI.search(files[path])) if in_color else files:
        if faces := [face for face in _faces_in(path) if face.has_color == in_color and code in face.codes]:
            # Collections for Chinese, Japanese and Korean hold a face for each region. Most readers use this one.
            yield min(faces, key=lambda face: not any(family.endswith("sc") for family in face.families))
