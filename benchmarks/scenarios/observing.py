"""Every frame is read back as an array, as in a reinforcement-learning environment."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import (
    HEIGHT,
    SIZE,
    SPRITE,
    WIDTH,
    Scenario,
    Stamps,
    scatter,
    sprite_image,
)


@dataclass(frozen=True)
class Observe(Scenario):
    """Each sprite is placed anew on a screen of `size`, and then the picture is read."""

    size: tuple[int, int] = SIZE

    def places(self) -> list[list[list[float]]]:
        """The positions of frames, which take turns."""
        high = np.subtract(self.size, SPRITE)
        return [scatter(self.count, SPRITE, high, seed).tolist() for seed in range(self.check_frames)]

    def stamps(self) -> Stamps:
        return Stamps(np.array(self.places()[-1]), [sprite_image()])


def on_full_screen(observation: np.ndarray) -> np.ndarray:
    """At the bottom left of the screen that pictures are judged on."""
    height, width, _ = observation.shape
    return np.pad(observation, ((HEIGHT - height, 0), (0, WIDTH - width), (0, 0)))


@dataclass(frozen=True)
class Environments(Scenario):
    """`count` screens of `size`, each stepped and then read into one array. They are judged side by side."""

    size: tuple[int, int] = (84, 84)
    least_likeness: ClassVar[float | None] = 0.97

    def discs(self) -> np.ndarray:
        """The centres of what moves, by frame, environment and disc. The frames take turns."""
        raise NotImplementedError

    def corners(self) -> np.ndarray:
        """Where each environment's bottom left is on the screen that is judged."""
        row, column = np.divmod(np.arange(self.count), WIDTH // self.size[0])
        return np.column_stack([column, row]) * self.size

    def side_by_side(self, observations: np.ndarray) -> np.ndarray:
        screen = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        for (x, y), observation in zip(self.corners(), observations, strict=True):
            screen[HEIGHT - y - self.size[1] : HEIGHT - y, x : x + self.size[0]] = observation[..., :3]
        return screen


@dataclass(frozen=True)
class Forage(Environments):
    """Each has 500 small circles, all placed anew."""

    circles, radius, color = 500, 2, (80, 220, 120)

    def discs(self) -> np.ndarray:
        shape = self.check_frames, self.count, self.circles, 2
        return np.random.default_rng(0).integers(self.radius, np.subtract(self.size, self.radius), shape)

    def stamps(self) -> Stamps:
        centres = self.discs()[-1] + self.corners()[:, None]
        return Stamps(centres.reshape(-1, 2), [_disc(self.radius, self.color)])


@dataclass(frozen=True)
class Poles(Environments):
    """Each has a track, and a cart with a pole and an axle that moves along it."""

    def discs(self) -> np.ndarray:
        width, height = self.size
        across = np.random.default_rng(0).integers(width // 4, 3 * width // 4, (self.check_frames, self.count, 1))
        return np.stack([across, np.full_like(across, height // 4)], axis=-1)

    def boxes(self) -> list[tuple[tuple[int, int], int, tuple[int, int, int]]]:
        """The size of the track, the cart and the pole, how far each one's centre is above the axle, and its colour."""
        unit = self.size[1] // 42 * 2
        track, cart, pole = (self.size[0], 2), (4 * unit, 2 * unit), (unit, 8 * unit)
        return [(track, 0, (128, 128, 128)), (cart, 0, (240, 240, 240)), (pole, 4 * unit, (202, 152, 101))]

    @property
    def axle(self) -> tuple[int, tuple[int, int, int]]:
        return self.size[1] // 42, (129, 132, 203)

    def stamps(self) -> Stamps:
        images = [np.full((*size[::-1], 4), (*color, 255), np.uint8) for size, _, color in self.boxes()]
        centres = np.repeat(self.discs()[-1], 4, axis=1)
        centres[:, :3, 1] += [rise for _, rise, _ in self.boxes()]
        centres[:, 0, 0] = self.size[0] // 2
        return Stamps((centres + self.corners()[:, None]).reshape(-1, 2), [*images, _disc(*self.axle)])


def _disc(radius: int, color: tuple[int, int, int]) -> np.ndarray:
    image = np.full((2 * radius, 2 * radius, 4), (*color, 0), np.uint8)
    image[..., 3] = 255 * (radius + 0.5 - np.hypot(*np.indices(image.shape[:2]) + 0.5 - radius)).clip(0, 1)
    return image
