"""The base of batches whose elements follow from a few settings."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.nodes.drawable import Drawable
from logic_proc.nodes.fields import fields
from logic_proc.store import changes
from logic_proc.store.element_pool import pool
from shm.protocol import rows


class BuiltBatch(Drawable):
    """However many settings change in a step, the elements are built once, as the frame is collected."""

    _kind = rows.BATCH

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        self._changed()

    def _build(self) -> dict[int, ArrayLike]:
        """The elements, by table of `shm.protocol.rows`. All but POSITIONS may broadcast; COLORS defaults to white."""
        raise NotImplementedError

    def _changed(self) -> None:
        if self._is_complete():
            changes.flush_at_next_step(self)

    def _is_complete(self) -> bool:
        # A node whose constructor raised may live on in a traceback, with half its settings.
        return bool(fields["kind"][self._slot])

    def _stop_sharing(self) -> None:
        for name in self._keywords:
            if isinstance(array := vars(self).get(f"_{name}"), np.ndarray):
                array.flags.writeable = False  # a deep copy is writeable, but no write would be drawn
        self._changed()

    def _flush(self) -> bool:
        built = {rows.COLORS: 255, **self._build()}
        count = np.shape(built[rows.POSITIONS])[0]
        columns = {name: np.empty(count, rows.ROW_TYPES[name]) for name in built}
        for name, values in built.items():
            columns[name][...] = values
        pool.resize(self._slot, count)
        pool.write(self._slot, columns)
        return False
