"""The seven scenarios of Cocos2d-x's sprite performance test."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import CENTRE, DT, Scenario, Stamps, scatter, sprite_image, turned

LARGEST_SCALE = 2
AWAY = -1000


@dataclass(frozen=True)
class Crowd(Scenario):
    """Sprites that take turns over `images`, and either stand still or turn and shrink, there and back for ever."""

    images: int = 1
    scaled: bool = False
    rotated: bool = False
    off_screen: float = 0.0
    acting: bool = False

    # cocos2d truncates a turned sprite's corners to whole pixels, and magnifying blurs its edges.
    least_agreement: ClassVar[float] = 0.88
    #: The scale at which a sprite that acts turns back.
    shrunk: ClassVar[float] = 0.5

    def _uniform(self, low: float, high: float, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).uniform(low, high, self.count)

    def poses(self) -> np.ndarray:
        """Rows of x, y, rotation and scale."""
        poses = np.column_stack([scatter(self.count).round(), np.zeros(self.count), np.ones(self.count)])
        poses[self._uniform(0, 1, seed=1) < self.off_screen, :2] = AWAY
        if self.rotated:
            poses[:, 2] = self._uniform(0, 360, seed=2)
        if self.scaled:
            # Quarters keep the edges on whole pixels, to which cocos2d truncates them.
            poses[:, 3] = np.round(4 * self._uniform(0.5, LARGEST_SCALE, seed=3)) / 4
        # One always stays, or a blank screen would be the right picture.
        poses[0, :2] = CENTRE
        return poses

    def acts(self) -> np.ndarray:
        """Rows of the angle to turn by, the seconds that takes, and the seconds that shrinking takes."""
        return np.column_stack([self._uniform(0, 360, 4), self._uniform(0.5, 2.5, 5), self._uniform(0.5, 2.5, 6)])

    def dt(self, frame: int) -> float:
        # Long steps at first, so that the check sees movement.
        return 0.1 if frame < self.check_frames else DT

    def acted(self, acts: np.ndarray, seconds: float) -> tuple[np.ndarray, np.ndarray]:
        """Every rotation and scale after `seconds`."""
        turn, shrunk = (1 - np.abs(seconds / acts[:, 1:] % 2 - 1)).T
        return acts[:, 0] * turn, 1 + (self.shrunk - 1) * shrunk

    def pictures(self) -> list[np.ndarray]:
        return [sprite_image(index) for index in range(self.images)]

    def stamps(self) -> Stamps:
        poses = self.poses()
        if self.acting:
            poses[:, 2], poses[:, 3] = self.acted(self.acts(), sum(map(self.dt, range(self.check_frames))))
        shown = np.flatnonzero(poses[:, 0] != AWAY)
        return Stamps(poses[shown, :2], turned(self.pictures(), shown % self.images, *poses[shown, 2:].T))
