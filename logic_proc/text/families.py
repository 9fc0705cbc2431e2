"""Finding the bold and the italic of a face, among the files beside it."""

import os
from pathlib import Path

from logic_proc.text import installed
from logic_proc.text.installed import Installed

BOLD, LEAST_BOLD, BOLDEST = 700, 600, 900
_MOST_FILES = 64  # those most alike in name are opened, as a system's folder can hold thousands
_WEB_SUFFIXES = ".woff", ".woff2"


def bolder(weight: float) -> float:
    return BOLD if weight < LEAST_BOLD else max(BOLDEST, weight)


def nearest_member(path: Path, own: Installed, weight: float, is_slanted: bool) -> Installed:
    """The face of its family that comes closest, once its axes are set. It may be `own`."""

    def distance(face: Installed) -> float:
        lightest, heaviest = face.weights
        wrong_slant = 1000 * (not face.can_slant) if is_slanted else 10_000 * face.is_slanted
        return max(lightest - weight, weight - heaviest, 0) + 20 * abs(face.width - own.width) + wrong_slant

    best = own
    for file in _neighbours(path) if distance(own) else ():
        members = [face for face in installed.faces_in(file) if face.family == own.family]
        # Italics are not worth a change of weight: that would read as bold.
        members = [
            face for face in members if (face.weights[1] >= LEAST_BOLD) >= (weight >= LEAST_BOLD) or face.can_slant
        ]
        members = [face for face in members if (face.weights[0] >= LEAST_BOLD) <= (weight >= LEAST_BOLD)]
        if not distance(best := min([best, *members], key=distance)):
            break
    return best


def _neighbours(path: Path) -> list[Path]:
    def likeness(name: str) -> int:
        return len(os.path.commonprefix([name.casefold(), path.name.casefold()]))  # noqa: RUF071

    try:
        names = sorted(os.listdir(path.parent))
    except OSError:
        return []
    # A web font is slow to unpack, so only a likely one is tried.
    names = [
        name
        for name in names
        if name.lower().endswith(installed.SUFFIXES) or (name.lower().endswith(_WEB_SUFFIXES) and likeness(name) >= 3)
    ]
    return [path.with_name(name) for name in sorted(names, key=likeness, reverse=True)[:_MOST_FILES]]
