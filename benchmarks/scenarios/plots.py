"""What a live plot is made of: many small smooth marks of one colour, or a field of values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.arrays import Bounce
from benchmarks.scenarios.base import CENTRE, HEIGHT, LOOSE_LIKENESS, WIDTH, Scenario, Stamps, scatter


@dataclass(frozen=True)
class Dots(Bounce):
    """Translucent circles, `sprite_size` across, bounce."""

    sprite_size: float = field(default=2.4, kw_only=True)

    color: ClassVar[tuple[int, int, int, int]] = (90, 200, 255, 128)
    least_likeness: ClassVar[float] = LOOSE_LIKENESS

    def stamps(self) -> Stamps:
        radius = self.sprite_size / 2
        return _marks(self.checked_positions(), radius, lambda x, y: radius - np.hypot(x, y), self.color)


@dataclass(frozen=True)
class Edges(Scenario):
    """Lines one pixel wide and `sprite_size` long, in every direction. Each frame shows the next of some layouts."""

    sprite_size: int = field(default=16, kw_only=True)

    color: ClassVar[tuple[int, int, int, int]] = (255, 200, 90, 255)
    least_likeness: ClassVar[float] = LOOSE_LIKENESS

    def layouts(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The starts and the ends. They are made beforehand, so that no library pays for converting them."""
        layouts = []
        for seed in range(self.check_frames):
            centres, angles = scatter(self.count, seed=seed), np.random.default_rng(9 + seed).uniform(0, 7, self.count)
            half = self.sprite_size / 2 * np.column_stack([np.cos(angles), np.sin(angles)])
            layouts.append((np.float32(centres - half), np.float32(centres + half)))
        return layouts

    def stamps(self) -> Stamps:
        starts, ends = self.layouts()[-1]
        (cos, sin), half = (ends - starts).T / self.sprite_size, self.sprite_size / 2

        def depth(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return np.minimum(half - abs(x * cos + y * sin), 0.5 - abs(y * cos - x * sin))

        return _marks((starts + ends) / 2, half, depth, self.color)


@dataclass(frozen=True)
class Field(Scenario):
    """A square of `count` by `count` floats, through a colour map, as high as the screen. Each frame shows another."""

    colors: ClassVar[tuple[tuple[int, int, int], ...]] = ((70, 0, 90), (30, 150, 140), (250, 230, 40))
    least_likeness: ClassVar[float] = 0.999

    def fields(self) -> list[np.ndarray]:
        """float64, from -1 to 1."""
        down, across = np.indices((self.count, self.count)) * (20 / self.count)
        return [np.sin(across + 2 * turn) * np.cos(down * across / 20 - turn) for turn in range(self.check_frames)]

    def stamps(self) -> Stamps:
        cells = ((np.arange(HEIGHT) + 0.5) * self.count / HEIGHT).astype(int)
        values, stops = self.fields()[-1][np.ix_(cells, cells)], np.linspace(-1, 1, len(self.colors))
        channels = [np.interp(values, stops, channel) for channel in (*np.transpose(self.colors), [255] * len(stops))]
        return Stamps(np.array([CENTRE]), [np.dstack(channels).astype(np.uint8)])


def _marks(
    centres: np.ndarray, reach: float, depth: Callable[[np.ndarray, np.ndarray], np.ndarray], color: tuple[int, ...]
) -> Stamps:
    """One image of all the marks. `depth(x, y)` says how far inside each mark a point is, given from its centre."""
    clear = np.ones((HEIGHT, WIDTH))
    (x, y), steps = centres.T, range(-int(reach) - 1, int(reach) + 2)
    columns, rows = np.floor(centres).astype(int).T
    for row in (rows + step for step in steps):
        for column in (columns + step for step in steps):
            cover = (depth(column + 0.5 - x, row + 0.5 - y) + 0.5).clip(0, 1)
            hit = (cover > 0) & (column >= 0) & (column < WIDTH) & (row >= 0) & (row < HEIGHT)
            np.multiply.at(clear, (row[hit], column[hit]), 1 - cover[hit] * color[3] / 255)
    image = np.full((HEIGHT, WIDTH, 4), color, np.uint8)
    image[..., 3] = np.round(255 * (1 - clear[::-1]))
    return Stamps(np.array([CENTRE]), [image])
