"""Scenes that grow, with every sprite on screen and moving."""

import numpy as np

from benchmarks.scenarios import views
from benchmarks.scenarios.base import scatter
from benchmarks.sides.ours.views import Sway
from tandem2d import Sprite


class Growing(Sway):
    def calibrate(self) -> None:
        # Too small to cover a pixel: what a software rasteriser queues up is not the engine's memory.
        self.parent.scale, self.parent.y = 1e-5, 10

    def update(self, index: int) -> None:
        super().update(index)
        if self.parent.y:
            self.parent.x += 10


class Sprites(Growing):
    def grow(self) -> int:
        added, points = 450_000, scatter(1_000).tolist()
        for _ in range(added // len(points)):
            for point in points:
                self.parent.add(Sprite(self.textures[0], position=point))
        return added


class Batch(Growing):
    """With every column in use, which is the most that a batch takes."""

    def __init__(self, scenario: views.Sway) -> None:
        super().__init__(scenario, as_batch=True)

    def grow(self) -> int:
        batch, added = self.batch, 500_000
        batch.count += added
        batch.positions = scatter(batch.count)
        batch.rotations, batch.scales, batch.colors = 45, 0.5, (255, 0, 0, 128)
        batch.frames = np.arange(batch.count) % len(self.textures)
        return added
