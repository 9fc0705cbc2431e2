"""Where a caret can stand in one line of text: at the edges of its graphemes, as a Label draws them."""

import bisect
import unicodedata
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from logic_proc.text.directions import levels_of, places_from_left
from logic_proc.text.face import column, to_codes
from logic_proc.text.layout import Style
from logic_proc.text.shaping import shape


class Caret(NamedTuple):
    """Where the direction changes, one index has two places: after the grapheme before it, and before the next."""

    at: int  # how many graphemes come before it
    trails: bool = True  # whether it is at the first of those places


def graphemes_of(text: str) -> list[str]:
    if text.isascii():
        return list(text)
    from icu4py.breakers import CharacterBreaker

    return list(CharacterBreaker(text, "en"))


class CaretLine:
    """Of graphemes without control characters. Each x is from the left of the line."""

    def __init__(self, style: Style, graphemes: list[str]) -> None:
        composed = [unicodedata.normalize("NFC", each) for each in graphemes]  # as a label does
        text = "".join(composed) + "\n"
        starts = column([*accumulate(map(len, composed), initial=0)])
        levels = levels_of(text)
        self.is_right_to_left = bool(levels[-1] & 1)
        self._runs_back: list[bool] = (levels.take(starts[:-1]) & 1 == 1).tolist()
        order = places_from_left(levels, starts[-1:]).take(starts[:-1]).argsort()
        widths = np.zeros(len(composed))
        if composed:
            shaped = shape(style.font, to_codes(text), levels)
            owners = starts.searchsorted(shaped.clusters, "right") - 1
            # The graphemes of a ligature have no glyphs but the first's, and share its width.
            ligatures = np.maximum((np.bincount(owners, minlength=len(composed)) > 0).cumsum() - 1, 0)
            totals = np.bincount(ligatures.take(owners), shaped.advances * style.size, len(composed))
            widths = totals.take(ligatures) / np.bincount(ligatures).take(ligatures)
        self._order: list[int] = order.tolist()  # the graphemes from the left
        self._places: list[int] = order.argsort().tolist()
        self._edges: list[float] = [0.0, *widths.take(order).cumsum().tolist()]
        self.width = self._edges[-1]

    def _edge_of(self, caret: Caret) -> int:
        if not self._order:
            return 0
        trails = caret.at == len(self._order) or (caret.trails and caret.at > 0)
        grapheme = caret.at - trails
        return self._places[grapheme] + (trails != self._runs_back[grapheme])

    def _beside(self, place: int, on_right: bool) -> Caret:
        grapheme = self._order[place]
        trails = on_right != self._runs_back[grapheme]
        return Caret(grapheme + trails, trails)

    def x_of(self, caret: Caret) -> float:
        return self._edges[self._edge_of(caret)]

    def nearest(self, x: float) -> Caret:
        if not self._order:
            return Caret(0)
        place = min(max(bisect.bisect(self._edges, x) - 1, 0), len(self._order) - 1)
        return self._beside(place, 2 * x > self._edges[place] + self._edges[place + 1])

    def moved(self, caret: Caret, to_right: bool) -> Caret:
        """Past one grapheme on the screen, whichever way that reads."""
        place = self._edge_of(caret) - (not to_right)
        return self._beside(place, to_right) if 0 <= place < len(self._order) else caret

    def stretches(self, start: int, end: int) -> list[tuple[float, float]]:
        """The left and right of each piece in which these graphemes are drawn."""
        found: list[tuple[float, float]] = []
        last = -2
        for place in sorted(self._places[start:end]):
            left = found.pop()[0] if place == last + 1 else self._edges[place]
            found.append((left, self._edges[place + 1]))
            last = place
        return found
