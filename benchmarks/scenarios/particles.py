"""Scenarios for a library's own particle system."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import SPRITE, Scenario, Stamps


@dataclass(frozen=True)
class Fountain(Scenario):
    """`count` particles rise and fall, change size and colour, and are replaced as they die.

    Each library draws its own random numbers. So that the picture is known all the same, the jet goes straight
    up and adds up to a white column.
    """

    position: ClassVar[tuple[int, int]] = (640, 100)
    lifespan: ClassVar[tuple[float, float]] = (1.5, 2.5)
    speed: ClassVar[tuple[int, int]] = (300, 400)
    gravity: ClassVar[int] = -200
    sizes: ClassVar[tuple[int, int]] = (SPRITE, SPRITE - 1)
    colors: ClassVar[tuple[tuple[int, ...], ...]] = ((255, 200, 100, 255), (100, 150, 255, 128))
    prewarm: ClassVar[int] = 4

    @property
    def rate(self) -> int:
        """Twice what dies, so that the system stays full."""
        return self.count

    def image(self) -> np.ndarray:
        return np.full((SPRITE, SPRITE, 4), 255, np.uint8)

    def stamps(self) -> Stamps:
        height = self.speed[1] ** 2 // (-2 * self.gravity)
        return Stamps(np.add([self.position], (0, height / 2)), [np.full((height, SPRITE, 4), 255, np.uint8)])

    def answers(self) -> dict[str, float]:
        return {"alive": self.count}
