"""The base of batches whose elements follow from a few settings."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.nodes.drawable import Drawable
from logic_proc.nodes.fields import fields
from logic_proc.store import changes
from logic_proc.store.process import pool
from shm.protocol import rows


def write_elements(slot: int, built: dict[int, ArrayLike]) -> None:
    """Replace a batch's elements. All tables but POSITIONS may broadcast; COLORS defaults to white, RESIDUES to 0."""
    count = np.shape(built[rows.POSITIONS])[0]
    first = pool.resize(slot, count)
    if fields["form"][slot] not in (rows.PATH, rows.FILL):
        built = {rows.COLORS: 255, **built}
    elif pool.tables[rows.RESIDUES].values[first : first + count].any():  # left by earlier points
        built = {rows.RESIDUES: 0, **built}
    columns = {name: np.empty(count, rows.ROW_TYPES[name]) for name in built}
    for name, values in built.items():
        columns[name][...] = values
    pool.write(slot, columns)


class BuiltBatch(Drawable):
    """However many settings change in a step, the elements are built once, as the frame is collected."""

    _t2d_kind = rows.BATCH

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.t2d_changed()

    def _t2d_build(self) -> dict[int, ArrayLike]:
        """The elements, by table of `shm.protocol.rows`, as `write_elements` takes them."""
        raise NotImplementedError

    def t2d_changed(self) -> None:
        if self._t2d_is_complete():
            self._t2d_build_later()

    def _t2d_build_later(self) -> None:
        changes.flush_at_next_step(self)

    def _t2d_is_complete(self) -> bool:
        # A node whose constructor raised may live on in a traceback, with half its settings.
        return bool(fields["kind"][self.t2d_slot])

    def _t2d_stop_sharing(self) -> None:
        for name in self._t2d_keywords:
            if isinstance(array := vars(self).get(f"_t2d_{name}"), np.ndarray):
                array.flags.writeable = False  # a deep copy is writeable, but no write would be drawn
        self.t2d_changed()

    def t2d_flush(self) -> bool:
        write_elements(self.t2d_slot, self._t2d_build())
        return False
