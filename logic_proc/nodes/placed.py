"""The fields of every node: its transform, its colour and its place in the drawing order.

Games call these setters in their inner loops, so the busiest write their columns without calling `store`.
"""

from collections.abc import Iterable
from typing import Any

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point, Vec2
from logic_proc.nodes.copying import Copyable
from logic_proc.nodes.fields import columns, flag, not_a_number, number, store
from logic_proc.nodes.screen_size import keep_size_field
from logic_proc.store.process import table
from shm.protocol import rows

_from_bytes = int.from_bytes


class Placed(Copyable):
    __slots__ = ()
    _t2d_fields_need_no_init = True
    _t2d_skew = 0.0, 0.0
    _t2d_keep_size = False

    # Transform and colour

    scale_x: float = number("scale_x", "Horizontal scale.")
    scale_y: float = number("scale_y", "Vertical scale.")
    opacity: float = number("opacity", "0-255, clamped when drawn. Multiplies down the tree.")
    visible: bool = flag(rows.HIDDEN, "An invisible node hides its subtree.", inverted=True)
    y_sort: bool = flag(rows.Y_SORT, "Children of equal z, or a batch's sprites, draw later when lower down.")
    keep_size = keep_size_field

    @property
    def position(self) -> Vec2:
        return tuple.__new__(Vec2, (self.x, self.y))

    @position.setter
    def position(self, value: Point) -> None:
        try:
            x, y = value
            self.x, self.y = x, y + 0.0
        except (TypeError, ValueError):
            raise TypeError(f"position takes two numbers, not {value!r}") from None

    def teleport(self, position: Point) -> None:
        """Set `position` as a jump, which `interpolate=True` does not smooth."""
        self.position = position
        table.jumped[self.t2d_slot] = True

    @property
    def scale(self) -> Any:
        """One number while both axes agree, else a Vec2. Takes either."""
        x, y = columns.scale_x[self.t2d_slot], columns.scale_y[self.t2d_slot]
        return x if x == y else Vec2(x, y)

    @scale.setter
    def scale(self, value: float | Point) -> None:
        x = y = value
        if type(value) is not float and hasattr(value, "__len__"):
            x, y = arguments.pair(value, "scale")
        slot = self.t2d_slot
        if columns.scale_x[slot] != x or columns.scale_y[slot] != y:
            table.dirty[slot] = True
            try:
                columns.scale_x[slot], columns.scale_y[slot] = x, y
            except TypeError:
                raise not_a_number("scale", value) from None

    @property
    def skew(self) -> Vec2:
        """Degrees along x and along y."""
        return Vec2(*self._t2d_skew)

    @skew.setter
    def skew(self, value: Point) -> None:
        self._t2d_skew = x, y = arguments.plain_pair(value, "skew")
        store(self, "skew_x", x)
        store(self, "skew_y", y)

    @property
    def color(self) -> tuple[int, ...]:
        """RGB or RGBA, 0-255. Multiplies down the tree."""
        return tuple(columns.color[self.t2d_slot].to_bytes(4, "little")[: columns.channels[self.t2d_slot]])

    @color.setter
    def color(self, value: Color) -> None:
        channels, slot = arguments.color_bytes(value), self.t2d_slot
        columns.channels[slot] = count = len(channels)
        word = _from_bytes(channels + b"\xff" if count == 3 else channels, "little")
        if columns.color[slot] != word:
            table.dirty[slot] = True
            columns.color[slot] = word

    # Order

    @property
    def z(self) -> float:
        """Order among siblings; below zero is behind the parent. A new z arrives after its equals."""
        return columns.z[self.t2d_slot]  # type: ignore[no-any-return]

    @z.setter
    def z(self, value: float) -> None:
        slot = self.t2d_slot
        if value != columns.z[slot]:
            if value != value:
                raise ValueError("z cannot be NaN")
            table.dirty[slot] = True
            try:
                columns.z[slot] = value
            except TypeError:
                raise not_a_number("z", value) from None
            table.arrivals = columns.arrival[slot] = table.arrivals + 1

    @property
    def global_z(self) -> float:
        """Order across the whole scene or group, ahead of the tree's. Children do not inherit it."""
        return columns.global_z[self.t2d_slot]  # type: ignore[no-any-return]

    @global_z.setter
    def global_z(self, value: float) -> None:
        if value != value:
            raise ValueError("global_z cannot be NaN")
        store(self, "global_z", value)
        for part in self._t2d_parts():
            part.global_z = value

    def _t2d_parts(self) -> Iterable["Placed"]:
        """The nodes below this one that draw its own picture."""
        return ()
