"""A Director's share of the store: its own nodes and the resources that they use, as frames of what a reader lacks.

Slots and ids are the store's. The reader's tables are blank wherever another Director's nodes lie.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.forest import forest, targets_of, unhidden
from logic_proc.store.holdings import Holdings
from logic_proc.store.interfaces import DirectorState
from logic_proc.store.ledger import TOUCH_BITS, ledger
from logic_proc.store.process import pool, process, registry, table
from shm.protocol import rows
from shm.protocol.tables import opaque
from shm.protocol.wire import Frame, Rows

_NO_SLOTS = np.zeros(0, np.intp)


@dataclass(eq=False)
class Extents:
    """The ranges of the tables that a share holds, each a first row and an end."""

    slots: NDArray[np.int64]
    elements: NDArray[np.int64]


class Share:
    def __init__(
        self,
        director: DirectorState,
        *,
        only_shown: bool = False,
        preloads: Callable[[list[int]], list[int]] | None = None,
    ) -> None:
        """With `only_shown` it lacks covered scenes and hidden nodes. `preloads` picks loaded files to send unused."""
        self._director, self._only_shown, self._preloads = director, only_shown, preloads
        self.resend_all()

    def resend_all(self) -> None:
        self._holdings = Holdings()
        self._slots = self._slots_sent = self._members = self._hidden = _NO_SLOTS
        self._selected_for: object = None
        self._own_images: list[int] = []
        self._since = -1  # the ledger's time of the last frame that was sent
        self._node_slots = self._elements = 0
        self._extents: Extents | None = None
        self.paints = False
        self.mark_sent: Callable[[], None] = lambda: None  # the reader has the last frame that was collected

    def take_over(self) -> None:
        """Its reader has been sent the whole store so far."""
        self._holdings.assume(registry.held_by_renderer())
        self._claim(self._holdings.targets)
        self._files_to_preload()  # so that no other Director does that again
        self._slots_sent, self._since = np.arange(1, table.slots_sent), ledger.now
        self._node_slots, self._elements = table.slots_sent, pool.top

    def _files_to_preload(self) -> list[int]:
        if self._preloads is None:
            return []
        images = (each for each in registry.living() if each.t2d_command == "image")
        return self._preloads([each.t2d_id for each in images if each.t2d_fields()["path"]])

    def _claim(self, images: Iterable[int]) -> None:
        """Become the owner of the targets among these that no Director has shown before, unless a scene has them."""
        for image in images:
            target = process.targets.get(self._holdings.targets.get(image, 0))
            if target is not None and not target.t2d_is_claimed:
                target.t2d_is_claimed, target.t2d_owner = True, self._director
                table.tree_version += 1
        forest.refresh(self._director)

    def holds(self, resource_id: int) -> bool:
        return resource_id in self._holdings.defined

    def keyframe(self, number: int) -> Frame:
        """All that the reader will hold once it has the frame that was just collected."""
        whole = Share(self._director, only_shown=self._only_shown)
        whole._node_slots, whole._elements = self._node_slots, self._elements
        frame = whole.collect(number, also=self._holdings.living())
        frame.paints = frame.fresh = True
        return frame

    def collect(self, number: int, also: list[int] | None = None) -> Frame:
        """Right after the ledger has been brought up to date. The frame holds copies, and so may wait."""
        holdings, director, wanted, self._extents = self._holdings, self._director, list(also or ()), None
        if ledger.latest_file >= self._since:
            wanted += self._files_to_preload()
        while True:  # a texture may turn out to be another Director's target, whose nodes are then needed too
            self._select()
            records, used = self._changed_rows()
            targets = len(holdings.targets)
            commands, resources_sent = holdings.collect([*wanted, *self._own_images, *used])
            if len(holdings.targets) == targets:
                break
        if commands and holdings.targets:
            self._claim(each.fields["image"] for each in commands if each.name == "region")
        slots, now = self._slots, ledger.now

        def mark_sent() -> None:
            self._slots_sent, self._since = slots, now
            resources_sent()

        self.mark_sent = mark_sent
        return Frame(number, self._node_slots, self._elements, director.root, self.paints, commands, records)

    def catch_up(self) -> None:
        """Count as up to date, if what the ledger has taken in since the last frame was all other Directors'."""
        if ledger.latest_file < self._since < ledger.now and len(slots := self._slots_sent):
            latest = (ledger.changed[name].take(slots, mode="clip").max() for name in (rows.NODES, rows.POSES))
            if max(latest) <= self._since:
                self._since = ledger.now

    def extents(self) -> Extents | None:
        """None unless all that the reader lacks is its rows in the ledger's latest frame."""
        since, holdings = self._since, self._holdings
        if since != ledger.now - 1 or not holdings.is_settled or ledger.latest_file >= since:
            return None
        if self._selected_for != (table.tree_version, 0):
            self._select()
        if (slots := self._slots) is not self._slots_sent or self._own_images or holdings.targets:
            return None
        if self._extents is None:
            breaks = np.flatnonzero(np.diff(slots) > 1)
            ranges = np.column_stack([slots[np.append(0, breaks + 1)], slots[np.append(breaks, -1)] + 1])
            batches = table.rows.take(slots[table.rows["count"][slots] > 0])
            elements = np.column_stack([batches["first"], batches["first"] + batches["count"]])
            self._extents = Extents(ranges.astype(np.int64), elements.astype(np.int64))
        return self._extents

    def mark_up_to_date(self) -> None:
        self._since = ledger.now

    def _select(self) -> None:
        director, shown = self._director, self._holdings.targets
        if self._selected_for == (table.tree_version, len(shown)):
            if self._only_shown and ledger.latest[rows.NODES] > self._since:
                self._choose(self._members)
            return
        forest.refresh(director)
        self._selected_for = table.tree_version, len(shown)
        own = targets_of(director)
        targets = [*own, *(target for slot in shown.values() if (target := process.targets.get(slot)) is not None)]
        self._own_images = [target.t2d_image.t2d_id for target in own]
        self.paints = any(id(target) in process.uncleared_targets for target in targets)
        covered = () if self._only_shown else director.covered
        self._choose(forest.members([director.root, *covered, *(target.t2d_slot for target in targets)]))

    def _choose(self, slots: NDArray[np.intp]) -> None:
        if self._only_shown:
            hidden = slots[table.rows["flags"][slots] & rows.HIDDEN != 0]
            if slots is self._members and np.array_equal(hidden, self._hidden):
                return
            self._members, self._hidden = slots, hidden
            slots = unhidden(slots) if len(hidden) else slots
        self._slots = self._slots_sent if np.array_equal(slots, self._slots_sent) else slots
        self._node_slots = max(self._node_slots, int(slots[-1]) + 1)

    def _changed_rows(self) -> tuple[list[Rows], list[int]]:
        """Along with the ids of the resources that they name."""
        slots, since, is_new = self._slots, self._since, None
        records: list[Rows] = []
        used: list[int] = []
        if slots is not self._slots_sent:
            is_new = ~np.isin(slots, self._slots_sent, kind="table")
            if len(gone := self._slots_sent[~np.isin(self._slots_sent, slots, kind="table")]):
                records.append(Rows(rows.NODES, 0, gone.astype(np.uint32), np.zeros(len(gone), rows.NODE)))
        for name in (rows.NODES, rows.POSES):
            if is_new is None and ledger.latest[name] <= since:
                continue
            is_changed = ledger.changed[name].take(slots) > since
            if is_new is not None:
                is_changed |= is_new
            if not len(changed := slots[is_changed]):
                continue
            values = opaque(table.rows if name == rows.NODES else table.poses).take(changed)
            records.append(Rows(name, 0, changed.astype(np.uint32), values))
            if name == rows.NODES:
                nodes, touches = values.view(rows.NODE), ledger.touched.take(changed, axis=0) > since
                if is_new is not None:
                    touches[is_new[is_changed]] = True
                nodes["touched"] = touches @ TOUCH_BITS
                self._node_slots = max(self._node_slots, int(nodes["parent"].max()) + 1)
                used += _ids(nodes["content"]) + _ids(nodes["material"])
                records += self._changed_elements(nodes, touches[:, -1], used)
        return records, used

    def _changed_elements(self, nodes: NDArray[Any], has_moved: NDArray[np.bool_], used: list[int]) -> list[Rows]:
        if not len(batches := nodes["count"].nonzero()[0]):
            return []
        firsts, counts = nodes["first"][batches].astype(np.intp), nodes["count"][batches].astype(np.intp)
        elements = np.repeat(firsts - counts.cumsum() + counts, counts)
        elements += np.arange(len(elements))
        self._elements = max(self._elements, int((firsts + counts).max()))
        is_new = np.repeat(has_moved[batches], counts) if has_moved[batches].any() else None
        records = []
        for name, shadow in pool.tables.items():
            if is_new is None and ledger.latest[name] <= self._since:
                continue
            is_changed = ledger.changed[name].take(elements) > self._since
            if len(changed := elements[is_changed if is_new is None else is_changed | is_new]):
                values = opaque(shadow.values).take(changed)
                if name == rows.FRAMES:
                    for region in _ids(values):
                        if registry.get(region) is None:  # in another Director's batch, which its own step will mend
                            values[values == region] = 0
                        used.append(region)
                is_range = len(batches) == 1 and len(changed) == len(elements)
                records.append(Rows(name, int(changed[0]), None if is_range else changed.astype(np.uint32), values))
        return records


def _ids(column: NDArray[np.uint32]) -> list[int]:
    return [each for each in (set(column.tolist()) if len(column) < 256 else np.unique(column).tolist()) if each]
