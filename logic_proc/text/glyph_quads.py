"""From laid-out labels of one font to elements of the pool, in one pass whatever their sizes and styles."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import pool
from logic_proc.text import flattening, glyph_sheets
from logic_proc.text.face import Floats, Indices, column
from logic_proc.text.flattening import Coat, Flat
from logic_proc.text.glyph_sheets import BOTTOM, LEFT, REGION, SCALE_X, SCALE_Y, Sheet, sheet_for
from logic_proc.text.layout import Layout, Style, lay_out
from logic_proc.text.rasters import Raster, cheap_density, raster_for, rasterise, room_for_glyphs
from logic_proc.text.rationing import Rationing
from shm.protocol import rows

_COSTLY_BYTES = 16 << 20  # more than this in one step is not spent on labels that are far from the screen

# A label keeps this as bytes, which are quick to gather.
PAINT = np.dtype([("anchor", "f8", 2), ("text_color", "u4"), ("outline_color", "u4"), ("shadow_color", "u4")])
_COLORS = "shadow_color", "outline_color", "text_color"  # of the coats, from the back
_SHADOW, _OUTLINE, _FILL = range(3)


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


def _coat_rows(rasters: list[Raster], glyphs: list[Indices]) -> dict[int, Floats]:
    """For each coat that any label has, a row for every glyph. Labels without that coat repeat their fill."""
    return {
        coat: glyph_sheets.known_rows([each.sheets[coat] or each.sheets[2] for each in rasters], glyphs)
        for coat in (_SHADOW, _OUTLINE, _FILL)
        if any(each.sheets[coat] for each in rasters)
    }


def _pens(layout: Layout, anchors: Floats, densities: Floats, owners: Indices) -> tuple[Floats, Floats]:
    """In real pixels, and whole. Each part is rounded alone, so that moving the anchor moves all glyphs alike."""
    (across, up), texts = densities, layout.line_texts
    left = np.rint(layout.widths * anchors[:, 0] * -across).take(texts) + np.rint(layout.line_x * across.take(texts))
    top = np.rint(layout.heights * (1 - anchors[:, 1]) * up).take(texts) + np.rint(layout.line_y * up.take(texts))
    return (
        left.take(layout.lines) + np.rint(layout.x * across.take(owners)),
        top.take(layout.lines) + np.rint(layout.y * up.take(owners)),
    )


def _flattened(raster: Raster, paint: Any, glyphs: flattening.Glyphs) -> Flat | None:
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
    )


def _scatter(elements: Indices, x: Floats, y: Floats, glyphs: Floats, densities: Floats, colors: NDArray[Any]) -> None:
    positions, scales = np.empty((2, len(elements), 2), np.float32)
    across, up = densities
    positions[:, 0], positions[:, 1] = (x + glyphs[:, LEFT]) / across, (y + glyphs[:, BOTTOM]) / up
    scales[:, 0], scales[:, 1] = glyphs[:, SCALE_X] / across, glyphs[:, SCALE_Y] / up
    columns = {
        rows.POSITIONS: positions,
        rows.ROTATIONS: np.zeros(len(elements), np.float32),
        rows.SCALES: scales,
        rows.COLORS: colors,
        rows.FRAMES: glyphs[:, REGION].astype(np.uint32),
    }
    pool.scatter(elements, columns)


class Pass:
    """Labels of one font, laid out together. `owners` has each glyph's label, and `coats` each coat's glyph rows."""

    def __init__(self, sets: Sequence[Alike], is_faded: NDArray[np.bool_]) -> None:
        self.sets, self.sizes = sets, [len(each.labels) for each in sets]
        self.labels = labels = [label for each in sets for label in each.labels]
        self.slots = column([label.t2d_slot for label in labels])
        self.layout = layout = lay_out([each.style for each in sets], self.sizes, [label.t2d_text for label in labels])
        self.paints = np.frombuffer(b"".join([label.t2d_paint for label in labels]), PAINT)
        self.owners, self.set_of = layout.line_texts.take(layout.lines), np.arange(len(sets)).repeat(self.sizes)
        ends = self.owners.searchsorted([*accumulate(self.sizes)]).tolist()
        self.glyphs = [layout.glyphs[start:end] for start, end in pairwise([0, *ends])]  # by set
        self.rasters = [raster_for(each.style, each.density) for each in sets]
        self.coats = _coat_rows(self.rasters, self.glyphs)
        self.lacking = [
            *{*np.concatenate([self.set_of[self.owners[each[:, REGION] < 0]] for each in self.coats.values()]).tolist()}
        ]
        least_alpha = np.minimum(self.paints["text_color"], self.paints["outline_color"])  # alpha is the high byte
        self.translucent = (is_faded.take(self.slots) | (least_alpha < 0xFF000000)).nonzero()[0]

    def is_costly(self) -> bool:
        """Whether the glyphs and flattened labels that it needs are many, or more than there is room for."""
        if not (self.lacking or len(self.translucent)):
            return False
        missing: defaultdict[Sheet, set[int]] = defaultdict(set)
        for at in self.lacking:
            for sheet in filter(None, self.rasters[at].sheets):
                missing[sheet].update(sheet.missing(self.glyphs[at]))
        needed = sum(sheet.bytes_to_add(len(glyphs)) for sheet, glyphs in missing.items())
        pixels = np.repeat([each.density[0] * each.density[1] for each in self.rasters], self.sizes)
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
            for at in self.lacking:
                style, glyphs = self.sets[at].style, self.glyphs[at]
                self.rasters[at], added = rasterise(self.rasters[at], style, glyphs, room, pixel_ratio)
                room -= added
            self.coats = _coat_rows(self.rasters, self.glyphs)

    def _flats(self, x: Floats, y: Floats, inked: Indices) -> dict[int, Flat]:
        """By label: the translucent ones in which a quad lies on another."""
        if not len(self.translucent):
            return {}
        is_layered = [bool(style.outline or style.shadow or style.line_spacing < 1) for style, _, _ in self.sets]
        layered = self.translucent[np.take(is_layered, self.set_of[self.translucent])]
        is_plain, owners = np.zeros(len(self.labels), bool), self.owners.take(inked)
        is_plain[self.translucent], is_plain[layered] = True, False
        plain, rasters = inked[is_plain.take(owners)], [self.rasters[at] for at in self.set_of.tolist()]
        columns = self.owners[plain], self.layout.glyphs[plain], x[plain], y[plain], self.coats[_FILL][plain]
        chosen = column([*layered.tolist(), *flattening.overlapping([each.sheets[2] for each in rasters], *columns)])
        placed, flats = np.array([self.layout.glyphs, x, y], np.int64).take(inked, axis=1), {}
        for at, start, end in zip(chosen.tolist(), *owners.searchsorted([chosen, chosen + 1]).tolist(), strict=True):
            glyphs = [*zip(*placed[:, start:end].tolist(), strict=True)]
            if glyphs and (flat := _flattened(rasters[at], self.paints[at], glyphs)):
                flats[at] = flat
        return flats

    def write(self, unchanged: Collection[int]) -> None:
        """Labels at the slots `unchanged` are written only if flattened. What can fail comes before any writing."""
        settings = [(*each.density, *each.shadow_shift, *map(bool, each.sheets)) for each in self.rasters]
        by_label = np.array(settings, np.float64).T.repeat(self.sizes, axis=1)
        densities, shifts, has_coat = by_label[:2], by_label[2:4], by_label[4:].astype(np.intp)
        x, y = _pens(self.layout, self.paints["anchor"], densities, self.owners)
        inked = self.coats[_FILL][:, REGION].nonzero()[0]
        owners, flats = self.owners.take(inked), self._flats(x, y, inked)
        counts = np.bincount(owners, minlength=len(self.labels))
        flattened, is_written = column([*flats]), np.ones(len(counts), bool)
        if unchanged:
            is_written = ~np.isin(self.slots, [*unchanged])
            is_written[flattened] = True
            has_coat *= is_written
        has_coat[:, flattened] = 0
        totals, firsts = np.maximum(counts * has_coat.sum(axis=0), counts > 0), np.zeros(len(counts), np.intp)
        firsts[is_written] = pool.resize_to_rewrite(self.slots[is_written], totals[is_written])

        offsets = firsts - counts.cumsum() + counts
        for coat, glyph_rows in self.coats.items():
            ranks = has_coat[coat].take(owners).nonzero()[0]
            chosen, own = inked.take(ranks), owners.take(ranks)
            pens = x.take(chosen), y.take(chosen)
            if coat == _SHADOW:
                pens = pens[0] + shifts[0].take(own), pens[1] + shifts[1].take(own)
            colors = self.paints[_COLORS[coat]].take(own)
            _scatter(offsets.take(own) + ranks, *pens, glyph_rows.take(chosen, 0), densities.take(own, 1), colors)
            offsets += counts * has_coat[coat]
        for each, raster in zip(self.sets, self.rasters, strict=True):
            for label in (
                [label for label in each.labels if label.t2d_slot not in unchanged] if unchanged else each.labels
            ):
                label.t2d_sheets = raster.sheets
        if flats:
            pictures = np.array([(flat.texture.t2d_id, flat.left, flat.bottom, 1, 1) for flat in flats.values()], float)
            origin, white = np.zeros(len(flats)), np.full(len(flats), 0xFFFFFFFF, np.uint32)
            _scatter(firsts[flattened], origin, origin, pictures, densities[:, flattened], white)
            for at, flat in flats.items():
                self.labels[at].t2d_sheets = flat
