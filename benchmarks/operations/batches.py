"""Operations on one SpriteBatch."""

import numpy as np

from benchmarks.operations.base import Fixture, Undo
from benchmarks.scenarios.base import scatter
from tandem2d import Director, SpriteBatch


class Batch(Fixture):
    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.points = scatter(count).astype(np.float32)
        self.few = np.sort(np.random.default_rng(0).choice(count, count // 100, replace=False))
        self.batch = self._filled()

    def _filled(self) -> SpriteBatch:
        batch = self.root.add(SpriteBatch(self.textures, self.count))
        batch.positions = self.points
        return batch

    def batch_positions(self, frame: int) -> None:
        """batch: add to `positions`"""
        self.batch.positions += frame % 2 - 0.5

    def batch_few(self, frame: int) -> None:
        """batch: move 1% of the rows"""
        self.batch.positions[self.few] += frame % 2 - 0.5

    def batch_rotations(self, frame: int) -> None:
        """batch: set `rotations`"""
        self.batch.rotations = frame

    def batch_scales(self, frame: int) -> None:
        """batch: set `scales`"""
        self.batch.scales = 1 + 1 / frame, 1

    def batch_colors(self, frame: int) -> None:
        """batch: set `colors`"""
        self.batch.colors = 255, frame % 256, 0

    def batch_frames(self, frame: int) -> None:
        """batch: set `frames`"""
        self.batch.frames = frame % 2

    def batch_count(self, frame: int) -> None:
        """batch: change `count` by one"""
        self.batch.count = self.count - frame % 2

    def batch_double(self, frame: int) -> Undo:
        """batch: double `count`"""
        self.batch.count = 2 * self.count
        return lambda: setattr(self.batch, "count", self.count)

    def batch_create(self, frame: int) -> Undo:
        """batch: create and fill"""
        return self._filled().detach


class SpreadBatch(Batch):
    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.batch.positions *= 10

    def batch_pan(self, frame: int) -> None:
        """batch, 99% off screen: pan the camera"""
        self.director.scene.camera.x += 1

    def batch_off_screen(self, frame: int) -> None:
        """batch, 99% off screen: add to `positions`"""
        self.batch.positions += frame % 2 - 0.5
