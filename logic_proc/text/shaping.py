"""From characters to glyphs, for any number of lines at once: one call for each face, script and direction."""

import math

import numpy as np

from logic_proc.text.directions import places_from_left
from logic_proc.text.face import NEWLINE, SPACE, TAB, Codes, Indices, Shaped, joined
from logic_proc.text.font import Font, scripts


def shape(font: Font, codes: Codes, levels: Indices) -> Shaped:
    """The glyphs of lines that each end in a newline: line after line, and from left to right."""
    is_tab = codes == TAB
    if not np.count_nonzero(is_tab):
        return _shape_lines(font, codes, levels)
    shaped = _shape_lines(font, np.where(is_tab, SPACE, codes), levels)
    # Stops are counted in reading order, so from the right in a right-to-left paragraph.
    widths = np.bincount(shaped.clusters, shaped.advances, len(codes)) * ~is_tab
    ends = (is_tab | (codes == NEWLINE)).nonzero()[0]
    cells = np.add.reduceat(widths, np.append(0, ends[:-1] + 1))
    widths[ends] = [to_tab_stop(font, cell) for cell in cells.tolist()]  # each cell starts at a stop
    return shaped._replace(advances=np.where(is_tab[shaped.clusters], widths[shaped.clusters], shaped.advances))


def to_tab_stop(font: Font, pen: float) -> float:
    """The ems from `pen` to the next stop. From a stop, that is the whole way to another."""
    return (math.floor(pen / font.tab_width + 1e-6) + 1) * font.tab_width - pen


def _shape_lines(font: Font, codes: Codes, levels: Indices) -> Shaped:
    faces, script_numbers = font.classify(codes)
    is_newline = codes == NEWLINE
    kinds = faces << 9 | script_numbers << 1 | levels & 1
    parts, waiting = [], ~is_newline
    while waiting.any():
        kind = int(kinds[waiting.argmax()])
        chosen = waiting & (kinds == kind)
        waiting ^= chosen
        parts.append(_shape_runs(font, kind >> 9, scripts[kind >> 1 & 255] or "", bool(kind & 1), codes, chosen))
    if len(parts) == 1 and not levels.any():
        return parts[0]
    shaped = joined(parts)
    places = places_from_left(levels, is_newline.nonzero()[0])
    return shaped.take(places.take(shaped.clusters).argsort(kind="stable"))


def _shape_runs(font: Font, face: int, script: str, right_to_left: bool, codes: Codes, chosen: np.ndarray) -> Shaped:
    """Shape the chosen characters, with one newline standing for each stretch of others."""
    kept = chosen.copy()
    kept[1:] |= chosen[:-1]
    sources = kept.nonzero()[0]
    shaped = font.faces[face].shape(np.where(chosen, codes, NEWLINE).take(sources), script, right_to_left)
    if right_to_left:  # the stable sort that follows does not turn the glyphs within a cluster
        shaped = shaped.take(np.arange(len(shaped.glyphs))[::-1])
    return shaped._replace(glyphs=shaped.glyphs + font.first_glyphs[face], clusters=sources.take(shaped.clusters))
