"""From characters to glyphs, for any number of lines at once: one call for each face, script and direction."""

import numpy as np

from logic_proc.text.directions import places_from_left
from logic_proc.text.face import NEWLINE, Codes, Indices, Shaped, joined
from logic_proc.text.font import Font, scripts


def shape(font: Font, codes: Codes, levels: Indices) -> Shaped:
    """The glyphs of lines that each end in a newline: line after line, and from left to right."""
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
