"""Channels: how a tween writes a node's fields (to a value, by an amount...). Each updates all of its nodes at once."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.animation.cursors import Cursors, Indices, Selection
from logic_proc.animation.tracks import segments
from logic_proc.store.process import table

Floats: TypeAlias = NDArray[np.float64]

_PLACE = ("x", "y")
_POSE = (*_PLACE, "rotation")
_COLOR = ("red", "green", "blue", "alpha")
_DRIFT = 1e-9  # more than a sum of small moves gathers in rounding, and less than anybody moves on purpose
_ALMOST_ZERO = 1e-12

WAIT = 0
by_bit: dict[int, "Channel"] = {}


def _column(field: str) -> NDArray[Any]:
    if field in _COLOR:
        return table.rows["color"][:, None].view(np.uint8)[:, _COLOR.index(field)]
    return table.poses[field] if field in _POSE else table.rows[field]


class Channel:
    """This base changes nothing. A channel is named by a bit, so that one pass finds all that are in use."""

    is_gradual = True

    def __init__(self, *fields: str) -> None:
        self.fields = fields
        self.bit = 1 << len(by_bit)
        by_bit[self.bit] = self

    def begin(self, cursors: Cursors, at: Indices) -> None:
        slots = cursors.slot[at]
        for lane, column in self._lanes():
            given, found = cursors.origin[lane][at], column[slots]
            cursors.origin[lane][at] = origin = np.where(np.isnan(given), found, given)
            if self.fields[lane] in _PLACE:  # starting somewhere else, or taking no time, is a jump
                end = self._end(origin, cursors.goal[lane][at])
                table.jumped_slots[slots[np.where(cursors.duration[at] > 0, origin, end) != found]] = True

    def apply(self, cursors: Cursors, at: Selection, progress: Floats) -> None:
        """Take the nodes from `cursors.progress` to `progress`."""

    def finish(self, cursors: Cursors, at: Indices) -> None:
        """After the last `apply`."""

    def _end(self, origin: Floats, goal: Floats) -> Floats:
        return goal

    def _lanes(self) -> Iterator[tuple[int, NDArray[Any]]]:
        return enumerate(map(_column, self.fields))

    def _mark(self, slots: Indices) -> None:
        if self.fields[0] not in _POSE:
            table.dirty_slots[slots] = True
        if "alpha" in self.fields:
            table.rows["channels"][slots] = 4


class To(Channel):
    def apply(self, cursors: Cursors, at: Selection, progress: Floats) -> None:
        slots, arrived = cursors.slot[at], progress == 1
        for lane, column in self._lanes():
            values = self._between(cursors, at, lane, progress)
            np.copyto(values, cursors.goal[lane][at], where=arrived)
            column[slots] = values.round().clip(0, 255) if column.dtype == np.uint8 else values
        self._mark(slots)

    def _between(self, cursors: Cursors, at: Selection, lane: int, progress: Floats) -> Floats:
        origin = cursors.origin[lane][at]
        return np.asarray(origin + (cursors.goal[lane][at] - origin) * progress)


class NearestTurnTo(To):
    def begin(self, cursors: Cursors, at: Indices) -> None:
        super().begin(cursors, at)
        cursors.origin[0][at] += 360 * np.round((cursors.goal[0][at] - cursors.origin[0][at]) / 360)


class RgbTo(To):
    def finish(self, cursors: Cursors, at: Indices) -> None:
        """An opaque node then reads back the three numbers that were asked for."""
        slots = cursors.slot[at]
        table.rows["channels"][slots[_column("alpha")[slots] == 255]] = 3


class OpacityTo(To):
    def _between(self, cursors: Cursors, at: Selection, lane: int, progress: Floats) -> Floats:
        return super()._between(cursors, at, lane, progress).clip(0, 255)  # an easing may overshoot


class CurveTo(To):
    def _between(self, cursors: Cursors, at: Selection, lane: int, progress: Floats) -> Floats:
        return np.asarray((1 - progress) ** 3 * cursors.origin[lane][at] + _curve(cursors, at, lane, progress))


class By(Channel):
    """Adds only each step's share, so that several on one node, and the user's own writes, add up."""

    def apply(self, cursors: Cursors, at: Selection, progress: Floats) -> None:
        slots, gained = cursors.slot[at], progress - cursors.progress[at]
        for lane, column in self._lanes():
            np.add.at(column, slots, cursors.goal[lane][at] * gained)
        self._mark(slots)

    def finish(self, cursors: Cursors, at: Indices) -> None:
        slots = cursors.slot[at]
        for lane, column in self._lanes():
            origin = cursors.origin[lane][at]
            exact = self._end(origin, cursors.goal[lane][at])
            undisturbed = abs(column[slots] - exact) <= _DRIFT * (abs(origin) + abs(exact))
            column[slots[undisturbed]] = exact[undisturbed]

    def _end(self, origin: Floats, goal: Floats) -> Floats:
        return origin + goal


class CurveBy(By):
    def apply(self, cursors: Cursors, at: Selection, progress: Floats) -> None:
        for lane, column in self._lanes():
            moved = _curve(cursors, at, lane, progress) - _curve(cursors, at, lane, cursors.progress[at])
            np.add.at(column, cursors.slot[at], moved)


class Times(By):
    def apply(self, cursors: Cursors, at: Selection, progress: Floats) -> None:
        for lane, column in self._lanes():
            now, before = (1 + (cursors.goal[lane][at] - 1) * each for each in (progress, cursors.progress[at]))
            now[now == 0] = before[before == 0] = _ALMOST_ZERO  # a flip passes zero, and must come out again
            np.multiply.at(column, cursors.slot[at], now / before)
        self._mark(cursors.slot[at])

    def _end(self, origin: Floats, goal: Floats) -> Floats:
        return origin * goal


class ColorBy(Channel):
    """Colours are bytes, so it adds whole numbers, and stops at 0 and 255."""

    def apply(self, cursors: Cursors, at: Selection, progress: Floats) -> None:
        slots, owner = np.unique(cursors.slot[at], return_inverse=True)
        for lane, column in self._lanes():
            amount = cursors.goal[lane][at]
            gained = np.round(amount * progress) - np.round(amount * cursors.progress[at])
            column[slots] = (column[slots] + np.bincount(owner, gained)).clip(0, 255)
        self._mark(slots)


class Frames(Channel):
    is_gradual = False

    def begin(self, cursors: Cursors, at: Indices) -> None:
        table.rows["content"][cursors.slot[at]] = cursors.goal[0][at]
        self._mark(cursors.slot[at])


def _curve(cursors: Cursors, at: Selection, lane: int, t: Floats) -> Floats:
    """A cubic Bézier curve, less the term of its first point."""
    first, second = (segments.rows["controls"][:, column][cursors.segment[at]] for column in (lane, lane + 2))
    return np.asarray(3 * (1 - t) * t * ((1 - t) * first + t * second) + t * t * t * cursors.goal[lane][at])


# In the order in which they apply: a relative change shows on top of an absolute one.
TO = {
    "position": To("x", "y"),
    "scale": To("scale_x", "scale_y"),
    **{field: To(field) for field in (*_POSE, "scale_x", "scale_y")},
    "opacity": OpacityTo("opacity"),
}
RGB_TO, RGBA_TO = RgbTo(*_COLOR[:3]), To(*_COLOR)
NEAREST_TURN_TO, CURVE_TO = NearestTurnTo("rotation"), CurveTo("x", "y")
MOVE_BY, CURVE_BY, ROTATE_BY, FADE_BY = By("x", "y"), CurveBy("x", "y"), By("rotation"), By("opacity")
SCALE_BY = Times("scale_x", "scale_y")
RGB_BY, RGBA_BY = ColorBy(*_COLOR[:3]), ColorBy(*_COLOR)
FRAMES = Frames("content")
ATTRIBUTE = Channel()  # its progress goes to Python, which writes the attribute
