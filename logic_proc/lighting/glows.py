"""The nodes that draw lights: for each, a mesh that spans the square from -1 to 1, placed as the light is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.ragged import spread
from logic_proc.lighting.edges import Indices
from logic_proc.lighting.visibility import Triangles
from logic_proc.nodes.drawable import Drawable
from logic_proc.nodes.groups import Clip
from logic_proc.nodes.node import Node
from logic_proc.resources.texture import Texture
from logic_proc.store.process import pool, table
from shm.protocol import rows


class _Fan(Drawable):
    _t2d_kind, _t2d_form = rows.BATCH, rows.MESH
    t2d_texture: Texture | None = None  # which its elements name


class Glow:
    """Its shadows are cut out of its picture, or else are a mask that can stay behind as the picture glides."""

    def __init__(self, parent: Node) -> None:
        self._parent = parent
        self.picture = parent.add(_Fan(blend="add", visible=False))
        self.mask: _Fan | None = None
        self._top: Node = self.picture

    def set_masked(self, is_masked: bool) -> None:
        if is_masked == (self.mask is not None):
            return
        self.remove()
        self.mask = _Fan() if is_masked else None
        self._top = self._parent.add(self.picture if self.mask is None else Clip(mask=self.mask))
        if self.mask is not None:
            self._top.add(self.picture)
        table.jumped[self.picture.t2d_slot] = False  # it is where it was

    def remove(self) -> None:
        self._top.detach()


def slots_of(fans: Sequence[Any]) -> Indices:
    return np.array([fan.t2d_slot for fan in fans], np.intp)


def store_all(slots: Indices, name: str, values: Any) -> None:
    """`nodes.fields.store` for many."""
    column = table.rows[name]
    before = column[slots]
    column[slots] = values
    table.dirty_slots[slots[before != column[slots]]] = True


def show(slots: Indices, is_shown: NDArray[np.bool_]) -> None:
    store_all(slots, "flags", np.where(is_shown, 0, rows.HIDDEN))


def place(slots: Indices, frames: NDArray[np.float64]) -> None:
    """Undoes `geometry.placement`."""
    a, b, c, d, x, y = frames
    poses, length = table.poses, np.hypot(a, b)
    poses["x"][slots], poses["y"][slots], poses["rotation"][slots] = x, y, 0.0 - np.degrees(np.arctan2(b, a))
    store_all(slots, "scale_x", length)
    store_all(slots, "scale_y", (a * d - b * c) / length)
    store_all(slots, "skew_x", np.degrees(np.arctan((a * c + b * d) / length**2)))


def fill(fans: Sequence[Any], textures: Sequence[Texture], triangles: Triangles) -> None:
    """Replace the elements of each."""
    for fan, texture in zip(fans, textures, strict=True):
        fan.t2d_texture = texture
    owners, within = spread(triangles.counts)
    corners = triangles.corners.astype(np.float32)
    columns = {
        rows.POSITIONS: corners,
        rows.SCALES: corners * np.float32(0.5) + np.float32(0.5),
        rows.COLORS: np.full((len(corners), 4), 255, np.uint8),
        rows.FRAMES: np.array([texture.t2d_id for texture in textures], np.uint32)[owners],
    }
    pool.scatter(pool.resize_to_rewrite(slots_of(fans), triangles.counts)[owners] + within, columns)
