"""From laid-out labels of one font to elements of the pool, in one pass whatever their sizes and styles."""

import math
import struct
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import pool
from logic_proc.text import flattening, glyph_sheets
from logic_proc.text.face import Indices, Pairs, column
from logic_proc.text.flattening import Coat, Flat
from logic_proc.text.glyph_sheets import Metrics, Sheet, sheet_for
from logic_proc.text.layout import Layout, Style, lay_out
from logic_proc.text.rasters import Raster, cheap_density, raster_for, rasterise, room_for_glyphs
from logic_proc.text.rationing import Rationing
from logic_proc.text.settings import Setting, at, spread, times, varies
from shm.protocol import rows

_COSTLY_BYTES = 16 << 20  # more than this in one step is not spent on labels that are far from the screen

_COLORS = "shadow_color", "outline_color", "text_color"  # of the coats, from the back
_SHADOW, _OUTLINE, _FILL = range(3)
_WHITE = 0x00FFFFFF  # without its alpha
# A label keeps this as bytes, which are quick to gather.
PAINT = np.dtype([("anchor", "f8", 2), *[(name, "u4") for name in _COLORS], ("is_translucent", "u4")])
pack_paint = struct.Struct("=2d4s4s4sI").pack


class LabelInterface(NodeInterface, Protocol):
    t2d_text: str
    t2d_style: Style
    t2d_paint: bytes  # one PAINT
    t2d_sheets: object  # keeps the textures alive that its elements name


class Alike(NamedTuple):
    """Labels that share their glyphs."""

    style: Style
    density: tuple[float, float]  # real pixels to a unit, along x and y
    labels: list[LabelInterface]


def _pens(layout: Layout, anchors: NDArray[Any], across: Setting, up: Setting) -> Pairs:
    """In real pixels, and whole. Each part is rounded alone, so that moving the anchor moves all glyphs alike."""
    texts, lines = layout.line_texts, layout.lines
    left = np.rint(times(layout.widths * anchors[:, 0], across)).take(texts)
    top = np.rint(times(layout.heights * (1 - anchors[:, 1]), up)).take(texts)
    across, up, pens = at(across, texts), at(up, texts), np.empty((len(lines), 2), np.float32)
    pens[:, 0] = (np.rint(times(layout.line_x, across)) - left).take(lines) + np.rint(
        times(layout.x, at(across, lines))
    )
    pens[:, 1] = (np.rint(times(layout.line_y, up)) + top).take(lines) + np.rint(times(layout.y, at(up, lines)))
    return pens


def _flattened(raster: Raster, paint: Any, glyphs: flattening.Glyphs, images: dict[Any, Any]) -> Flat | None:
    shadow, outline, fill = raster.sheets
    if outline is not None and outline.key.is_hollow:
        outline = sheet_for(*outline.key[:4])
        for glyph in outline.missing(column([glyph for glyph, _, _ in glyphs])):
            outline.add(glyph)
    colors = [tuple(int(paint[name]).to_bytes(4, "little")) for name in _COLORS]
    return flattening.flatten(
        glyphs,
        Coat(shadow, colors[_SHADOW], raster.shadow_shift) if shadow else None,
        Coat(outline, colors[_OUTLINE]) if outline else None,
        Coat(fill, colors[_FILL]),
        images,
    )


def _scatter(
    elements: Indices, regions: NDArray[Any], corners: Pairs, scales: Pairs, colors: NDArray[Any], *density: Setting
) -> None:
    """Turns `corners` and `scales` from real pixels into the label's units, in place."""
    for axis, pixels in enumerate(density):
        if varies(pixels) or pixels != 1:
            corners[:, axis] /= pixels
            scales[:, axis] /= pixels
    columns = {
        rows.POSITIONS: corners,
        rows.ROTATIONS: np.zeros(len(elements), np.float32),
        rows.SCALES: scales,
        rows.COLORS: colors,
        rows.FRAMES: regions,
    }
    pool.scatter(elements, columns)


class Pass:
    """Labels of one font, laid out together. `owners` has each glyph's label."""

    def __init__(self, sets: Sequence[Alike], is_faded: NDArray[np.bool_]) -> None:
        self.sets, self.sizes = sets, [len(each.labels) for each in sets]
        self.labels = labels = [label for each in sets for label in each.labels]
        self.slots = column([label.t2d_slot for label in labels])
        self.layout = layout = lay_out([each.style for each in sets], self.sizes, [label.t2d_text for label in labels])
        self.paints = np.frombuffer(b"".join([label.t2d_paint for label in labels]), PAINT)
        self.owners, self.glyphs = layout.line_texts.take(layout.lines), [layout.glyphs]  # by set
        if len(sets) > 1:
            ends = self.owners.searchsorted([*accumulate(self.sizes)]).tolist()
            self.glyphs = [layout.glyphs[start:end] for start, end in pairwise([0, *ends])]
        self.rasters = [raster_for(each.style, each.density) for each in sets]
        self.translucent = (is_faded.take(self.slots) | self.paints["is_translucent"]).nonzero()[0]
        self._look_up()

    def _look_up(self) -> None:
        """For each coat that any label has, find every glyph's metrics. Labels without that coat repeat their fill."""
        self.coats: dict[int, tuple[Metrics, Indices]] = {}
        self.lacking: set[int] = set()  # the sets with glyphs yet to be rasterised
        for coat, own in enumerate(zip(*[each.sheets for each in self.rasters], strict=True)):
            if any(own):
                sheets = [sheet or each.sheets[2] for sheet, each in zip(own, self.rasters, strict=True)]
                entries = [*map(Sheet.entries, sheets, self.glyphs)]
                self.lacking.update([n for n, each in enumerate(entries) if np.count_nonzero(each) < len(each)])
                self.coats[coat] = glyph_sheets.joined(sheets, entries)

    def is_costly(self) -> bool:
        """Whether the glyphs and flattened labels that it needs are many, or more than there is room for."""
        if not (self.lacking or len(self.translucent)):
            return False
        missing: defaultdict[Sheet, set[int]] = defaultdict(set)
        for n in self.lacking:
            for sheet in filter(None, self.rasters[n].sheets):
                missing[sheet].update(sheet.missing(self.glyphs[n]))
        needed = sum(sheet.bytes_to_add(len(glyphs)) for sheet, glyphs in missing.items())
        [pixels] = spread([(math.prod(each.density),) for each in self.rasters], self.sizes)
        flat_bytes = 4 * (self.layout.widths * self.layout.heights * pixels)[self.translucent].sum()
        return bool(needed + flat_bytes > _COSTLY_BYTES or (needed and needed > room_for_glyphs()))

    def ration(self, rationing: Rationing, pixel_ratio: float) -> bool:
        """Returns whether any label should get fewer pixels than this pass gives it."""
        settings = [
            (
                max(density),
                cheap_density(style, pixel_ratio),
                style.size + style.outline + math.hypot(*style.shadow or ()),
            )
            for style, density, _ in self.sets
        ]
        finest, cheap, margins = np.repeat(settings, self.sizes, axis=0).T
        shares = np.maximum(abs(self.paints["anchor"]), abs(1 - self.paints["anchor"]))
        reaches = np.maximum(self.layout.widths * shares[:, 0], self.layout.heights * shares[:, 1]) + margins
        chosen = finest > cheap
        return bool(chosen.any()) and rationing.begin(self.slots[chosen], reaches[chosen], cheap[chosen])

    def rasterise(self, pixel_ratio: float) -> None:
        if self.lacking:
            room = room_for_glyphs()
            for n in self.lacking:
                self.rasters[n], added = rasterise(
                    self.rasters[n], self.sets[n].style, self.glyphs[n], room, pixel_ratio
                )
                room -= added
            self._look_up()

    def _flats(self, pens: Pairs, inked: Indices) -> dict[int, Flat]:
        """By label: the translucent ones in which a quad lies on another."""
        styles = [(bool(style.outline or style.shadow or style.line_spacing < 1),) for style, _, _ in self.sets]
        is_plain, owners = np.zeros(len(self.labels), bool), self.owners.take(inked)
        is_plain[self.translucent] = np.logical_not(at(spread(styles, self.sizes)[0], self.translucent))
        chosen = self.translucent[~is_plain.take(self.translucent)].tolist()
        rasters = [raster for raster, size in zip(self.rasters, self.sizes, strict=True) for _ in range(size)]
        plain, (metrics, entries) = inked[is_plain.take(owners)], self.coats[_FILL]
        chosen += flattening.overlapping(
            [each.sheets[2] for each in rasters],
            self.owners.take(plain),
            self.layout.glyphs.take(plain),
            pens.take(plain, axis=0),
            metrics.spans.take(entries.take(plain), axis=0),
        )
        flats: dict[int, Flat] = {}
        images: dict[Any, Any] = {}
        for n in chosen:
            own = inked[slice(*owners.searchsorted([n, n + 1]))]
            glyphs = [*zip(self.layout.glyphs[own].tolist(), *pens[own].T.astype(int).tolist(), strict=True)]
            if glyphs and (flat := _flattened(rasters[n], self.paints[n], glyphs, images)):
                flats[n] = flat
        return flats

    def write(self, unchanged: Collection[int]) -> None:
        """Labels at the slots `unchanged` are written only if flattened. What can fail comes before any writing."""
        settings = [(*each.density, *each.shadow_shift, *map(bool, each.sheets)) for each in self.rasters]
        across, up, shift_x, shift_y, *has_coat = spread(settings, self.sizes)
        pens, (metrics, entries) = _pens(self.layout, self.paints["anchor"], across, up), self.coats[_FILL]
        inked = metrics.regions.take(entries).nonzero()[0]
        flats = self._flats(pens, inked) if len(self.translucent) else {}
        written: slice | NDArray[np.bool_] = slice(None)
        if flats or unchanged:
            written, flattened = ~np.isin(self.slots, [*unchanged]), column([*flats])
            written[flattened] = False
            inked = inked[written.take(self.owners.take(inked))]
            written[flattened] = True
        owners = self.owners.take(inked)
        counts = np.bincount(owners, minlength=len(self.labels))
        totals, firsts = counts * sum(has_coat), np.zeros(len(counts), np.intp)
        if flats:
            totals[flattened] = 1
        firsts[written] = pool.resize_to_rewrite(self.slots[written], totals[written])

        offsets, ranks = firsts - counts.cumsum() + counts, np.arange(len(inked))
        for coat, (metrics, entries) in self.coats.items():
            elements, chosen, own = offsets.take(owners) + ranks, inked, owners
            if varies(has_coat[coat]):
                is_coated = has_coat[coat].take(owners)
                elements, chosen, own = elements[is_coated], inked[is_coated], owners[is_coated]
            entries = entries.take(chosen)
            corners, scales = pens.take(chosen, 0) + metrics.corners.take(entries, 0), metrics.scales.take(entries, 0)
            if coat == _SHADOW:
                corners[:, 0] += at(shift_x, own)
                corners[:, 1] += at(shift_y, own)
            colors = self.paints[_COLORS[coat]].take(own)
            regions = (metrics.regions if coat == _FILL else metrics.silhouettes).take(entries)
            if coat == _FILL and self.sets[0].style.font.has_color:
                colors[regions != metrics.silhouettes.take(entries)] |= _WHITE
            _scatter(elements, regions, corners, scales, colors, at(across, own), at(up, own))
            if coat != _FILL:
                offsets += counts * has_coat[coat]
        for (_, _, labels), (_, _, sheets) in zip(self.sets, self.rasters, strict=True):
            for label in [label for label in labels if label.t2d_slot not in unchanged] if unchanged else labels:
                label.t2d_sheets = sheets
        if flats:
            regions = np.array([flat.texture.t2d_id for flat in flats.values()], np.uint32)
            corners = np.array([(flat.left, flat.bottom) for flat in flats.values()], np.float32)
            white, density = np.full(len(flats), 0xFFFFFFFF, np.uint32), (at(across, flattened), at(up, flattened))
            _scatter(firsts[flattened], regions, corners, np.ones_like(corners), white, *density)
            for n, flat in flats.items():
                self.labels[n].t2d_sheets = flat
