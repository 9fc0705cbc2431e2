"""Breaking paragraphs into lines where Unicode allows: at spaces, between Chinese characters, within Thai."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from logic_proc.text.face import NEWLINE, Codes, Floats, Indices, Shaped, to_text
from logic_proc.text.font import Font
from logic_proc.text.shaping import shape

_SOFT_HYPHEN = 0xAD
_ROUNDING = 1e-6


def wrap(font: Font, codes: Codes, levels: Indices, shaped: Shaped, limit: float) -> tuple[Codes, Indices] | None:
    """The text with lines of at most `limit` ems, and where each of its characters comes from. None if all fit.

    A new newline comes from the one that ends its paragraph.
    """
    limit += _ROUNDING
    pens, (starts, ends) = _pens(shaped, len(codes)), _paragraphs(codes)
    too_long = pens[ends] - pens[starts] > limit
    if not too_long.any():
        return None
    text, edges = to_text(codes), pens.tolist()
    spans = []  # first, last and the paragraph's end: of each piece that stays together, and then of each line
    for start, end, is_long in zip(starts.tolist(), ends.tolist(), too_long.tolist(), strict=True):
        pieces = _pieces(text, start, end, edges, limit) if is_long else [(start, end)]
        spans += [(first, last, end) for first, last in pieces]

    # At the end of a line a piece has another width: nothing kerns with it, and a soft hyphen shows.
    apart, origins = _as_lines(codes, spans)
    pens, (starts, ends) = _pens(shape(font, apart, levels.take(origins)), len(apart)), _paragraphs(apart)
    lines: list[tuple[int, int, int]] = []
    for (first, last, end), width in zip(spans, (pens[ends] - pens[starts]).tolist(), strict=True):
        line_first, line_last, line_end = lines[-1] if lines else (0, 0, -1)
        if line_end == end and edges[first] - edges[line_first] + width <= limit:
            lines[-1] = line_first, last, end
        elif line_end == end and line_first == line_last:
            lines[-1] = first, last, end  # an indent gives way
        else:
            lines.append((first, last, end))
    return _as_lines(codes, lines)


def _pens(shaped: Shaped, length: int) -> Floats:
    """How far the pen has come before each character."""
    return np.append(0, np.bincount(shaped.clusters, shaped.advances, length).cumsum())


def _paragraphs(codes: Codes) -> tuple[Indices, Indices]:
    ends = (codes == NEWLINE).nonzero()[0]
    return np.append(0, ends[:-1] + 1), ends


def _as_lines(codes: Codes, spans: list[tuple[int, int, int]]) -> tuple[Codes, Indices]:
    firsts, lasts, ends = np.array(spans, np.intp).T
    lengths = lasts - firsts + 1
    newlines = lengths.cumsum() - 1
    origins = np.arange(lengths.sum()) + (lasts - newlines).repeat(lengths)
    origins[newlines] = ends
    lines, broken_at = codes.take(origins), newlines[lasts < ends] - 1
    lines[broken_at[lines[broken_at] == _SOFT_HYPHEN]] = ord("-")
    return lines, origins


def _pieces(text: str, start: int, end: int, edges: list[float], limit: float) -> Iterator[tuple[int, int]]:
    """Words without the spaces after them, or the letters of a word that is longer than a line."""
    from icu4py.breakers import CharacterBreaker, LineBreaker

    first = start
    for segment in LineBreaker(text[start:end], "en"):  # not `segments`, which counts in UTF-16
        word = segment.rstrip(" \u3000")
        if edges[first + len(word)] - edges[first] > limit:
            yield from pairwise(accumulate(map(len, CharacterBreaker(word, "en")), initial=first))
        elif word or first == start:  # an indent is a piece without a word
            yield first, first + len(word)
        first += len(segment)
