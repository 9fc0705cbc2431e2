"""Scenarios that the library runs by itself, given only the time."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import DT, Scenario, Stamps, scatter, sprite_image


@dataclass(frozen=True)
class Tweens(Scenario):
    """Every sprite runs a `MoveBy` of its own."""

    #: Each frame adds a still sprite, off screen.
    grows: bool = False

    away: ClassVar[tuple[int, int]] = (-100, -100)
    #: No action ends while it is timed, however fast the frames go.
    duration: ClassVar[float] = 3600.0

    def moves(self) -> np.ndarray:
        """Rows of x, y, dx, dy."""
        starts = scatter(self.count)
        return np.hstack([starts, scatter(self.count, seed=1) - starts])

    def dt(self, frame: int) -> float:
        # Long steps at first, so that the check sees movement.
        return 20.0 if frame < self.check_frames else DT

    def stamps(self) -> Stamps:
        starts, deltas = np.hsplit(self.moves(), 2)
        elapsed = sum(map(self.dt, range(self.check_frames)))
        return Stamps(starts + deltas * elapsed / self.duration, [sprite_image()])


@dataclass(frozen=True)
class Flipbook(Scenario):
    """Every sprite loops over the same images, each starting one further on."""

    fps: ClassVar[int] = 12
    length: ClassVar[int] = 8
    check_frames: ClassVar[int] = 8

    def positions(self) -> np.ndarray:
        return scatter(self.count)

    def images(self) -> list[np.ndarray]:
        return [sprite_image(index) for index in range(self.length)]

    def reels(self) -> list[list[int]]:
        """The image order of each animation. The sprites take these in turn."""
        return [[(first + step) % self.length for step in range(self.length)] for first in range(self.length)]

    def stamps(self) -> Stamps:
        step = int(self.check_frames * DT * self.fps)
        return Stamps(self.positions(), self.images(), (np.arange(self.count) + step) % self.length)
