"""Where each glyph of many texts goes, in logical pixels. Nothing here depends on the display."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from logic_proc.text.directions import levels_of
from logic_proc.text.face import NEWLINE, Floats, Indices, column, to_codes
from logic_proc.text.font import Font
from logic_proc.text.shaping import shape
from logic_proc.text.wrapping import wrap

# The share of a line's spare width that goes to its left. "start" is left, or right for right-to-left text.
ALIGNMENTS = {"start": None, "left": 0.0, "center": 0.5, "right": 1.0}

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Style(NamedTuple):
    """What labels must share to be laid out together."""

    font: Font
    font_size: float | None = None
    max_width: float | None = None
    align: str = "start"
    line_spacing: float = 1.0
    outline: float = 0.0
    shadow: tuple[float, float] | None = None
    is_translucent: bool = False  # its outline must then leave out the glyph

    @property
    def size(self) -> float:
        return self.font.main.usual_size if self.font_size is None else self.font_size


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


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _cleaned(text: str) -> str:
    text = _CONTROL.sub("", _LINE_BREAK.sub("\n", text)).expandtabs(4)
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))


def lay_out(style: Style, texts: list[str]) -> Layout:
    """All the texts go through as one, a line after a line, so a numpy call serves them all."""
    font, size = style.font, style.size
    if not _is_plain("".join(texts)):
        texts = [text if _is_plain(text) else _cleaned(text) for text in texts]
    whole = "\n".join(texts) + "\n"
    text_ends = column([*map(len, texts)]).cumsum() + np.arange(len(texts))
    codes, levels = to_codes(whole), levels_of(whole)
    shaped = shape(font, codes, levels)
    line_ends = line_origins = (codes == NEWLINE).nonzero()[0]
    if style.max_width is not None and (wrapped := wrap(font, codes, levels, shaped, style.max_width / size)):
        codes, origins = wrapped
        levels, line_ends = levels.take(origins), (codes == NEWLINE).nonzero()[0]
        shaped, line_origins = shape(font, codes, levels), origins.take(line_ends)

    line_numbers = np.arange(len(line_ends))
    lines = line_numbers.repeat(line_ends - np.concatenate(([-1], line_ends[:-1]))).take(shaped.clusters)
    # Whole 1/4096ths add up exactly, so a text comes out the same whatever is laid out before it.
    advances = np.rint(shaped.advances * (size * 4096)) / 4096
    line_widths = np.bincount(lines, advances, len(line_ends))
    pens = advances.cumsum() - advances - (line_widths.cumsum() - line_widths).take(lines)

    line_texts = text_ends.searchsorted(line_origins)
    line_counts = np.bincount(line_texts)
    first_lines = line_counts.cumsum() - line_counts
    widths = np.ceil(np.maximum.reduceat(line_widths, first_lines) - 0.01).clip(0)
    share = levels.take(line_ends) & 1 if ALIGNMENTS[style.align] is None else ALIGNMENTS[style.align]
    face = font.main
    line_height = (face.ascent + face.descent) * size
    pitch = round((line_height + face.line_gap * size) * style.line_spacing)
    return Layout(
        widths,
        (line_counts - 1.0) * pitch + round(line_height),
        line_texts,
        (widths.take(line_texts) - line_widths) * share,
        (first_lines.take(line_texts) - line_numbers) * float(pitch) - round(face.ascent * size),
        shaped.glyphs,
        lines,
        pens + shaped.x_offsets * size,
        shaped.y_offsets * size,
    )
