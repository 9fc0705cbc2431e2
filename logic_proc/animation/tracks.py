"""Tracks: chains of timed segments, kept in one table and shared by all the nodes that play them."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from logic_proc.animation import easing
from logic_proc.base.interrupts import LibraryUninterrupted
from shm.protocol.tables import grown

LANES = 4  # the most numbers that one segment changes: a colour's
UNSET = (math.nan,) * LANES

_SEGMENT = np.dtype(
    [
        ("duration", "f8"),
        ("goal", "f8", LANES),
        ("origin", "f8", LANES),
        ("controls", "f8", LANES),
        ("next", np.intp),
        ("channel", "u4"),
        ("ease", "u1"),
        ("ends_lap", "?"),
    ],
    align=True,
)
_PACKED = struct.Struct(f"{1 + 3 * LANES}dnIB?")  # the same row, which this writes several times quicker than numpy


class Segment(NamedTuple):
    channel: int
    duration: float
    goal: tuple[float, ...] = UNSET  # where it ends, or for a relative channel how far it goes
    origin: tuple[float, ...] = UNSET  # unset: wherever the node is when the segment begins
    controls: tuple[float, ...] = UNSET  # a Bézier curve's two inner points
    ease: easing.Ease = "linear"


class SegmentTable:
    """Row 0 is a plain wait, whose length is its cursor's."""

    def __init__(self) -> None:
        self.rows = np.zeros(1, _SEGMENT)
        self.rows["ends_lap"] = True
        self.bytes = self.rows.view(np.uint8).data
        self.free: list[int] = []  # finalisers add to this, from any thread

    def allocate(self) -> int:
        if not self.free:
            with LibraryUninterrupted():
                top = len(self.rows)
                self.rows = grown(self.rows, top + 1)
                self.bytes = self.rows.view(np.uint8).data
                self.free.extend(range(len(self.rows) - 1, top - 1, -1))
        return self.free.pop()


segments = SegmentTable()


class Track:
    """The last segment leads back to the first, so a loop needs no Python between its laps."""

    __slots__ = ("custom_eases", "rows", "textures")

    def __init__(self, chain: Sequence[Segment], textures: Sequence[Any] = ()) -> None:
        self.rows = rows = [segments.allocate() for _ in chain]
        self.textures = textures  # the segments hold only their ids
        self.custom_eases: dict[int, Callable[[float], float]] = {}
        for index, (channel, duration, goal, origin, controls, ease) in enumerate(chain):
            row, following = rows[index], (index + 1) % len(rows)
            if isinstance(ease, str):
                curve = easing.NUMBERS[ease]
            else:
                curve, self.custom_eases[row] = easing.CUSTOM, ease
            lanes = goal + UNSET[len(goal) :] + origin + UNSET[len(origin) :] + controls + UNSET[len(controls) :]
            offset = row * _SEGMENT.itemsize
            _PACKED.pack_into(segments.bytes, offset, duration, *lanes, rows[following], channel, curve, not following)

    def __del__(self, release: Callable[[list[int]], None] = segments.free.extend) -> None:
        release(getattr(self, "rows", []))  # Ctrl-C may have cut the constructor short
