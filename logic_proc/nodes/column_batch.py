"""The base of batches whose elements users write as numpy columns."""

import contextlib
import math
import weakref
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from logic_proc.base import arguments, columns
from logic_proc.base.geometry import Point, Rect, rect_around
from logic_proc.base.interrupts import LibraryUninterrupted
from logic_proc.nodes.area import Area
from logic_proc.nodes.fields import Field, raise_flag
from logic_proc.nodes.floating_origin import FloatingOrigin
from logic_proc.nodes.shared_batch import SharedBatch
from logic_proc.store import changes
from logic_proc.store.process import pool
from shm.protocol import rows

MAX_COUNT = 1 << 24
_MANY = 256
_SPARE = 1.001  # so that rounding loses no row whose very edge is asked about
_AT_ONCE = 1 << 18  # pairs of a point and a row, which bounds the memory


class Column(NamedTuple):
    table: int
    dtype: DTypeLike
    width: tuple[int, ...]
    initial: float


COLORS = Column(rows.COLORS, np.uint8, (4,), 255)


Array: TypeAlias = Field[NDArray[Any], ArrayLike]
Rows: TypeAlias = NDArray[np.intp] | None  # None is all of them


def column(name: str, doc: str) -> Array:
    return Field(lambda batch: batch._t2d_hand_out(name), lambda batch, value: batch._t2d_assign(name, value), doc)


def uniform(name: str, plural: str) -> Field[float, float]:
    def write(batch: "ColumnBatch", value: float) -> None:
        initial = arguments.length(value, name)
        batch._t2d_layout = {**batch._t2d_layout, plural: batch._t2d_layout[plural]._replace(initial=initial)}
        batch._t2d_assign(plural, initial)

    return Field(
        lambda batch: batch._t2d_layout[plural].initial, write, f"Of new rows. Assigning sets all `{plural}` too."
    )


def _checked_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    with contextlib.suppress(TypeError):
        if dtype is not None and (checked := np.dtype(dtype)) in (np.float32, np.float64):
            return checked
    raise ValueError(f"dtype must be float32 or float64, not {dtype!r}")


def largest(values: NDArray[Any]) -> float:
    """NaN is passed over, and the answer is at least 0."""
    most = float(values.max(initial=0))  # several times as fast as fmax, but a NaN wins
    return most if most == most else float(np.fmax.reduce(values, axis=None, initial=0))


def _meets(spans: tuple[NDArray[Any], NDArray[Any]], low: float, high: float) -> NDArray[np.bool_]:
    return (spans[0] <= high) & (spans[1] >= low)


class ColumnBatch(SharedBatch):
    """A column is compared with the last step's only while the user holds it, or any view of it."""

    _t2d_kind = rows.BATCH
    _t2d_layout: dict[str, Column]
    _t2d_first_alpha = 255  # as last sent
    _t2d_origin: FloatingOrigin | None = None  # if its columns are float64

    colors: Array = column("colors", "uint8 (n, 4). Assigning RGB leaves alpha as it is.")

    def _t2d_allocate(self, count: int, capacity: int | None, dtype: DTypeLike) -> None:
        if _checked_dtype(dtype) == np.float64:
            self._t2d_origin = FloatingOrigin(self.t2d_slot)
            floats = {name: each for name, each in self._t2d_layout.items() if each.dtype is np.float32}
            self._t2d_layout = self._t2d_layout | {name: each._replace(dtype=dtype) for name, each in floats.items()}
        self._t2d_layout = {**self._t2d_layout, "jumps": Column(rows.JUMPS, np.uint8, (), 0)}
        raise_flag(self, rows.SMOOTH)
        self._t2d_count = arguments.count(count, "count", MAX_COUNT)
        self._t2d_arrays: dict[str, NDArray[Any]] = {}
        self._t2d_handed_out: dict[str, list[weakref.ref[NDArray[Any]]]] = {name: [] for name in self._t2d_layout}
        self._t2d_written: set[str] = set()
        self._t2d_rows_in_pool = 0  # below this, the pool holds every column that is not in `_t2d_written`
        if capacity is not None and arguments.count(capacity, "capacity", MAX_COUNT) < count:
            raise ValueError(f"capacity {capacity} is less than count {count}")
        self._t2d_reallocate(count if capacity is None else capacity)

    def _t2d_reallocate(self, capacity: int) -> None:
        for name, (_, dtype, width, initial) in self._t2d_layout.items():
            array = np.full((capacity, *width), initial, dtype)
            if name in self._t2d_arrays:
                kept = self._t2d_arrays[name][: self._t2d_count]
                array[: len(kept)] = kept
            self._t2d_arrays[name] = array
            for view in self._t2d_views_held(name):
                view.flags.writeable = False  # a write to it would now be lost
            self._t2d_handed_out[name] = []
        self._t2d_mark_written(*self._t2d_layout)

    def _t2d_blank_clone(self) -> Self:
        self.t2d_catch_up()
        return super()._t2d_blank_clone()

    def _t2d_stop_sharing(self) -> None:
        self._t2d_arrays, self._t2d_written = dict(self._t2d_arrays), set()
        self._t2d_handed_out, self._t2d_shares = {name: [] for name in self._t2d_layout}, ()
        self._t2d_origin = self._t2d_origin and FloatingOrigin(self.t2d_slot)
        self._t2d_reallocate(self.capacity)

    @property
    def capacity(self) -> int:
        """How far `count` can grow before the columns move to new memory."""
        return len(self._t2d_arrays["colors"])

    @property
    def count(self) -> int:
        """How many elements there are. Growing keeps the old ones and adds default ones."""
        return self._t2d_count

    @count.setter
    def count(self, value: int) -> None:
        count = arguments.count(value, "count", MAX_COUNT)
        if count == self._t2d_count:
            return
        if self._t2d_shares:
            SharedBatch.unshare(self)  # a subclass may have its own use for the name
        if count > self.capacity:
            with LibraryUninterrupted():
                self._t2d_reallocate(min(max(count, 2 * self.capacity), MAX_COUNT))
        self._t2d_mark_written()
        for name, array in self._t2d_arrays.items():
            array[self._t2d_count : count] = self._t2d_layout[name].initial
        self._t2d_rows_in_pool, self._t2d_count = min(count, self._t2d_rows_in_pool), count

    def teleport_rows(self, which: Any = slice(None)) -> None:
        """Have `interpolate=True` show these rows (indices, a slice or a mask) at once where this step puts them."""
        self._t2d_before_write_in_place("jumps")
        self._t2d_mark_written("jumps")
        self._t2d_arrays["jumps"][: self._t2d_count][which] += 1

    def _t2d_mark_written(self, *names: str) -> None:
        if not self._t2d_written:
            changes.flush_at_next_step(self)
        self._t2d_written.update(names)

    def _t2d_views_held(self, name: str) -> list[NDArray[Any]]:
        if not self._t2d_handed_out[name]:
            return []
        views = [view for reference in self._t2d_handed_out[name] if (view := reference()) is not None]
        self._t2d_handed_out[name] = list(map(weakref.ref, views))
        return views

    def _t2d_hand_out(self, name: str) -> NDArray[Any]:
        if self._t2d_shares:
            self._t2d_before_write_in_place(name)
        for view in self._t2d_views_held(name):
            if len(view) == self._t2d_count:
                return view
        # Slices keep this very array alive only because its base is not another array.
        view = np.asarray(self._t2d_arrays[name][: self._t2d_count].data)
        self._t2d_mark_written(name)
        self._t2d_handed_out[name].append(weakref.ref(view))
        return view

    def _t2d_assign(self, name: str, value: Any) -> None:
        target = self._t2d_arrays[name][: self._t2d_count]
        self._t2d_mark_written(name)
        if self._t2d_shares:
            self._t2d_write_shared(name, lambda: columns.assign(target, name, value))
        elif not (any(value is view for view in self._t2d_views_held(name)) and len(value) == self._t2d_count):
            columns.assign(target, name, value)  # else `batch.positions += step` has already written in place

    def _t2d_wire_values(self, name: str, first: int = 0) -> NDArray[Any]:
        values = self._t2d_arrays[name][first : self._t2d_count]
        if self._t2d_origin is None or values.dtype != np.float64:
            return values
        with np.errstate(over="ignore"):
            return self._t2d_from_origin(self._t2d_origin, name, first).astype(np.float32)

    _t2d_point_columns: tuple[str, ...] = ("positions",)

    def _t2d_from_origin(self, origin: FloatingOrigin, name: str, first: int) -> NDArray[np.float64]:
        values = self._t2d_arrays[name][first : self._t2d_count]
        return origin.measure(values) if name in self._t2d_point_columns else values

    def _t2d_rows(self, name: str, which: Rows = None) -> NDArray[Any]:
        return self._t2d_arrays[name][: self._t2d_count] if which is None else self._t2d_arrays[name].take(which, 0)

    def _t2d_lanes(self, name: str, which: Rows = None) -> NDArray[np.float64]:
        """A column, with x and y as rows if it has both."""
        return self._t2d_rows(name, which).T.astype(np.float64, order="C")

    def t2d_row_areas(self, which: Rows = None) -> Area:
        """What each element covers, in this node's space."""
        raise NotImplementedError

    def _t2d_spans(self, axis: int, which: Rows = None) -> tuple[NDArray[Any], NDArray[Any]]:
        """The least and the greatest coordinate of the points that place each element."""
        places = self._t2d_rows("positions", which)[:, axis].copy()  # numpy compares a strided array far slower
        return places, places

    def _t2d_reach(self) -> float:
        """No element reaches further than this from the points that place it."""
        raise NotImplementedError

    t2d_rows_have_pieces = False

    def t2d_row_pieces(self, which: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """If `t2d_rows_have_pieces`: these rows as `base.pieces`, and the place in `which` of each piece's row."""
        raise NotImplementedError

    def t2d_places(self) -> tuple[NDArray[Any], float]:
        """A point for each element, as (2, n), and a distance from it beyond which no element reaches."""
        return self._t2d_rows("positions").T, self._t2d_reach()

    def t2d_touch_their_places(self) -> NDArray[np.bool_]:
        """Which elements have an area, with their point of `t2d_places` in it or on its edge."""
        raise NotImplementedError

    @np.errstate(all="ignore")
    def t2d_rows_near(self, box: Rect, reach: float | None = None) -> NDArray[np.intp]:
        """A quick first cut: the rising indices of all the rows that touch `box`, and of some that do not."""
        wide = box.inflated(2 * _SPARE * (self._t2d_reach() if reach is None else reach))
        if not math.isfinite(sum(wide)):
            return np.arange(self._t2d_count)
        in_strip = _meets(self._t2d_spans(0), wide.left, wide.right)
        if np.count_nonzero(in_strip) > self._t2d_count // 8:  # too many to be worth gathering
            return np.flatnonzero(in_strip & _meets(self._t2d_spans(1), wide.bottom, wide.top))
        which = np.flatnonzero(in_strip)
        return which[_meets(self._t2d_spans(1, which), wide.bottom, wide.top)]

    @np.errstate(all="ignore")
    def t2d_contains_each(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether any element covers each of (n, 2) points."""
        reach = self._t2d_reach()
        which = self.t2d_rows_near(rect_around(points) or Rect(0, 0, 0, 0), reach)
        if len(points) > 1 and len(which) > _MANY:
            across, up = self._t2d_spans(0, which), self._t2d_spans(1, which)
            is_near, reach = np.zeros(len(which), bool), reach * _SPARE
            for x, y in points.tolist():
                is_near |= _meets(across, x - reach, x + reach) & _meets(up, y - reach, y + reach)
            which = which[is_near]
        areas, lot = self.t2d_row_areas(which), max(1, _AT_ONCE // (len(which) + 1))
        lots = (points[first : first + lot].T[:, :, None] for first in range(0, len(points), lot))
        return np.concatenate([areas.contains(x, y).any(axis=1) for x, y in lots])

    def t2d_contains(self, point: Point) -> bool:
        return bool(self.t2d_contains_each(np.array([point], np.float64))[0])

    def _t2d_notice_unit_colors(self) -> None:
        """numpy cuts 0..1 floats that are written in place to 0 or 1. Alpha then drops from 255 to 1, as in no fade."""
        before, self._t2d_first_alpha = self._t2d_first_alpha, self._t2d_arrays["colors"].item(3)
        if self._t2d_first_alpha == 1 and before == 255 and self._t2d_handed_out["colors"]:
            arguments.warn_if_unit_range(self._t2d_rows("colors").max())

    def t2d_flush(self) -> bool:
        slot, origin = self.t2d_slot, self._t2d_origin
        if origin is not None:
            slot = origin.slot
            if origin.follow(self) or not self._t2d_written.isdisjoint(self._t2d_point_columns):
                self._t2d_written.update(self._t2d_point_columns)  # both of a line's ends, as they are cut together
        if "colors" in self._t2d_written and self._t2d_count:
            self._t2d_notice_unit_colors()
        kept = self._t2d_rows_in_pool if pool.stays_in_place(slot, self._t2d_count) else 0
        grown = self._t2d_layout.keys() - self._t2d_written if kept < self._t2d_count else ()
        try:
            whole = {self._t2d_layout[name].table: self._t2d_wire_values(name) for name in self._t2d_written}
            tails = {self._t2d_layout[name].table: self._t2d_wire_values(name, kept) for name in grown}
        except IndexError:
            if changes.can_show(slot):
                raise
            pool.resize(slot, 0)  # its old rows may name textures that it no longer holds
            self._t2d_rows_in_pool = 0
            return True
        pool.resize(slot, self._t2d_count)
        pool.write(slot, whole, may_borrow=True)
        if tails:
            pool.write(slot, tails, kept)
        self._t2d_rows_in_pool = self._t2d_count
        self._t2d_written = {name for name in self._t2d_written if self._t2d_views_held(name)}
        return bool(self._t2d_written) or origin is not None
