"""Turns all the labels that changed in a frame into elements of the pool, a style at a time."""

import functools
import weakref
from collections import defaultdict
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from logic_proc.store import changes
from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import pool, process
from logic_proc.text import glyph_sheets
from logic_proc.text.face import column
from logic_proc.text.layout import Layout, Style, lay_out
from shm.protocol import rows
from shm.protocol.errors import AssetError

# Larger glyphs are rasterised at this many pixels to the em, and magnified.
MAX_RASTER_SIZE = 512

# What may differ between labels of one style. A label keeps it as bytes, which are quick to gather.
PAINT = np.dtype([("anchor", "f8", 2), ("text_color", "u4"), ("outline_color", "u4"), ("shadow_color", "u4")])


class LabelInterface(NodeInterface, Protocol):
    t2d_text: str
    t2d_style: Style
    t2d_paint: bytes  # one PAINT
    t2d_sheets: object  # keeps the textures alive that its elements name


class Typesetter:
    def __init__(self) -> None:
        self.stale: set[int] = set()  # slots
        self._labels: dict[int, weakref.ref[LabelInterface]] = {}  # a dead entry waits for its slot's next label
        self._pixel_ratio = 1.0

    def enrol(self, label: LabelInterface) -> None:
        if not self._labels:
            changes.flush_at_next_step(self)
        self._labels[label.t2d_slot] = weakref.ref(label)
        self.stale.add(label.t2d_slot)

    def t2d_flush(self) -> bool:
        if self._pixel_ratio != process.collecting.pixel_ratio > 0:
            self._pixel_ratio = process.collecting.pixel_ratio
            self.stale.update(self._labels)
        if self.stale:
            by_style: defaultdict[Style, list[LabelInterface]] = defaultdict(list)
            for reference in map(self._labels.get, self.stale):
                if reference is not None and (label := reference()) is not None:
                    by_style[label.t2d_style].append(label)
            for style, labels in by_style.items():
                for pixel_ratio, alike in self._by_pixel_ratio(labels).items():
                    self._refresh(style, alike, pixel_ratio)
            self.stale.clear()
            glyph_sheets.trim()
        return True

    def _by_pixel_ratio(self, labels: list[LabelInterface]) -> dict[float, list[LabelInterface]]:
        """A target's pixels do not follow the display's."""
        if self._pixel_ratio == 1:
            return {1.0: labels}
        found = defaultdict(list)
        for label in labels:
            node = label.t2d_parent
            while node is not None and not node.t2d_is_own_world:
                node = node.t2d_parent
            found[self._pixel_ratio if node is None else 1.0].append(label)
        return found

    def _refresh(self, style: Style, labels: list[LabelInterface], pixel_ratio: float) -> None:
        slots = [label.t2d_slot for label in labels]
        try:
            _typeset(style, labels, column(slots), pixel_ratio)
        except AssetError:
            # A damaged glyph is reported once, and holds back only the label that needs it.
            if len(labels) == 1:
                self.stale.remove(slots[0])
                raise
            for label in labels:
                self._refresh(style, [label], pixel_ratio)
        self.stale.difference_update(slots)


def _pens(layout: Layout, anchors: NDArray[np.float64], density: float) -> NDArray[np.float32]:
    """In real pixels, and whole. Each part is rounded alone, so that moving the anchor moves all glyphs alike."""
    left = np.rint(layout.widths * anchors[:, 0] * -density).take(layout.line_texts)
    top = np.rint(layout.heights * (1 - anchors[:, 1]) * density).take(layout.line_texts)
    pens = np.empty((len(layout.glyphs), 2), np.float32)
    pens[:, 0] = (left + np.rint(layout.line_x * density)).take(layout.lines) + np.rint(layout.x * density)
    pens[:, 1] = (top + np.rint(layout.line_y * density)).take(layout.lines) + np.rint(layout.y * density)
    return pens


def _typeset(style: Style, labels: list[LabelInterface], slots: NDArray[np.intp], pixel_ratio: float) -> None:
    layout = lay_out(style, [label.t2d_text for label in labels])
    paints = np.frombuffer(b"".join([label.t2d_paint for label in labels]), PAINT)
    density = min(pixel_ratio, MAX_RASTER_SIZE / (style.size + 2 * style.outline))
    sheet_of = functools.partial(glyph_sheets.sheet_for, style.font, style.size * density)
    fill, outline = sheet_of(0), style.outline * density
    layers: list[tuple[glyph_sheets.Sheet, Any, str]] = []  # from the back
    if style.shadow is not None:
        offset = np.rint(np.float32(density) * np.array(style.shadow, np.float32))
        layers.append((sheet_of(outline), offset, "shadow_color"))
    if style.outline:
        # Under opaque glyphs it is solid, or a seam would show where the label is magnified.
        layers.append((sheet_of(outline, is_hollow=style.is_translucent), 0, "outline_color"))
    layers.append((fill, 0, "text_color"))

    entries = fill.entries(layout.glyphs)
    inked = fill.regions.take(entries).nonzero()[0]
    by_sheet = {fill: entries.take(inked)}
    for sheet, _, _ in layers:  # before the pool is touched, as it can fail
        if sheet not in by_sheet:
            by_sheet[sheet] = sheet.entries(layout.glyphs.take(inked))
    owners = layout.line_texts.take(layout.lines.take(inked))
    pens = _pens(layout, paints["anchor"], density).take(inked, axis=0)
    counts = np.bincount(owners, minlength=len(labels))
    firsts = pool.resize_to_rewrite(slots, counts * len(layers))
    elements = np.arange(len(inked)) + (firsts - counts.cumsum() + counts).take(owners)
    for depth, (sheet, shift, color) in enumerate(layers):
        entries = by_sheet[sheet]
        columns = {
            rows.POSITIONS: (pens + sheet.corners.take(entries, axis=0) + shift) / np.float32(density),
            rows.ROTATIONS: np.zeros(len(inked), np.float32),
            rows.SCALES: (sheet.scales / np.float32(density)).take(entries, axis=0),
            rows.COLORS: paints[color].take(owners),
            rows.FRAMES: sheet.regions.take(entries),
        }
        pool.scatter(elements + (depth * counts).take(owners) if depth else elements, columns)
    sheets = tuple(by_sheet)
    for label in labels:
        label.t2d_sheets = sheets


typesetter = Typesetter()
