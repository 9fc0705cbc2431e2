"""Version 1 holds a FILL as triangles. Their sides serve as its edges, since those that two share cancel out."""

import numpy as np

from shm.protocol import rows
from shm.protocol.tables import grown
from shm.protocol.wire import Frame, Rows


class TriangleFills:
    """Frames hold only changes, so this keeps the tables as they were recorded, and the `scales` it has passed on."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._fills = np.zeros((0, 2), np.uint32)  # by slot: a fill's first element, and how many it has
        self._tables = {name: np.zeros((0, 2), np.float32) for name in (rows.POSITIONS, rows.SCALES)}
        self._passed_on = np.zeros((0, 2), np.float32)
        self._has_had_fills = False

    def convert(self, frame: Frame) -> None:
        if frame.fresh:
            self._forget()
        for record in frame.rows:
            if record.table == rows.NODES:
                nodes, self._fills = record.values, grown(self._fills, frame.node_slots, sparse=True)
                is_fill = (nodes["kind"] == rows.BATCH) & (nodes["form"] == rows.FILL)
                self._fills[record.where] = np.column_stack([nodes["first"], nodes["count"] // 3 * 3 * is_fill])
                self._has_had_fills |= bool(is_fill.any())
            elif record.table in self._tables:
                self._tables[record.table] = grown(self._tables[record.table], frame.elements)
                self._tables[record.table][record.where] = record.values
        if self._has_had_fills and any(record.table in (rows.NODES, *self._tables) for record in frame.rows):
            frame.rows = [record for record in frame.rows if record.table != rows.SCALES] + self._new_scales(frame)

    def _new_scales(self, frame: Frame) -> list[Rows]:
        positions, recorded = (grown(table, frame.elements)[: frame.elements] for table in self._tables.values())
        scales, room = recorded.copy(), frame.elements
        for first, count in self._fills[self._fills[:, 1] > 0].tolist():
            if first + count <= frame.elements and count <= room:  # the renderer refuses the frame otherwise
                corners, room = positions[first : first + count].reshape(-1, 3, 2), room - count
                scales[first : first + count] = corners[:, [1, 2, 0]].reshape(-1, 2)
        before, self._passed_on = self._passed_on, scales
        if len(before) != len(scales):
            return [Rows(rows.SCALES, 0, None, scales)] if len(scales) else []
        changed = (before.view(np.uint64) != scales.view(np.uint64)).nonzero()[0].astype(np.uint32)
        return [Rows(rows.SCALES, 0, changed, scales[changed])] if len(changed) else []
