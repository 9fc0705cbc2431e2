"""Shaping what repeats only once. Reading glyphs out of HarfBuzz costs more than all the rest of layout.

Labels that change every frame mostly differ in their numbers. So digits that cannot affect their neighbours
are shaped as zeros, which makes many runs equal, and are put back afterwards. The result is the same.
"""

import string
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from logic_proc.text.face import NEWLINE, Codes, Shaped, column, joined, to_text

_ZERO = np.uint32(ord("0"))
_PORTION = 1 << 16  # HarfBuzz fails on 2**19 characters at once
_FEW_CHARACTERS = 200  # looking for repeats in fewer costs more than it saves


class RepeatShaper:
    """`shape_text` shapes in one face, script and direction, and gives glyphs in the order of their characters."""

    def __init__(self, shape_text: Callable[[str], Shaped]) -> None:
        self._shape_text = shape_text

    def __call__(self, codes: Codes) -> Shaped:
        if len(codes) < _FEW_CHARACTERS:
            shaped = self._shape_text(to_text(codes))
            return shaped.take((codes.take(shaped.clusters) != NEWLINE).nonzero()[0])
        is_inert = self._is_inert.take(codes, mode="clip")
        is_free = codes - _ZERO < 10
        is_free[1:] &= is_inert[:-1]
        is_free[:-1] &= is_inert[1:]
        shaped = self._shape_runs(np.where(is_free, _ZERO, codes))
        if not is_free.any():
            return shaped
        zeros = is_free.take(shaped.clusters).nonzero()[0]
        if len(zeros) != np.count_nonzero(is_free) or (shaped.glyphs.take(zeros) != self._digits.glyphs[0]).any():
            return self._shape_runs(codes)  # something further off changed them, as a fraction's slash does
        digits = codes.take(shaped.clusters.take(zeros)) - np.intp(_ZERO)
        shaped.glyphs[zeros] = self._digits.glyphs.take(digits)
        shaped.advances[zeros] = self._digits.advances.take(digits)
        return shaped

    def _shape_runs(self, codes: Codes) -> Shaped:
        runs = to_text(codes[:-1]).split("\n")
        numbers = {run: number for number, run in enumerate(dict.fromkeys(runs))}
        shaped = joined(self._in_portions("\n".join(numbers) + "\n"))
        which, lengths = column([numbers[run] for run in runs]), column([len(run) for run in numbers])
        starts = (lengths + 1).cumsum() - lengths - 1
        firsts, ends = shaped.clusters.searchsorted([starts, starts + lengths]).take(which, axis=1)
        counts = ends - firsts
        shaped = shaped.take(np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts))
        moves = (codes == NEWLINE).nonzero()[0] - (starts + lengths).take(which)
        return shaped._replace(clusters=shaped.clusters + moves.repeat(counts))

    def _in_portions(self, text: str) -> Iterator[Shaped]:
        start = 0
        while start < len(text):
            limit = start + _PORTION
            end = text.rfind("\n", start, limit) + 1 or text.rfind(" ", start, limit) + 1 or limit
            shaped = self._shape_text(text[start:end])
            yield shaped._replace(clusters=shaped.clusters + start)
            start = end

    @cached_property
    def _digits(self) -> Shaped:
        return joined(map(self._shape_text, string.digits))

    @cached_property
    def _is_inert(self) -> NDArray[np.bool_]:
        """By ASCII code, with the last for all others: whether it leaves every digit beside it as that is alone."""

        def glyph_metrics(text: str) -> list[tuple[float, ...]]:
            glyphs, _, *places = self._shape_text(text)
            return list(zip(*(each.tolist() for each in (glyphs, *places)), strict=True))

        is_inert = np.zeros(128, bool)
        alone = {character: glyph_metrics(character) for character in string.printable if character.isprintable()}
        if len(self._digits.glyphs) == 10 and not (self._digits.x_offsets.any() or self._digits.y_offsets.any()):
            is_inert[NEWLINE] = True
            for character in alone:
                among_digits = character.join(["", *string.digits, ""])
                is_inert[ord(character)] = glyph_metrics(among_digits) == [
                    metrics for each in among_digits for metrics in alone[each]
                ]
        return is_inert
