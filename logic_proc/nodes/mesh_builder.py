"""Writes the elements of all the small meshes that changed in a step at once, as that costs more than building them."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.nodes.built_batch import write_elements
from logic_proc.nodes.node import Node
from logic_proc.store import changes
from logic_proc.store.process import pool
from shm.protocol import rows

Build: TypeAlias = Callable[[], dict[int, ArrayLike]]

_WORTH_A_PASS = 4  # meshes
_MOST_ELEMENTS = 256  # a larger one is written alone, so that only the tables which differ are sent
_TABLES = rows.POSITIONS, rows.SCALES, rows.COLORS, rows.FRAMES


class MeshBuilder:
    def __init__(self) -> None:
        self._waiting: dict[int, Build] = {}  # by slot; a method keeps its node alive

    def add(self, mesh: Node, build: Build) -> None:
        changes.flush_at_next_step(self)
        self._waiting[mesh.t2d_slot] = build

    def t2d_flush(self) -> bool:
        alike: defaultdict[int, dict[int, Any]] = defaultdict(dict)
        for slot, build in self._waiting.items():
            built = build()
            alike[np.shape(built[rows.POSITIONS])[0]][slot] = built
        for count, meshes in alike.items():
            if len(meshes) >= _WORTH_A_PASS and 0 < count <= _MOST_ELEMENTS:
                _write(meshes, count)
            else:
                for slot, built in meshes.items():
                    write_elements(slot, built)
        self._waiting = {}
        return False


def _write(meshes: dict[int, dict[int, ArrayLike]], count: int) -> None:
    columns = {name: np.empty((len(meshes), count), rows.ROW_TYPES[name]) for name in _TABLES}
    columns[rows.COLORS][...] = 255
    for at, built in enumerate(meshes.values()):
        for name, values in built.items():
            columns[name][at] = values
    firsts = pool.resize_to_rewrite(np.array(list(meshes), np.intp), np.full(len(meshes), count))
    elements = (firsts[:, None] + np.arange(count)).ravel()
    pool.scatter(elements, {name: values.reshape(-1, *values.shape[2:]) for name, values in columns.items()})


mesh_builder = MeshBuilder()
