"""Heatmap: an array of numbers as a picture."""

import weakref
from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments, colormaps
from logic_proc.base.colormaps import Colormap
from logic_proc.base.geometry import Point, Vec2
from logic_proc.base.interrupts import uninterrupted
from logic_proc.nodes.sprite import Sprite, SpriteKeywords
from logic_proc.resources.indexed_image import IndexedImage
from logic_proc.resources.texture import Filter, Texture
from logic_proc.store import changes
from shm.assets import image_files


class Heatmap(Sprite):
    """Shows (rows, columns) `values`, top row first, through a colour map. NaN is clear."""

    _t2d_handed_out: "weakref.ref[NDArray[Any]] | None" = None

    def __init__(
        self,
        values: ArrayLike,
        *,
        colormap: Colormap = colormaps.GREYS,
        range: Point | None = None,
        size: Point | None = None,
        filter: Filter = "nearest",
        **attributes: Unpack[SpriteKeywords],
    ) -> None:
        self._t2d_values = colormaps.real_array(values).copy()
        if self._t2d_values.ndim != 2:
            raise ValueError(f"values must have shape (rows, columns), not {self._t2d_values.shape}")
        self._t2d_colormap, self._t2d_table = colormap, colormaps.color_table(colormap)
        self._t2d_range = colormaps.checked_range(range, "range")
        self._t2d_make_picture(filter)
        super().__init__(self._t2d_picture, **attributes)
        if size is not None:
            self.scale = arguments.pair(size, "size") / self._t2d_picture.size

    @property  # type: ignore[misc]
    def texture(self) -> Texture:
        """The picture that it keeps up to date."""
        return self._t2d_picture

    @property
    def values(self) -> NDArray[Any]:
        """Write into it, or assign what broadcasts to its shape."""
        if (view := self._t2d_held_view()) is None:
            view = np.asarray(self._t2d_values.data)  # slices keep it alive, as its base is not another array
            self._t2d_handed_out = weakref.ref(view)
            changes.flush_at_next_step(self)
        return view

    @values.setter
    def values(self, value: ArrayLike) -> None:
        given = colormaps.real_array(value)
        changes.flush_at_next_step(self)
        try:
            self._t2d_values[...] = given
        except ValueError:
            raise ValueError(f"values has shape {self._t2d_values.shape}, and cannot take {given.shape}") from None

    @property
    def colormap(self) -> Colormap:
        """A name, colours from the lowest value to the highest, or one of matplotlib's colour maps."""
        return self._t2d_colormap

    @colormap.setter
    def colormap(self, value: Colormap) -> None:
        changes.flush_at_next_step(self)
        self._t2d_table, self._t2d_colormap = colormaps.color_table(value), value

    @property
    def range(self) -> Vec2 | None:
        """The values at the two ends of the colour map. None follows the least and the greatest."""
        return self._t2d_range

    @range.setter
    def range(self, value: Point | None) -> None:
        changes.flush_at_next_step(self)
        self._t2d_range = colormaps.checked_range(value, "range")

    def _t2d_held_view(self) -> NDArray[Any] | None:
        return None if self._t2d_handed_out is None else self._t2d_handed_out()

    @uninterrupted
    def _t2d_make_picture(self, filter: Filter) -> None:
        rows, columns = self._t2d_values.shape
        image_files.check_size(columns, rows, "values")
        self._t2d_picture = Texture(IndexedImage((columns, rows), False), filter)
        self._t2d_paint()

    def _t2d_paint(self) -> None:
        image = cast(IndexedImage, self._t2d_picture.t2d_image)
        blob, levels = image.new_blob(self._t2d_table)
        colormaps.write_levels(self._t2d_values, self._t2d_range, levels)
        image.write_blob(blob)

    def _t2d_stop_sharing(self) -> None:
        self._t2d_values, self._t2d_handed_out = self._t2d_values.copy(), None
        self._t2d_make_picture(self._t2d_picture.filter)
        vars(Sprite)["texture"].fset(self, self._t2d_picture)

    def t2d_flush(self) -> bool:
        self._t2d_paint()
        return self._t2d_held_view() is not None
