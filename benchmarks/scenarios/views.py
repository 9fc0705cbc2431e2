"""Scenarios in which the sprites are left alone and the view of them moves."""

import math
from dataclasses import dataclass

import numpy as np

from benchmarks.scenarios.base import CENTRE, SIZE, Scenario, Stamps, scatter, sprite_image


@dataclass(frozen=True)
class Pan(Scenario):
    """The camera circles over a world that is `screens` wide and high."""

    screens: int = 10

    def positions(self) -> np.ndarray:
        return scatter(self.count, 0, np.multiply(SIZE, self.screens))

    def camera(self, frame: int) -> tuple[float, float]:
        angle = frame * 0.01
        x, y = CENTRE
        return x * self.screens * (1 + math.cos(angle) / 2), y * self.screens * (1 + math.sin(angle) / 2)

    def stamps(self) -> Stamps:
        return Stamps(self.positions() - self.camera(self.check_frames - 1) + CENTRE, [sprite_image()])


@dataclass(frozen=True)
class Sway(Scenario):
    """The sprites' one parent sways: the renderer redoes them all, and no Python loop hides its time."""

    images: int = 1
    blends: tuple[str, ...] = ("normal",)

    def positions(self) -> np.ndarray:
        return scatter(self.count)

    def offset(self, frame: int) -> float:
        return 4 * math.sin(frame)

    def stamps(self) -> Stamps:
        centres = np.add(self.positions(), (self.offset(self.check_frames - 1), 0))
        return Stamps(centres, [sprite_image(index) for index in range(self.images)], blends=self.blends)
