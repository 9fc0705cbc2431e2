"""SpriteBatch: one node, many sprites."""

import math
import os
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from logic_proc.base import pieces
from logic_proc.base.geometry import Affine, Rect, placement, rect_around
from logic_proc.base.interrupts import uninterrupted
from logic_proc.base.ragged import spread
from logic_proc.nodes.area import Area, rect_frame
from logic_proc.nodes.column_batch import COLORS, Array, Column, ColumnBatch, Rows, column, largest
from logic_proc.nodes.drawable import Anchored, AnchoredKeywords
from logic_proc.resources.texture import Texture, TextureSource, as_texture
from shm.protocol import rows


class SpriteBatchKeywords(AnchoredKeywords, total=False):
    positions: ArrayLike
    rotations: ArrayLike
    scales: ArrayLike
    colors: ArrayLike
    frames: ArrayLike
    hit_pixels: bool


class SpriteBatch(ColumnBatch, Anchored):
    """Draws `count` sprites in index order, each with a row in every column.

    Write a column in place, or assign to it with broadcasting. The singular names move the whole node.
    """

    _t2d_layout = {  # noqa: RUF012
        "positions": Column(rows.POSITIONS, np.float32, (2,), 0),
        "rotations": Column(rows.ROTATIONS, np.float32, (), 0),
        "scales": Column(rows.SCALES, np.float32, (2,), 1),
        "colors": COLORS,
        "frames": Column(rows.FRAMES, np.int32, (), 0),
    }

    positions: Array = column("positions", "Floats (n, 2).")
    rotations: Array = column("rotations", "Floats (n,), clockwise degrees.")
    scales: Array = column(
        "scales", "Floats (n, 2). Assigning (n,) scales both axes; a tuple (x, y) is for every sprite."
    )
    frames: Array = column("frames", "int32 (n,): which of `textures` each sprite shows.")

    def __init__(
        self,
        textures: "TextureSource | Iterable[TextureSource]",
        count: int,
        *,
        capacity: int | None = None,
        dtype: DTypeLike = np.float32,
        **attributes: Unpack[SpriteBatchKeywords],
    ) -> None:
        self._t2d_set_textures(textures)
        self._t2d_allocate(count, capacity, dtype)
        super().__init__(**attributes)  # type: ignore[misc]

    @property
    def textures(self) -> tuple[Texture, ...]:
        return self._t2d_textures

    @textures.setter
    @uninterrupted
    def textures(self, value: "TextureSource | Iterable[TextureSource]") -> None:
        self._t2d_set_textures(value)
        self._t2d_mark_written("frames")

    @property
    def hit_pixels(self) -> bool:
        """Whether queries and the pointer meet only the pixels that are at least half opaque."""
        return self.t2d_rows_have_pieces

    @hit_pixels.setter
    def hit_pixels(self, value: bool) -> None:
        self.t2d_rows_have_pieces = bool(value)

    def _t2d_set_textures(self, value: "TextureSource | Iterable[TextureSource]") -> None:
        is_one = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
        textures = tuple(map(as_texture, [value] if is_one else value))  # type: ignore[arg-type]
        if not textures:
            raise ValueError("a SpriteBatch needs at least one texture")
        self._t2d_textures = textures
        self._t2d_region_ids = np.array([texture.t2d_id for texture in textures], np.uint32)

    def _t2d_checked_frames(self, first: int = 0) -> NDArray[Any]:
        frames = self._t2d_arrays["frames"][first : self._t2d_count]
        if frames.view(np.uint32).max(initial=0) >= len(self._t2d_textures):
            row = int((frames.view(np.uint32) >= len(self._t2d_textures)).argmax())
            raise IndexError(
                f"frames[{first + row}] of {self!r} is {frames[row]}, with {len(self._t2d_textures)} textures"
            )
        return frames

    def _t2d_wire_values(self, name: str, first: int = 0) -> NDArray[Any]:
        if name == "frames":
            return self._t2d_region_ids.take(self._t2d_checked_frames(first))
        return super()._t2d_wire_values(name, first)

    def _t2d_reach(self) -> float:
        (x, y), scales = self._t2d_anchor, self._t2d_rows("scales")
        width, height = map(max, zip(*(texture.size for texture in self._t2d_textures), strict=True))
        scale = max(largest(scales), -float(np.fmin.reduce(scales, axis=None, initial=0)))
        return scale * math.hypot(width * max(x, 1 - x), height * max(y, 1 - y))

    def t2d_touch_their_places(self) -> NDArray[np.bool_]:
        is_anchored_inside = not self.t2d_rows_have_pieces and all(0 <= fraction <= 1 for fraction in self._t2d_anchor)
        area = np.multiply(*self._t2d_rows("scales").T)
        return np.asarray((abs(area) > 0) & np.isfinite(self._t2d_rows("rotations")) & is_anchored_inside)

    @np.errstate(invalid="ignore")
    def t2d_row_areas(self, which: Rows = None) -> Area:
        frames = self._t2d_checked_frames() if which is None else self._t2d_checked_frames()[which]
        width, height = np.array([texture.size for texture in self._t2d_textures], float)[frames].T
        return Area(self._t2d_placements(which) @ rect_frame(self._t2d_anchored(width, height)))

    def _t2d_placements(self, which: Rows) -> Affine:
        (x, y), (scale_x, scale_y) = self._t2d_lanes("positions", which), self._t2d_lanes("scales", which)
        return placement(x, y, self._t2d_lanes("rotations", which), scale_x, scale_y)

    def t2d_row_pieces(self, which: NDArray[np.intp]) -> tuple[pieces.Pieces, NDArray[np.intp]]:
        shown, kinds = np.unique(self._t2d_checked_frames()[which], return_inverse=True)
        textures = [self._t2d_textures[frame] for frame in shown.tolist()]
        cuts = [
            pieces.transformed(Affine(1, 0, 0, 1, *self._t2d_anchored(*each.size)[:2]), each.t2d_opaque_pieces())
            for each in textures
        ]
        counts = np.array([cut.shape[1] for cut in cuts])
        owners, within = spread(counts[kinds])
        cut = np.hstack(cuts).take((counts.cumsum() - counts)[kinds[owners]] + within, axis=1)
        return pieces.transformed(self._t2d_placements(which[owners]), cut), owners

    @np.errstate(invalid="ignore")
    def t2d_contains_each(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        covered = super().t2d_contains_each(points)
        for at in covered.nonzero()[0] if self.t2d_rows_have_pieces else ():
            x, y = points[at].tolist()
            cut, _ = self.t2d_row_pieces(self.t2d_rows_near(Rect(x, y, 0, 0)))
            covered[at] = Area(Affine(*cut[:6])).contains(x, y).any()
        return covered

    @np.errstate(invalid="ignore")
    def t2d_local_bounds(self) -> Rect | None:
        self.t2d_catch_up()
        frames = self.t2d_row_areas().frame
        return rect_around([np.column_stack(frames.apply(x, y)) for x in (-1, 1) for y in (-1, 1)])
