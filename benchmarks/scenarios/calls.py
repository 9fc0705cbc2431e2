"""Drawing by calls, with nothing kept from one frame to the next."""

import colorsys
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from benchmarks.scenarios.base import LOOSE_LIKENESS, Scenario, Stamps, scatter

_COLORS = [tuple(round(255 * each) for each in colorsys.hsv_to_rgb(turn / 7, 0.7, 1)) for turn in range(7)]
_DIRECTIONS = np.array([(1, 0.25), (0.25, 1), (-0.25, 1), (1, -0.25), (1, 0.5)])
_LOOKS = 3 * len(_COLORS) * len(_DIRECTIONS)


@dataclass(frozen=True)
class Calls(Scenario):
    """A disc, a square and a line in turn, in changing colours. Each frame shows the next of some layouts.

    Discs and squares are `sprite_size` across. Lines are one pixel wide and about twice as long.
    """

    sprite_size: int = field(default=8, kw_only=True)

    least_likeness: ClassVar[float] = LOOSE_LIKENESS

    def _centres(self, layout: int) -> np.ndarray:
        return scatter(self.count // 3 * 3, seed=layout).round()

    def layouts(self) -> list[list[tuple[Any, ...]]]:
        """For each three calls: a centre, a rectangle, a start, an end, and their colours. All are made beforehand."""
        layouts, size = [], self.sprite_size
        for layout in range(self.check_frames):
            centres = self._centres(layout)
            half = size * _DIRECTIONS[np.arange(len(centres))[2::3] % len(_DIRECTIONS)]
            rects = np.pad(centres[1::3] - size / 2, ((0, 0), (0, 2)), constant_values=size)
            places = (
                map(tuple, each.tolist()) for each in (centres[::3], rects, centres[2::3] - half, centres[2::3] + half)
            )
            colors = [_COLORS[index % len(_COLORS)] for index in range(len(centres))]
            layouts.append(list(zip(*places, colors[::3], colors[1::3], colors[2::3], strict=True)))
        return layouts

    def stamps(self) -> Stamps:
        size, images = self.sprite_size, []
        y, x = np.indices((2 * size + 4, 2 * size + 4)) - size - 1.5
        for index in range(_LOOKS):
            run = np.hypot(*(direction := _DIRECTIONS[index % len(_DIRECTIONS)]))
            cos, sin = direction / run
            depth = (
                size / 2 - np.hypot(x, y),
                size / 2 - np.maximum(abs(x), abs(y)),
                np.minimum(size * run - abs(x * cos + y * sin), 0.5 - abs(y * cos - x * sin)),
            )[index % 3]
            image = np.full((*x.shape, 4), (*_COLORS[index % len(_COLORS)], 0), np.uint8)
            image[::-1, :, 3] = 255 * (depth + 0.5).clip(0, 1)
            images.append(image)
        return Stamps(self._centres(self.check_frames - 1), images)
