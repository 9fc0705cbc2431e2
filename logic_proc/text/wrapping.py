"""Breaking paragraphs into lines where Unicode allows: at spaces, between Chinese characters, within Thai."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from logic_proc.text.face import NEWLINE, Codes, Floats, Indices, Shaped, to_text
from logic_proc.text.font import Font
from logic_proc.text.settings import Setting
from logic_proc.text.shaping import shape, to_tab_stop
from logic_proc.text.spans import Spans

_SOFT_HYPHEN = 0xAD
_ROUNDING = 1e-6
_UP_TO_TABS = re.compile("[^\t]*\t[\t ]*|[^\t]+")


def wrap(
    font: Font, codes: Codes, levels: Indices, shaped: Shaped, limits: Setting, looks: Spans | None = None
) -> tuple[Codes, Indices] | None:
    """The text with shorter lines, and where each of its characters comes from. None if all fit.

    `limits` has the most ems for each paragraph. A new newline comes from the one that ends its paragraph.
    """
    limits = limits + _ROUNDING
    pens, (starts, ends) = _pens(shaped, len(codes)), _paragraphs(codes)
    too_long = pens[ends] - pens[starts] > limits
    if not too_long.any():
        return None
    text, edges = to_text(codes), pens.tolist()
    spans = []  # first, last and the paragraph's end: of each piece that stays together, and then of each line
    limit_at = dict(zip(ends.tolist(), np.broadcast_to(limits, len(ends)).tolist(), strict=True))
    for start, end, is_long in zip(starts.tolist(), ends.tolist(), too_long.tolist(), strict=True):
        pieces = _pieces(text, start, end, edges, limit_at[end]) if is_long else [(start, end)]
        spans += [(first, last, end) for first, last in pieces]

    # At the end of a line a piece has another width: nothing kerns with it, and a soft hyphen shows.
    apart, origins = _as_lines(codes, spans)
    shaped = shape(font, apart, levels.take(origins), looks and looks.take(origins))
    pens, (starts, ends) = _pens(shaped, len(apart)), _paragraphs(apart)
    lines: list[tuple[int, int, int]] = []
    pen, reached = 0.0, 0  # how far along its line the character at `reached` is
    for (first, last, end), width in zip(spans, (pens[ends] - pens[starts]).tolist(), strict=True):
        line_first, line_last, line_end = lines[-1] if lines else (0, 0, -1)
        while (tab := text.find("\t", reached, first)) >= 0:  # its width depends on where the line began
            pen += edges[tab] - edges[reached]
            pen, reached = pen + to_tab_stop(font, pen), tab + 1
        pen, reached = pen + edges[first] - edges[reached], first
        if line_end == end and pen + width <= limit_at[end]:
            lines[-1] = line_first, last, end
            continue
        pen = 0.0
        if line_end == end and line_first == line_last:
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
    segments = list(LineBreaker(text[start:end], "en"))  # not its `segments`, which counts in UTF-16
    if text.find("\t", start, end) >= 0:
        segments = [part for segment in segments for part in _UP_TO_TABS.findall(segment)]
    for segment in segments:
        word = segment.rstrip(" \t\u3000")
        if edges[first + len(word)] - edges[first] > limit:
            yield from pairwise(accumulate(map(len, CharacterBreaker(word, "en")), initial=first))
        elif word or first == start:  # an indent is a piece without a word
            yield first, first + len(word)
        first += len(segment)
