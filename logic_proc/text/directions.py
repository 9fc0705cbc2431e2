"""Text that runs both ways, by Unicode's bidirectional algorithm. An odd level runs right to left."""

import re

import numpy as np

from logic_proc.text.face import Indices

_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff\u200f\u202b\u202e\u2067]"
)
_JOINERS_AND_SOFT_HYPHENS = re.compile("(?<=.)[\xad\u200c\u200d]+")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def levels_of(text: str) -> Indices:
    """The level of each character. A newline has the level of the paragraph that it ends."""
    levels = np.zeros(len(text), np.intp)
    if has_right_to_left(text):
        start = 0
        for paragraph in text.split("\n"):
            if _RIGHT_TO_LEFT.search(paragraph):
                levels[start : start + len(paragraph) + 1] = _paragraph_levels(paragraph)
            start += len(paragraph) + 1
    return levels


def _paragraph_levels(paragraph: str) -> Indices:
    from logic_proc.text.icu import bidi_levels  # here, so that left-to-right text does not load ICU

    levels = bidi_levels(paragraph + "\n").astype(np.intp)
    # Unicode gives these no level, and ICU lends them the next character's. But they shape the letter before them.
    for match in _JOINERS_AND_SOFT_HYPHENS.finditer(paragraph):
        levels[match.start() : match.end()] = levels[match.start() - 1]
    return levels


def places_from_left(levels: Indices, line_ends: Indices) -> Indices:
    """Where each character stands once every stretch is reversed as often as its level says."""
    places = np.arange(len(levels))
    for level in range(levels.max(), 0, -1):
        inside = levels >= level
        inside[line_ends] = False
        starts, ends = np.diff(inside, prepend=False).nonzero()[0].reshape(-1, 2).T
        places[inside] = (starts + ends - 1).repeat(ends - starts) - places[inside]
    return places
