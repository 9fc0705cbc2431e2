"""From characters to glyphs, for any number of lines at once: one call for each face, script and direction."""

import math

import numpy as np

from logic_proc.text.directions import places_from_left
from logic_proc.text.face import NEWLINE, SPACE, TAB, Codes, Indices, Shaped, joined
from logic_proc.text.font import Font, scripts
from logic_proc.text.spans import Spans

_NON_JOINER, _JOINER = 0x200C, 0x200D
_FIRST_MARK = 0x300  # all the letters before it are Latin


def shape(font: Font, codes: Codes, levels: Indices, spans: Spans | None = None) -> Shaped:
    """The glyphs of lines that each end in a newline: line after line, and from left to right."""
    is_tab = codes == TAB
    spaced = np.where(is_tab, SPACE, codes) if (has_tabs := np.count_nonzero(is_tab)) else codes
    if spans is None:
        shaped = _shape_lines(font, spaced, levels, *font.classify(spaced))
    else:
        shaped = _shape_spans(font, spaced, levels, spans)
    if not has_tabs:
        return shaped
    # Stops are counted in reading order, so from the right in a right-to-left paragraph.
    widths = np.bincount(shaped.clusters, shaped.advances, len(codes)) * ~is_tab
    ends = (is_tab | (codes == NEWLINE)).nonzero()[0]
    cells = np.add.reduceat(widths, np.append(0, ends[:-1] + 1))
    widths[ends] = [to_tab_stop(font, cell) for cell in cells.tolist()]  # each cell starts at a stop
    return shaped._replace(advances=np.where(is_tab[shaped.clusters], widths[shaped.clusters], shaped.advances))


def to_tab_stop(font: Font, pen: float) -> float:
    """The ems from `pen` to the next stop. From a stop, that is the whole way to another."""
    return (math.floor(pen / font.tab_width + 1e-6) + 1) * font.tab_width - pen


def _shape_spans(font: Font, codes: Codes, levels: Indices, spans: Spans) -> Shaped:
    """Only a change of face ends a run, so letters kern and join across colours and sizes."""
    image_widths = spans.trait("image_width")
    codes = np.where(image_widths > 0, SPACE, codes)
    faces, script_numbers = font.classify(codes)
    faces = font.styled(codes, faces, spans.trait("variant"))
    sources, padded = np.arange(len(codes)), codes
    if seams := _seams(codes, faces, spans):
        places, neighbours, joiners = zip(*seams, strict=True)
        sources, padded = np.insert(sources, places, neighbours), np.insert(codes, places, joiners)
    shaped = _shape_lines(font, padded, levels.take(sources), faces.take(sources), script_numbers.take(sources))
    if seams:
        shaped = shaped.take((padded == codes.take(sources)).take(shaped.clusters).nonzero()[0])
    glyphs, clusters, advances, x_offsets, y_offsets = shaped
    clusters = sources.take(clusters)
    scales, image_widths = spans.trait("scale").take(clusters), image_widths.take(clusters)
    advances = np.where(image_widths > 0, image_widths, advances)
    return Shaped(glyphs, clusters, advances * scales, x_offsets * scales, y_offsets * scales)


def _seams(codes: Codes, faces: Indices, spans: Spans) -> list[tuple[int, int, int]]:
    """Invisible characters to put where spans meet: each one's place, the character it goes with, and its code.

    They part a Latin ligature, which could have only one look, and keep Arabic letters joined between faces.
    """
    seams = []
    for at in (np.diff(spans.numbers).nonzero()[0] + 1).tolist():
        before, after = codes[at - 1 : at + 1].tolist()
        if max(before, after) < _FIRST_MARK:
            if chr(before).isalpha() and chr(after).isalpha():
                seams.append((at, at - 1, _NON_JOINER))
        elif faces[at - 1] != faces[at]:
            from logic_proc.text.icu import joining_type

            earlier = (joining_type(code) for code in codes[max(0, at - 8) : at][::-1].tolist())
            if joining_type(after) in "DRC" and next((each for each in earlier if each != "T"), "U") in "DLC":
                seams += (at, at - 1, _JOINER), (at, at, _JOINER)
    return seams


def _shape_lines(font: Font, codes: Codes, levels: Indices, faces: Indices, script_numbers: Indices) -> Shaped:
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
