"""Showing the first characters of labels, from layouts that they keep."""

from collections.abc import Sequence

import numpy as np

from logic_proc.text.layout import Layout
from logic_proc.text.spans import joined_spans


def revealed_parts(layouts: Sequence[Layout], counts: Sequence[float]) -> Layout:
    """The layouts, each of one text, as one. Each keeps its box, and the glyphs of its first so many characters."""
    glyph_counts, line_counts = ([len(getattr(each, name)) for each in layouts] for name in ("glyphs", "line_x"))
    *columns, all_spans = zip(*layouts, strict=True)
    whole = Layout._make([*map(np.concatenate, columns), None])
    first_lines = np.cumsum(line_counts) - line_counts
    whole = whole._replace(
        line_texts=np.arange(len(layouts)).repeat(line_counts), lines=whole.lines + first_lines.repeat(glyph_counts)
    )
    shown = (whole.clusters < np.repeat(counts, glyph_counts)).nonzero()[0]
    return whole._replace(
        **{name: getattr(whole, name).take(shown) for name in Layout._fields[Layout._fields.index("glyphs") : -1]},
        spans=None if all_spans[0] is None else joined_spans(all_spans).take(shown),
    )
