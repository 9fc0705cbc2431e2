"""Where each glyph of many texts goes, in logical pixels. Nothing here depends on the display."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logic_proc.text.characters import cleaned, is_plain
from logic_proc.text.directions import has_right_to_left, levels_of
from logic_proc.text.face import NEWLINE, SPACE, TAB, Floats, Indices, column, to_codes
from logic_proc.text.font import Font
from logic_proc.text.markup import MAX_FONT_SIZE, RichText, Size
from logic_proc.text.settings import at, spread, times, varies
from logic_proc.text.shaping import shape
from logic_proc.text.spans import Spans, spans_of
from logic_proc.text.wrapping import wrap

# The share of a line's spare width that goes to its left. "start" is left, or right for right-to-left text.
# So is "justify", for the lines that it does not fill.
ALIGNMENTS = {"start": -1.0, "left": 0.0, "center": 0.5, "right": 1.0, "justify": -2.0}

# Boxes and baselines lie on whole pixels. A smaller font than this is meant to be zoomed, and gets a finer grid.
_LEAST_SIZE_ON_PIXELS = 6
_FINE_STEPS_TO_AN_EM = 1024
# Advances are whole numbers of these parts of a step. They add up exactly, whatever text is laid out before.
_PARTS = 4096
_SLACK = 0.01  # steps by which a line may pass its box
_SHORT = 200  # characters


class Style(NamedTuple):
    """A label's settings, apart from its text, colours and anchor."""

    font: Font
    font_size: float | None = None
    max_width: float | None = None
    align: str = "start"
    line_spacing: float = 1.0
    outline: float = 0.0
    shadow: tuple[float, float] | None = None
    is_translucent: bool = False  # its outline must then leave out the glyph
    is_rich: bool = False  # its text has spans
    other_sizes: tuple[Size, ...] = ()  # those of its spans
    is_revealing: bool = False  # it keeps its layout, and shows a part
    box: tuple[float, float] | None = None  # a larger text is cut to this, which has the label's anchor

    @property
    def size(self) -> float:
        return self.font.main.usual_size if self.font_size is None else self.font_size

    @property
    def sizes(self) -> list[float]:
        """Its own, then the others."""
        size = self.size
        return [size, *[min(pixels + share * size, MAX_FONT_SIZE) for pixels, share in self.other_sizes]]


class Layout(NamedTuple):
    # For each text.
    widths: Floats
    heights: Floats
    # For each line: its text, and the start of its baseline from that text's top left, y up.
    line_texts: Indices
    line_x: Floats
    line_y: Floats
    # For each glyph: its number in the font, its line, and its place from that line's start.
    glyphs: Indices
    lines: Indices
    x: Floats
    y: Floats
    # Also for each glyph: the index of its first character in the cleaned texts, joined by newlines;
    # and the stretch of its line that it takes up, which a mark's offset does not move.
    clusters: Indices
    pens: Floats
    advances: Floats
    spans: Spans | None  # for rich texts


@functools.lru_cache(maxsize=256)
def _grid(style: Style) -> tuple[float, float, int, int, int]:
    """The pixels in a step of the style's grid. Then in steps: the em, a line's ascent and height, and the pitch."""
    size, face = style.size, style.font.main
    em = size if size >= _LEAST_SIZE_ON_PIXELS else _FINE_STEPS_TO_AN_EM
    height = (face.ascent + face.descent) * em
    pitch = (height + face.line_gap * em) * style.line_spacing
    return size / em, em, round(face.ascent * em), round(height), round(pitch)


def measure(style: Style, text: str) -> tuple[float, float]:
    """The box that `lay_out` gives one text. A few simple lines need only their advances, and no arrays."""
    step, em, _, height, pitch = _grid(style)
    lines = _simple_line_widths(style.font, text, em * _PARTS)
    if lines and (style.max_width is None or max(lines) / _PARTS * step < style.max_width - _SLACK * step):
        box = max(0, math.ceil(max(lines) / _PARTS - _SLACK)) * step, ((len(lines) - 1) * pitch + height) * step
        return (int(box[0]), int(box[1])) if step == 1 else box
    return box_of(style, lay_out([style], [1], [text]))


def box_of(style: Style, layout: Layout) -> tuple[float, float]:
    number = int if style.size >= _LEAST_SIZE_ON_PIXELS else float
    return number(layout.widths[0]), number(layout.heights[0])


def _simple_line_widths(font: Font, text: str, parts_to_an_em: float) -> list[int] | None:
    """None for a long text, or one with tabs, marks or right-to-left letters."""
    if len(text) > _SHORT or "\t" in text or has_right_to_left(text):
        return None
    widths = []
    for line in cleaned(text).split("\n"):
        if (runs := font.runs(line)) is None:
            return None
        widths.append(
            sum([round(each * parts_to_an_em) for face, script, run in runs for each in face.advances(run, script)])
        )
    return widths


def lay_out(styles: Sequence[Style], counts: Sequence[int], texts: list[str], rich: Sequence[RichText] = ()) -> Layout:
    """The styles share a font, and each is that of the next so many texts. Rich texts also come whole, as `rich`.

    All the texts go through as one, a line after a line, so a numpy call serves them all.
    """
    font = styles[0].font
    settings = [
        (*_grid(style), ALIGNMENTS[style.align], math.inf if style.max_width is None else style.max_width / style.size)
        for style in styles
    ]
    steps, ems, ascents, heights, own_pitches, shares, limits = spread(settings, counts)
    spans, is_simple = None, not rich and is_plain("".join(texts))
    if rich:
        sizes = [sizes for style, count in zip(styles, counts, strict=True) for sizes in [style.sizes] * count]
        spans = spans_of(zip(rich, sizes, strict=True))
    elif not is_simple:
        texts = [*map(cleaned, texts)]
    whole = "\n".join(texts) + "\n"
    text_ends = column([*map(len, texts)]).cumsum() + np.arange(len(texts))
    codes, levels = to_codes(whole), levels_of(whole)
    # The usual text needs no splitting by face, script or direction.
    is_one_run = is_simple and font.has_ascii
    shaped = font.main.shape(codes, "Latn", False) if is_one_run else shape(font, codes, levels, spans)
    line_ends = text_ends if is_simple else (codes == NEWLINE).nonzero()[0]
    line_texts, origins = text_ends.searchsorted(line_ends), None
    may_wrap = varies(limits) or limits < math.inf
    if may_wrap and (wrapped := wrap(font, codes, levels, shaped, at(limits, line_texts), spans)):
        codes, origins = wrapped
        levels, line_ends = levels.take(origins), (codes == NEWLINE).nonzero()[0]
        spans = spans and spans.take(origins)
        shaped, line_texts = shape(font, codes, levels, spans), text_ends.searchsorted(origins.take(line_ends))

    line_numbers, lengths = np.arange(len(line_ends)), line_ends + 1
    lengths[1:] = line_ends[1:] - line_ends[:-1]
    lines = line_numbers.repeat(lengths).take(shaped.clusters)
    line_steps = at(steps, line_texts)
    glyph_ems, glyph_steps = at(at(ems, line_texts), lines), at(line_steps, lines)
    advances = shaped.advances * (glyph_ems * _PARTS)
    np.rint(advances, out=advances)
    advances *= 1 / _PARTS
    line_widths = np.bincount(lines, advances, len(line_ends))
    shares = at(shares, line_texts)
    if origins is not None and np.any(is_justified := shares == ALIGNMENTS["justify"]):
        is_filled = is_justified & (np.diff(origins.take(line_ends), append=-1) == 0)  # its paragraph goes on
        spare = np.where(is_filled, at(limits * ems, line_texts) - line_widths, 0)
        advances = advances + _shared_out(spare, lines, codes.take(shaped.clusters) == SPACE)
        line_widths = np.bincount(lines, advances, len(line_ends))
    pens = advances.cumsum()
    pens -= advances
    pens -= (line_widths.cumsum() - line_widths).take(lines)

    line_counts = np.bincount(line_texts)
    first_lines = line_counts.cumsum() - line_counts
    widths = np.maximum(np.ceil(np.maximum.reduceat(line_widths, first_lines) - _SLACK), 0)
    is_right_to_left = 0 if is_simple else levels.take(line_ends) & 1
    shares = (shares < 0) * is_right_to_left + (shares > 0) * shares
    line_x = (widths.take(line_texts) - line_widths) * shares if varies(shares) or shares else np.zeros(len(line_ends))
    ascents, pitches = at(ascents, line_texts), at(own_pitches, line_texts)
    if spans is not None and ((scales := _line_scales(spans, line_ends)) != 1).any():
        ascents, heights, pitches = (np.rint(each * scales) for each in (ascents, at(heights, line_texts), pitches))
        above = pitches.cumsum() - pitches
        line_tops = above.take(first_lines).take(line_texts) - above
        line_y, heights = line_tops - ascents, (heights - line_tops).take(first_lines + line_counts - 1)
    else:
        line_y = (first_lines.take(line_texts) - line_numbers) * (pitches * 1.0) - ascents
        heights = (line_counts - 1.0) * own_pitches + heights
    if "\t" in whole:  # a line's start and its glyphs are rounded apart when drawn, which would make columns ragged
        tabbed = line_ends.searchsorted((codes == TAB).nonzero()[0])
        indents = np.zeros(len(line_x))
        indents[tabbed], line_x[tabbed] = line_x[tabbed], 0
        pens = pens + indents.take(lines)
    return Layout(
        times(widths, steps),
        times(heights, steps),
        line_texts,
        times(line_x, line_steps),
        times(line_y, line_steps),
        shaped.glyphs,
        lines,
        times(pens + shaped.x_offsets * glyph_ems, glyph_steps),
        shaped.y_offsets * times(glyph_ems, glyph_steps),
        shaped.clusters if origins is None else origins.take(shaped.clusters),
        times(pens, glyph_steps),
        times(advances, glyph_steps),
        spans and spans.take(shaped.clusters),
    )


def _shared_out(spare: Floats, lines: Indices, is_space: np.ndarray) -> Floats:
    """For each glyph, its share of its line's spare width."""
    each = spare.clip(0) / np.bincount(lines, is_space, len(spare)).clip(1)
    return np.asarray((np.floor(each * _PARTS) / _PARTS).take(lines) * is_space)


def _line_scales(spans: Spans, line_ends: Indices) -> Floats:
    """That of each line's largest character. Its newline counts only if it has no other."""
    scales, starts = spans.trait("scale"), np.append(0, line_ends[:-1] + 1)
    scales[line_ends[starts < line_ends]] = 0
    return np.maximum.reduceat(scales, starts)
