"""Finds the labels that must be built again for a frame, and has them built together, a font at a time."""

import weakref
from collections import defaultdict

from logic_proc.store import changes
from logic_proc.store.process import process
from logic_proc.text import glyph_sheets
from logic_proc.text.face import column
from logic_proc.text.flattening import Flat
from logic_proc.text.font import Font
from logic_proc.text.glyph_quads import Alike, LabelInterface, Pass
from logic_proc.text.rationing import Rationing
from logic_proc.text.showing import Showing
from shm.protocol.errors import AssetError


class Typesetter:
    def __init__(self) -> None:
        self.stale: set[int] = set()  # slots
        self._labels: dict[int, weakref.ref[LabelInterface]] = {}  # a dead entry waits for its slot's next label
        self._showing, self._rationing = Showing(), Rationing()

    def enrol(self, label: LabelInterface) -> None:
        if not self._labels:
            changes.flush_at_next_step(self)
        self._labels[label.t2d_slot] = weakref.ref(label)
        self._showing.watch(label.t2d_slot)
        self.stale.add(label.t2d_slot)

    def t2d_flush(self) -> bool:
        resized, toggled = self._showing.update(process.collecting.pixel_ratio)
        self.stale.update(resized)
        self.stale.update(self._rationing.update(self.stale))
        # A label that begins to fade keeps its quads, unless it turns out to need flattening.
        unchanged = set()
        for slot in toggled:
            if slot not in self.stale and (label := self._labels[slot]()) is not None:
                if isinstance(label.t2d_sheets, Flat):
                    self.stale.add(slot)
                elif self._showing.is_faded[slot]:
                    self.stale.add(slot)
                    unchanged.add(slot)
        if self.stale:
            for sets in self._by_font([*self.stale]).values():
                self._refresh(sets, unchanged)
            self.stale.clear()
            glyph_sheets.trim()
        return True

    def set_unchanged(self) -> list[int]:
        """Between steps, for `process.collecting`. Returns the labels that are as the last step left them."""
        changed = self.stale.copy()
        try:
            self.stale.clear()  # labels hold this very set
            self.t2d_flush()
        finally:
            self.stale |= changed
        return [slot for slot, label in self._labels.items() if slot not in changed and label() is not None]

    def _by_font(self, slots: list[int]) -> dict[tuple[Font, bool, bool], list[Alike]]:
        """Rich and revealing labels are kept apart, so that plain ones do not pay for them."""
        indices = column(slots)
        densities = self._rationing.limited(indices, self._showing.densities.take(indices, axis=0))
        by_density: defaultdict[tuple[float, float], list[int]] = defaultdict(list)
        if densities.tobytes() == densities[0].tobytes() * len(slots):
            by_density[tuple(densities[0].tolist())] = slots
        else:
            for slot, (across, up) in zip(slots, densities.tolist(), strict=True):
                by_density[across, up].append(slot)
        by_font = defaultdict(list)
        for density, slots in by_density.items():
            by_style: defaultdict[int, list[LabelInterface]] = defaultdict(list)  # equal styles are mostly one object
            for reference in map(self._labels.get, slots):
                if reference is not None and (label := reference()) is not None:
                    by_style[id(label.t2d_style)].append(label)
            for labels in by_style.values():
                style = labels[0].t2d_style
                by_font[style.font, style.is_rich, style.is_revealing].append(Alike(style, density, labels))
        return by_font

    def _refresh(self, sets: list[Alike], unchanged: set[int]) -> None:
        try:
            self._build(sets, unchanged)
        except AssetError:
            # A damaged glyph is reported once, and holds back only the label that needs it.
            for each in sets:
                for label in each.labels:
                    self.stale.remove(label.t2d_slot)
                    self._build([each._replace(labels=[label])], unchanged)

    def _build(self, sets: list[Alike], unchanged: set[int]) -> None:
        pixel_ratio, labels = process.collecting.pixel_ratio, Pass(sets, self._showing.is_faded)
        if labels.is_costly() and labels.ration(self._rationing, pixel_ratio):
            [sets] = self._by_font(labels.slots.tolist()).values()
            labels, unchanged = Pass(sets, self._showing.is_faded), set()
        labels.rasterise(pixel_ratio)
        labels.write(unchanged)


typesetter = Typesetter()
