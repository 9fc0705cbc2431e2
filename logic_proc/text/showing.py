"""How each label reaches the screen: how many real pixels its unit gets, and whether it is faded.

Both follow from the node table. They are worked out again only for labels below a row that has changed.
"""

import numpy as np

from logic_proc.store.process import table
from logic_proc.text.face import Floats, Indices
from logic_proc.text.inherited import DENSITY_RANGE, Family, is_marked, passed_down, what_matters, with_ancestors
from logic_proc.text.magnification import Magnification
from shm.protocol.tables import grown

# A change by this factor within one step is a cut, not part of a tween.
_CUT = 1.24
# While its size changes, a label keeps its glyphs until they are magnified or shrunk by this much.
_MOST_MAGNIFIED, _MOST_SHRUNK = 1.5, 2.5
_UNKNOWN = DENSITY_RANGE[0] / 2  # any density after this is a cut
_UNTOUCHED = np.array([1.0, 1, 0, 0, 0, 0])  # all but the generation and parent among `what_matters`


def _is_any_row_marked() -> bool:
    return table.dirty.find(1, 0, table.top) >= 0 or table.jumped.find(1, 0, table.top) >= 0


class Showing:
    """Its arrays are by slot."""

    def __init__(self) -> None:
        self.densities = np.zeros((0, 2))  # the real pixels to a unit that the label is rasterised for
        self.is_faded = np.zeros(0, bool)
        self._wanted = np.zeros((0, 2))  # those that it got at the last step
        self._is_label, self._is_ancestor, self._is_changing = np.zeros((3, 0), bool)
        self._last_rows = np.zeros((0, 8))
        self._new: set[int] = set()
        self._changing = np.zeros(0, np.intp)  # the labels whose size changed at the last step
        self._under_stretch, self._turns = np.zeros(0, np.intp), np.zeros(0)
        self._pixel_ratio = 1.0
        self._magnification = Magnification()

    def watch(self, slot: int) -> None:
        self._new.add(slot)

    def update(self, pixel_ratio: float) -> tuple[list[int], list[int]]:
        """Once a step. Returns the labels with a new density, and those that began or ceased to be faded."""
        is_new_ratio = self._pixel_ratio != pixel_ratio > 0
        turned = self._turned()
        if worlds := self._magnification.update(pixel_ratio if is_new_ratio else self._pixel_ratio):
            turned = np.append(turned, worlds)  # no row says so, for these as for those
        if not (is_new_ratio or self._new or len(self._changing) or len(turned) or _is_any_row_marked()):
            return [], []
        self._reserve(len(table.rows))
        slots = self._affected(turned)
        if is_new_ratio:
            self._pixel_ratio, slots = pixel_ratio, self._is_label.nonzero()[0]
            self._wanted[slots] = _UNKNOWN
        if not len(slots):
            return [], []
        family = Family(slots)
        self._is_ancestor[family.rows["parent"]], self._is_ancestor[0] = True, False
        self._last_rows[family.slots] = matters = what_matters(family.rows)
        self._watch_turns(family)
        if self._pixel_ratio == 1 and (matters[1:, 2:] == _UNTOUCHED).all():
            is_faded, densities = np.zeros(len(slots), bool), np.ones((len(slots), 2))
        else:
            is_faded, densities = family.is_faded(), family.densities(self._pixel_ratio)
        densities = self._magnification.widened(family, densities)
        toggled, self.is_faded[slots] = slots[is_faded != self.is_faded[slots]], is_faded
        return self._follow(slots, densities).tolist(), toggled.tolist()

    def _watch_turns(self, family: Family) -> None:
        watched = family.slots[family.is_under_stretch()]
        if len(watched) or len(self._under_stretch):
            others = self._under_stretch[~np.isin(self._under_stretch, family.slots)]
            self._under_stretch = np.append(others[self._is_label[others] | self._is_ancestor[others]], watched)
            self._turns = table.poses["rotation"][self._under_stretch]

    def _turned(self) -> Indices:
        """Writing a rotation marks no row, so those that matter are compared with a copy."""
        if not len(self._under_stretch):
            return self._under_stretch
        last, self._turns = self._turns, table.poses["rotation"][self._under_stretch]
        return self._under_stretch.compress(self._turns != last)

    def _reserve(self, length: int) -> None:
        if length > len(self.is_faded):
            for name in ["densities", "is_faded", "_wanted", "_is_label", "_is_ancestor", "_is_changing", "_last_rows"]:
                setattr(self, name, grown(getattr(self, name), length))

    def _affected(self, turned: Indices) -> Indices:
        """The labels that are new, were changing, or lie at or below a row that has changed in what matters."""
        changed = (is_marked(slice(table.top)) & (self._is_label | self._is_ancestor)[: table.top]).nonzero()[0]
        if len(changed):
            differs = what_matters(table.rows.take(changed)) != self._last_rows[changed]
            freed, changed = changed[differs[:, 0]], changed[differs.any(axis=1)]
            self._is_label[freed] = self._is_ancestor[freed] = False
        if len(turned):
            changed = np.append(changed, turned)
        if not (len(changed) or self._new or len(self._changing)):
            return changed
        new = np.fromiter(self._new, np.intp)
        self._new.clear()
        self._is_label[new], self._wanted[new] = True, _UNKNOWN
        is_affected = np.zeros(len(self._is_label), bool)
        is_affected[changed] = is_affected[new] = is_affected[self._changing] = True
        if self._is_ancestor[changed].any():
            family = with_ancestors(self._is_label.nonzero()[0])
            is_affected[family] = passed_down(is_affected[family], family.searchsorted(table.rows["parent"][family]))
        self._changing = self._changing[:0]
        return np.flatnonzero(is_affected & self._is_label)

    def _follow(self, slots: Indices, wanted: Floats) -> Indices:
        """Take the exact density at rest, at a first change and at a cut. Within a tween, only go by octaves."""
        if self._wanted[slots].max() == _UNKNOWN:  # all are new
            self.densities[slots] = self._wanted[slots] = wanted
            self._is_changing[slots] = False
            return slots
        held, ratios = self.densities[slots], wanted / self._wanted[slots]
        is_changing = (ratios != 1).any(axis=1)
        is_cut = ((ratios > _CUT) | (ratios < 1 / _CUT)).any(axis=1)
        is_tween = is_changing & self._is_changing[slots] & ~is_cut
        is_far = (wanted > held * _MOST_MAGNIFIED) | (wanted * _MOST_SHRUNK < held)
        chosen = np.where(is_tween[:, None], np.where(is_far, 2 ** np.ceil(np.log2(wanted)), held), wanted)
        self.densities[slots], self._wanted[slots] = chosen, wanted
        self._is_changing[slots], self._changing = is_changing & ~is_cut, slots[is_changing & ~is_cut]
        return slots.compress((chosen != held).any(axis=1))
