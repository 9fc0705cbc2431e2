"""From laid-out labels of one font to elements of the pool, in one pass whatever their sizes and styles."""

import math
import struct
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import pool
from logic_proc.text import flattening, glyph_sheets
from logic_proc.text.face import Floats, Indices, Pairs, column
from logic_proc.text.flattening import Coat, Flat
from logic_proc.text.glyph_sheets import Metrics, Sheet, sheet_for
from logic_proc.text.layout import Layout, Style, lay_out
from logic_proc.text.markup import RichText
from logic_proc.text.ornaments import OrnamentSheet, ornaments_of
from logic_proc.text.rasters import Raster, cheap_density, raster_for, rasterise, room_for_glyphs
from logic_proc.text.rationing import Rationing
from logic_proc.text.revealing import revealed_parts
from logic_proc.text.settings import Setting, at, spread, times, varies
from logic_proc.text.spans import Spans
from shm.protocol import rows

Item = TypeVar("Item")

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
    t2d_rich: RichText  # if its style `is_rich`

    def t2d_layout(self) -> Layout: ...
    def t2d_revealed_count(self) -> float: ...


class Alike(NamedTuple):
    """Labels that share their glyphs."""

    style: Style
    density: tuple[float, float]  # real pixels to a unit, along x and y
    labels: list[LabelInterface]


def _laid_out(sets: Sequence[Alike], counts: list[int], labels: list[LabelInterface]) -> Layout:
    styles = [each.style for each in sets]
    if styles[0].is_revealing:
        return revealed_parts([each.t2d_layout() for each in labels], [each.t2d_revealed_count() for each in labels])
    if styles[0].is_rich:
        return lay_out(styles, counts, [label.t2d_rich.text for label in labels], [label.t2d_rich for label in labels])
    return lay_out(styles, counts, [label.t2d_text for label in labels])


def _pens(layout: Layout, anchors: NDArray[Any], across: Setting, up: Setting) -> tuple[Pairs, Floats, Floats]:
    """Of the glyphs, then the x and y of the lines: in real pixels, and whole.

    Each part is rounded alone, so that moving the anchor moves all glyphs alike.
    """
    texts, lines = layout.line_texts, layout.lines
    left = np.rint(times(layout.widths * anchors[:, 0], across)).take(texts)
    top = np.rint(times(layout.heights * (1 - anchors[:, 1]), up)).take(texts)
    across, up, pens = at(across, texts), at(up, texts), np.empty((len(lines), 2), np.float32)
    line_x, line_y = np.rint(times(layout.line_x, across)) - left, np.rint(times(layout.line_y, up)) + top
    pens[:, 0] = line_x.take(lines) + np.rint(times(layout.x, at(across, lines)))
    pens[:, 1] = line_y.take(lines) + np.rint(times(layout.y, at(up, lines)))
    return pens, line_x, line_y


def _solid(sheet: Sheet, glyphs: flattening.Glyphs, number: int) -> Sheet:
    """The outline without its holes, with those of the glyphs that are on the sheet of that number."""
    if sheet.key.is_hollow:
        sheet = sheet_for(*sheet.key[:4])
        for glyph in sheet.missing(column([glyph for glyph, _, _, on, _ in glyphs if on == number])):
            sheet.add(glyph)
    return sheet


def _box(style: Style, density: tuple[float, float], anchor: Floats) -> flattening.Box | None:
    if style.box is None:
        return None
    size = np.multiply(style.box, density)
    return tuple(np.rint([-anchor * size, (1 - anchor) * size]).astype(int).ravel().tolist())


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
    """Labels of one font, laid out together. Either all are rich or none, and so with revealing.

    `owners` has each glyph's label. Ornaments come after the glyphs, there and in `coats`.
    """

    def __init__(self, sets: Sequence[Alike], is_faded: NDArray[np.bool_]) -> None:
        self.sets, self.sizes = sets, [len(each.labels) for each in sets]
        self.labels = labels = [label for each in sets for label in each.labels]
        self.slots = column([label.t2d_slot for label in labels])
        self.layout = layout = _laid_out(sets, self.sizes, labels)
        self.paints = np.frombuffer(b"".join([label.t2d_paint for label in labels]), PAINT)
        self.owners = layout.line_texts.take(layout.lines)
        self.glyphs = [[layout.glyphs]]  # by set, then by size
        self._places: Indices | None = None  # where each glyph is among those, if not in the layout's order
        self._ornaments: list[OrnamentSheet] = []  # by coat
        if layout.spans is not None:
            self._sort_by_size(layout.spans.trait("size_number"))
        elif len(sets) > 1:
            ends = self.owners.searchsorted([*accumulate(self.sizes)]).tolist()
            self.glyphs = [[layout.glyphs[start:end]] for start, end in pairwise([0, *ends])]
        self.rasters = [raster_for(each.style, each.density) for each in sets]
        self.translucent = (is_faded.take(self.slots) | self.paints["is_translucent"]).nonzero()[0]
        self._look_up()

    def _sort_by_size(self, size_numbers: Indices) -> None:
        firsts = [*accumulate([1 + len(each.style.other_sizes) for each in self.sets], initial=0)]
        parts = np.repeat(firsts[:-1], self.sizes).take(self.owners) + size_numbers
        order = parts.argsort(kind="stable")
        glyphs = np.split(self.layout.glyphs.take(order), np.bincount(parts, minlength=firsts[-1]).cumsum()[:-1])
        self.glyphs, self._places = [glyphs[start:end] for start, end in pairwise(firsts)], order.argsort()

    def _look_up(self) -> None:
        """For each coat that any label has, find every glyph's metrics. Labels without that coat repeat their fill."""
        self.coats: dict[int, tuple[Metrics, Indices]] = {}
        self.lacking: set[int] = set()  # the sets with glyphs yet to be rasterised
        parts = [(n, coats) for n, raster in enumerate(self.rasters) for coats in raster.sheets]
        glyphs = [each for own in self.glyphs for each in own]
        for coat, own in enumerate(zip(*[coats for _, coats in parts], strict=True)):
            if any(own):
                sheets = [sheet or coats[2] for sheet, (_, coats) in zip(own, parts, strict=True)]
                entries = [*map(Sheet.entries, sheets, glyphs)]
                self.lacking.update(
                    [parts[n][0] for n, each in enumerate(entries) if np.count_nonzero(each) < len(each)]
                )
                metrics, found = glyph_sheets.joined(sheets, entries)
                self.coats[coat] = metrics, found if self._places is None else found.take(self._places)

    def is_costly(self) -> bool:
        """Whether the glyphs and flattened labels that it needs are many, or more than there is room for."""
        if not (self.lacking or len(self.translucent)):
            return False
        missing: defaultdict[Sheet, set[int]] = defaultdict(set)
        for n in self.lacking:
            for sheet, glyphs in self.rasters[n].missing(self.glyphs[n]).items():
                missing[sheet].update(glyphs)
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
                max(style.sizes) + style.outline + math.hypot(*style.shadow or ()),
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

    def _by_label(self, by_set: Sequence[Item]) -> list[Item]:
        return [each for each, size in zip(by_set, self.sizes, strict=True) for _ in range(size)]

    def _add_spans(self, spans: Spans, pens: Pairs, line_pens: Floats) -> tuple[Pairs, NDArray[np.uint32]]:
        """Put the ornaments after the glyphs. Returns the pens and the fill colours of both."""
        settings = [(each.style, raster.density) for each, raster in zip(self.sets, self.rasters, strict=True)]
        if found := [*ornaments_of(self.layout, line_pens, self._by_label(settings))]:
            glyphs, own_pens, pictures = zip(*found, strict=True)
            items = np.append(np.arange(len(pens)), glyphs)
            self.owners, spans, pens = (
                self.owners.take(items),
                spans.take(items),
                np.vstack([pens, own_pens], dtype="f4"),
            )
            self._ornaments = [OrnamentSheet([*each]) for each in zip(*pictures, strict=True)]
            for coat, (metrics, entries) in self.coats.items():
                entries = np.append(entries, len(metrics.regions) + np.arange(len(found)))
                self.coats[coat] = glyph_sheets.stacked([metrics, self._ornaments[coat].metrics]), entries
        colors, own = self.paints["text_color"].take(self.owners), spans.trait("color")
        own = own & _WHITE | ((own >> 24) * (colors >> 24) + 127) // 255 << 24
        colors = np.where(spans.trait("has_color"), own, colors)
        colors[[len(colors) - len(found) + n for n, each in enumerate(found) if each.pictures[_FILL].silhouette]] |= (
            _WHITE
        )
        return pens, colors

    def _to_flatten(self, pens: Pairs, inked: Indices) -> set[int]:
        """The labels that pass their box, and the translucent ones in which a quad may lie on another."""
        styles = self._by_label([each.style for each in self.sets])
        chosen = {n for n, style in enumerate(styles) if style.box and self._passes(n, style.box)}
        is_plain = np.zeros(len(styles), bool)
        for n in self.translucent.tolist():
            if (style := styles[n]).outline or style.shadow or style.line_spacing < 1 or style.is_rich:
                chosen.add(n)
            else:
                is_plain[n] = True
        plain, (metrics, entries) = inked[is_plain.take(self.owners.take(inked))], self.coats[_FILL]
        return chosen | flattening.overlapping(
            self._by_label([each.sheets[0][2] for each in self.rasters]),
            self.owners.take(plain),
            self.layout.glyphs.take(plain),
            pens.take(plain, axis=0),
            metrics.spans.take(entries.take(plain), axis=0),
        )

    def _passes(self, n: int, box: tuple[float, float]) -> bool:
        return bool(self.layout.widths[n] > math.ceil(box[0]) or self.layout.heights[n] > math.ceil(box[1]))

    def _flats(self, pens: Pairs, inked: Indices, colors: NDArray[np.uint32] | None) -> dict[int, Flat]:
        if not (chosen := self._to_flatten(pens, inked)):
            return {}
        layout, owners, extra = self.layout, self.owners.take(inked), len(pens) - len(self.layout.glyphs)
        size_numbers = np.zeros(len(layout.glyphs)) if layout.spans is None else layout.spans.trait("size_number")
        numbers, sheet_numbers = np.append(layout.glyphs, np.arange(extra)), np.append(size_numbers, [-1] * extra)
        colors = self.paints["text_color"].take(self.owners) if colors is None else colors
        table = np.array([numbers, *pens.T, sheet_numbers, colors], np.int64)
        rasters = self._by_label(self.rasters)
        images: dict[Any, Any] = {}
        flats: dict[int, Flat] = {}
        for n in chosen:
            glyphs = [*zip(*table.take(inked[slice(*owners.searchsorted([n, n + 1]))], axis=1).tolist(), strict=True)]
            if glyphs and (flat := self._flattened(n, rasters[n], glyphs, images)):
                flats[n] = flat
        return flats

    def _flattened(self, n: int, raster: Raster, glyphs: flattening.Glyphs, images: dict[Any, Any]) -> Flat | None:
        paint, style = self.paints[n], self.labels[n].t2d_style
        coats: list[Any] = []
        for coat, own in enumerate(zip(*raster.sheets, strict=True)):
            sheets = [_solid(sheet, glyphs, number) for number, sheet in enumerate(own) if sheet]
            color = () if coat == _FILL else tuple(int(paint[_COLORS[coat]]).to_bytes(4, "little"))
            shift = raster.shadow_shift if coat == _SHADOW else (0, 0)
            coats.append(Coat([*sheets, *self._ornaments[coat : coat + 1]], color, shift) if sheets else None)
        shadow, outline, fill = coats
        box = _box(style, raster.density, paint["anchor"]) if style.box and self._passes(n, style.box) else None
        return flattening.flatten(glyphs, shadow, outline, fill, box, images)

    def write(self, unchanged: Collection[int]) -> None:
        """Labels at the slots `unchanged` are written only if flattened. What can fail comes before any writing."""
        settings = [(*each.density, *each.shadow_shift, *map(bool, each.sheets[0])) for each in self.rasters]
        across, up, shift_x, shift_y, *has_coat = spread(settings, self.sizes)
        (pens, *line_pens), fill_colors = _pens(self.layout, self.paints["anchor"], across, up), None
        if self.layout.spans is not None:
            pens, fill_colors = self._add_spans(self.layout.spans, pens, np.transpose(line_pens))
        metrics, entries = self.coats[_FILL]
        inked = metrics.regions.take(entries).nonzero()[0]
        if self._ornaments:
            inked = inked.take(self.owners.take(inked).argsort(kind="stable"))
        may_flatten = len(self.translucent) or any(each.style.box for each in self.sets)
        flats = self._flats(pens, inked, fill_colors) if may_flatten else {}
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
            if coat == _FILL and fill_colors is not None:
                colors = fill_colors.take(chosen)
            regions = (metrics.regions if coat == _FILL else metrics.silhouettes).take(entries)
            if coat == _FILL and self.sets[0].style.font.has_color:
                colors[regions != metrics.silhouettes.take(entries)] |= _WHITE
            _scatter(elements, regions, corners, scales, colors, at(across, own), at(up, own))
            if coat != _FILL:
                offsets += counts * has_coat[coat]
        for (_, _, labels), (_, _, sheets) in zip(self.sets, self.rasters, strict=True):
            held = sheets, self._ornaments
            for label in [label for label in labels if label.t2d_slot not in unchanged] if unchanged else labels:
                label.t2d_sheets = held
        if flats:
            regions = np.array([flat.texture.t2d_id for flat in flats.values()], np.uint32)
            corners = np.array([(flat.left, flat.bottom) for flat in flats.values()], np.float32)
            white, density = np.full(len(flats), 0xFFFFFFFF, np.uint32), (at(across, flattened), at(up, flattened))
            _scatter(firsts[flattened], regions, corners, np.ones_like(corners), white, *density)
            for n, flat in flats.items():
                self.labels[n].t2d_sheets = flat
