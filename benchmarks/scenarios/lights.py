"""A dark tile map with pillars, and `count` lights over it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import CENTRE, HEIGHT, WIDTH, Scenario, Stamps, scatter, sprite_image

TILE, COLUMNS, ROWS = 32, 42, 25
PILLAR = 4  # its id; the floor's come before
AMBIENT = 40, 40, 56
_SWAY = 24


@dataclass(frozen=True)
class Lights(Scenario):
    """The camera sways, and the first `moving` lights circle. Only those cast shadows, if the library can."""

    moving: int = 10
    shadows: bool = True

    least_likeness: ClassVar[float] = 0.99

    def ids(self) -> np.ndarray:
        """No two pillars touch."""
        ids = np.random.default_rng(0).integers(1, PILLAR, (ROWS, COLUMNS))
        ids[1::3, 1::3] = PILLAR
        return ids

    def images(self) -> list[np.ndarray]:
        images = [sprite_image(index, TILE) | np.uint8(128) for index in range(PILLAR)]
        for image in images:
            image[..., 3] = 255
        return images

    def centres(self) -> np.ndarray:
        rows, columns = np.indices((ROWS, COLUMNS)).reshape(2, -1)
        return np.column_stack([columns + 0.5, ROWS - rows - 0.5]) * TILE

    def lights(self) -> list[tuple[int, tuple[int, ...]]]:
        """Each one's radius and colour."""
        colors = np.random.default_rng(1).integers(40, 110, (self.count, 3)).tolist()
        return [(200, (200, 160, 110)) if at < self.moving else (120, tuple(colors[at])) for at in range(self.count)]

    def positions(self, frame: int) -> list[list[float]]:
        places = scatter(self.count, 100, (WIDTH - 40, HEIGHT - 40), seed=3)
        turns = frame * 0.05 + np.arange(self.moving)
        places[: self.moving] += 60 * np.column_stack([np.cos(turns), np.sin(turns)])
        return places.tolist()

    def camera(self, frame: int) -> tuple[float, float]:
        return CENTRE[0] + 32 + _SWAY * np.sin(frame / 20), CENTRE[1] + 32 + _SWAY * np.cos(frame / 20)

    def _glow(self, radius: int, color: tuple[int, ...], shadowed_from: list[float] | None) -> np.ndarray:
        across = np.arange(-radius, radius, dtype=np.float32) + 0.5
        up = -across[:, None]
        level = (1 - np.hypot(across, up) / radius).clip(0)
        if shadowed_from is not None:
            pillars = self.centres()[self.ids().ravel() == PILLAR] - shadowed_from
            for x, y in pillars[(abs(pillars) < radius + TILE).all(axis=1)].tolist():
                # The shares of the way to each pixel between which its ray is in the pillar.
                wide, high = abs(TILE / 2 / across), abs(TILE / 2 / up)
                enters, leaves = (
                    np.maximum(x / across - wide, y / up - high),
                    np.minimum(x / across + wide, y / up + high),
                )
                level[(enters > 0) & (enters < leaves) & (leaves < 1)] = 0
        return np.dstack([level[..., None] * color, np.full_like(level, 255)]).astype(np.uint8)

    def stamps(self) -> Stamps:
        """The ambient light, plus each light, times the tiles."""
        frame = self.check_frames - 1
        places, shift = self.positions(frame), np.subtract(CENTRE, self.camera(frame))
        glows = [
            self._glow(*light, places[at] if self.shadows and at < self.moving else None)
            for at, light in enumerate(self.lights())
        ]
        cells, tiles = self.centres() + shift, self.ids().ravel()
        images = [np.full((TILE, TILE, 4), (*AMBIENT, 255), np.uint8), *glows, *self.images()]
        which = np.concatenate([0 * tiles, 1 + np.arange(self.count), self.count + tiles])
        blends = ["add"] * (len(cells) + self.count) + ["multiply"] * len(cells)
        return Stamps(np.vstack([cells, places + shift, cells]), images, which, blends)
