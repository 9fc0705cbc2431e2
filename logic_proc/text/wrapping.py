"""Breaking paragraphs into lines where Unicode allows: at spaces, between Chinese characters, within Thai."""

from collections.abc import Iterator

import numpy as np

from logic_proc.text.face import NEWLINE, Codes, Indices, Shaped, to_text

_SOFT_HYPHEN = "\xad"
_ROUNDING = 1e-6


def wrap(codes: Codes, shaped: Shaped, limit: float) -> tuple[Codes, Indices] | None:
    """The text with lines of at most `limit` ems, and where each of its characters comes from. None if all fit.

    A new newline comes from the one that ends its paragraph.
    """
    edges = np.append(0, np.bincount(shaped.clusters, shaped.advances, len(codes)).cumsum())
    ends = (codes == NEWLINE).nonzero()[0]
    starts = np.append(0, ends[:-1] + 1)
    too_long = edges[ends] - edges[starts] > limit + _ROUNDING
    if not too_long.any():
        return None
    text, codes = to_text(codes), codes.copy()
    sources: list[int] = []
    done = 0
    for start, end in zip(starts[too_long].tolist(), ends[too_long].tolist(), strict=True):
        sources += range(done, start)
        paragraph = text[start:end]
        for first, last in _lines(paragraph, edges[start : end + 1].tolist(), limit + _ROUNDING):
            if last < len(paragraph) and paragraph.endswith(_SOFT_HYPHEN, first, last):
                codes[start + last - 1] = ord("-")
            sources += [*range(start + first, start + last), end]
        done = end + 1
    origins = np.array([*sources, *range(done, len(codes))], np.intp)
    return codes.take(origins), origins


def _lines(paragraph: str, edges: list[float], limit: float) -> Iterator[tuple[int, int]]:
    """The range of each line, without the spaces at its end. `edges` is the pen before each character."""
    first = last = 0
    for start, end in _pieces(paragraph, edges, limit):
        hyphen = 0.4 if paragraph.endswith(_SOFT_HYPHEN, start, end) else 0  # about its width, should it show
        if last > first and end > start and edges[end] - edges[first] + hyphen > limit:
            yield first, last
            first = start
        last = end if end > start else last
    yield first, last


def _pieces(paragraph: str, edges: list[float], limit: float) -> Iterator[tuple[int, int]]:
    """What must stay together: words, or the letters of a word that is longer than a line."""
    from icu4py.breakers import CharacterBreaker, LineBreaker

    for start, end in LineBreaker(paragraph, "en").segments():
        word = paragraph[start:end].rstrip(" \u3000")
        if edges[start + len(word)] - edges[start] <= limit:
            yield start, start + len(word)
        else:
            yield from ((start + first, start + last) for first, last in CharacterBreaker(word, "en").segments())
