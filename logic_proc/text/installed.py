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

from logic_proc.base import files
from logic_proc.text import web_fonts
from logic_proc.text.color_glyphs import has_color
from shm.protocol.errors import AssetError, AssetNotFoundError

BUNDLED = Path(__file__).parent / "fonts" / "NotoSans-Regular.ttf"
SUFFIXES = ".ttf", ".otf", ".ttc", ".otc"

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
    family: frozenset[str]  # its widest name, in each language
    weights: tuple[float, float]  # the least and the most, which differ in a variable font
    width: float
    is_slanted: bool
    can_slant: bool  # it is, or has an axis for that
    instances: dict[str, str]  # a variable font's, from the plain full name to the name within the font
    instance: str = ""  # the one that was asked for


def can_draw(face: hb.Face) -> bool:
    return has_outlines(face) or bool(face.has_color_png)


def has_outlines(face: hb.Face) -> bool:
    return not {"glyf", "CFF ", "CFF2"}.isdisjoint(face.table_tags)


def named_instances(face: hb.Face) -> dict[str, dict[str, float]]:
    """The values of each one's axes, by tag."""
    tags = [axis.tag for axis in face.axis_infos]
    return {
        face.get_name(each.subfamily_name_id) or "": dict(zip(tags, each.design_coords, strict=False))
        for each in face.named_instances
    }


def plain_name(name: str) -> str:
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
        Path(folder, name): plain_name(name)
        for root in dict.fromkeys(_folders())
        for folder, _, names in os.walk(os.path.expanduser(root), followlinks=True)
        for name in names
        if name.lower().endswith(SUFFIXES) and not name.startswith("LastResort")
    }

    def rank(path: Path) -> tuple[bool, int, int, Path]:
        name = found[path]
        usual = next(rank for rank, start in enumerate((*_USUAL_FALLBACKS, "")) if name.startswith(start))
        return bool(_STYLED.search(name)), usual, len(name), path

    return {path: found[path] for path in [*sorted(found, key=rank)]} | {BUNDLED: plain_name(BUNDLED.name)}


@functools.cache
def faces_in(path: Path) -> list[Installed]:
    """Somebody else's damaged or unreadable font is no reason to fail, so it has none."""
    try:
        is_packed = not path.name.lower().endswith(SUFFIXES)
        blob = hb.Blob(web_fonts.unpacked(files.read(path))) if is_packed else hb.Blob.from_file_path(path)
    except (hb.HarfBuzzError, AssetError, OSError):
        return []
    faces = [hb.Face(blob, number) for number in range(hb.Face(blob).count)]
    return [describe(path, face) for face in faces if can_draw(face)]


def describe(path: Path, face: hb.Face) -> Installed:
    def names(*kinds: int) -> set[str]:
        return {plain_name(face.get_name(*entry) or "") for entry in entries if entry.name_id in kinds}

    entries, style = face.list_names(), hb.Font(face).get_style_value
    own_names = names(_FULL_NAME, _POSTSCRIPT_NAME)
    for family, member in ((_FAMILY, _STYLE), (_WIDER_FAMILY, _WIDER_STYLE)):
        own_names |= {first + last for first in names(family) for last in names(member)}
    slanted = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))
    oddness = abs(style(hb.StyleTag.WEIGHT) - 400) + 10 * abs(style(hb.StyleTag.WIDTH) - 100) + 1000 * slanted
    families = names(_FAMILY, _WIDER_FAMILY)
    axes, weight = {axis.tag: axis for axis in face.axis_infos}, style(hb.StyleTag.WEIGHT)
    return Installed(
        *(path, face.index, face.unicodes, families, own_names, oddness, has_color(face)),
        family=frozenset(names(_WIDER_FAMILY) or families or {str(path)}),
        weights=(axes["wght"].min_value, axes["wght"].max_value) if "wght" in axes else (weight, weight),
        width=style(hb.StyleTag.WIDTH),
        is_slanted=slanted,
        can_slant=slanted or "ital" in axes or "slnt" in axes,
        instances={family + plain_name(name): name for name in named_instances(face) for family in families},
    )


def _faces(paths: list[Path]) -> Iterator[Installed]:
    return (face for path in paths for face in faces_in(path))


@functools.cache
def named(name: str) -> Installed:
    """The face or named instance with this full name, or the most regular one of this family."""
    wanted, paths, family = plain_name(name), _files(), []
    for face in _faces(sorted(paths, key=lambda path: [not paths[path].startswith(wanted[:n]) for n in (99, 8, 4)])):
        if wanted in face.own_names or (wanted in face.families and not face.oddness):
            return face
        if wanted in face.instances:
            return face._replace(instance=face.instances[wanted])
        if wanted in face.families:
            family.append(face)
    if family:
        return min(family, key=lambda face: face.oddness)
    close = difflib.get_close_matches(wanted, {each for face in _faces([*paths]) for each in face.families}, 1)
    hint = f"; the nearest is {close[0]!r}" if close else ""
    raise AssetNotFoundError(f"{name!r} is neither a font file nor an installed font{hint}")


def covering(code: int, in_color: bool = False) -> Iterator[Installed]:
    paths = _files()
    for path in sorted(paths, key=lambda path: not _EMOJI.search(paths[path])) if in_color else paths:
        if faces := [face for face in faces_in(path) if face.has_color == in_color and code in face.codes]:
            # Collections for Chinese, Japanese and Korean hold a face for each region. Most readers use this one.
            yield min(faces, key=lambda face: not any(family.endswith("sc") for family in face.families))
