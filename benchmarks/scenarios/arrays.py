"""Scenarios whose state is a numpy array."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.art import Pictured
from benchmarks.scenarios.base import CENTRE, HEIGHT, SIZE, WIDTH, Scenario, Stamps, scatter


@dataclass(frozen=True)
class Bounce(Pictured):
    """Every position moves, and bounces off the edges of the screen."""

    y_sort: bool = False

    # A million sprites take seconds a frame with pixels.
    check_frames: ClassVar[int] = 2

    def positions(self) -> np.ndarray:
        return scatter(self.count).astype(np.float32)

    def velocities(self) -> np.ndarray:
        return scatter(self.count, -3, 3, seed=1).astype(np.float32)

    def mover(self, rows: slice = slice(None)) -> Callable[[np.ndarray], None]:
        """A function that moves the positions of these rows on by one frame, in place."""
        velocities = self.velocities()[rows]
        # Broadcasting over rows of two is several times slower.
        limits = np.tile(np.float32(SIZE), (len(velocities), 1))

        def move(positions: np.ndarray) -> None:
            positions += velocities
            velocities[(positions < 0) | (positions > limits)] *= -1

        return move

    def checked_positions(self) -> np.ndarray:
        centres, move = self.positions(), self.mover()
        for _ in range(self.check_frames):
            move(centres)
        return centres

    def stamps(self) -> Stamps:
        centres = self.checked_positions()
        if self.y_sort:
            centres = centres[np.argsort(-centres[:, 1], kind="stable")]
        return Stamps(centres, [self.sprite()])


@dataclass(frozen=True)
class Nudge(Bounce):
    """The least numpy that still changes every position.

    Subtracting numpy's time from `Bounce` would flatter a renderer that works during it.
    """

    def mover(self) -> Callable[[np.ndarray], None]:
        steps = cycle([2, 2, -2, -2])

        def move(positions: np.ndarray) -> None:
            positions += next(steps)

        return move


@dataclass(frozen=True)
class Video(Scenario):
    """A texture that fills the screen shows `count` arrays in turn."""

    def images(self) -> list[np.ndarray]:
        blocks = np.random.default_rng(0).integers(0, 256, (self.count, HEIGHT // 16, WIDTH // 16, 4), np.uint8)
        blocks[..., 3] = 255
        return list(blocks.repeat(16, axis=1).repeat(16, axis=2))

    def stamps(self) -> Stamps:
        return Stamps(np.array([CENTRE]), [self.images()[(self.check_frames - 1) % self.count]])
