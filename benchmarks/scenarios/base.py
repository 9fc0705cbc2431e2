"""The screen, the sprite images, and what every scenario must be able to say."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

SIZE = WIDTH, HEIGHT = 1280, 720
CENTRE = WIDTH / 2, HEIGHT / 2
SPRITE = 8
DT = 1 / 60
#: Met by a library that puts small marks on whole pixels, and not by a picture that is two pixels out.
LOOSE_LIKENESS = 0.7


@dataclass
class Stamps:
    """A picture, as images centred on screen points (y up) in drawing order."""

    centres: np.ndarray
    images: Sequence[np.ndarray]
    #: The image of each centre. By default they take turns, as the blends do.
    which: np.ndarray | None = None
    blends: Sequence[str] = ("normal",)


@dataclass(frozen=True)
class Scenario:
    count: int

    #: Frames before the check: few, yet enough that a side which stood still fails.
    check_frames: ClassVar[int] = 3
    #: The share of the picture's flat pixels that must be right.
    least_agreement: ClassVar[float] = 0.95
    #: For a picture with no flat areas: the least correlation with the expected one, which is then judged instead.
    least_likeness: ClassVar[float | None] = None
    #: Without one, the sides' pictures are compared with each other.
    has_expected_picture: ClassVar[bool] = True

    def stamps(self) -> Stamps:
        """The picture after `check_frames`."""
        raise NotImplementedError

    def answers(self) -> dict[str, float]:
        """Counters that a side must report after `check_frames`."""
        return {}


def sprite_image(index: int = 0, size: int = SPRITE) -> np.ndarray:
    """RGBA in two tones, so that a full screen still shows what is on top, with clear corners to blend."""
    image = np.full((size, size, 4), 255, np.uint8)
    for half, turn in ((image[:, : size // 2], 0.0), (image[:, size // 2 :], 0.3)):
        half[..., :3] = np.multiply(colorsys.hsv_to_rgb((index * 0.382 + turn) % 1, 0.8, 0.9), 255)
    image[:: size - 1, :: size - 1, 3] = 0
    return image


def turned(images: Sequence[np.ndarray], which: np.ndarray, degrees: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """A larger image for each index of `which`: that square image, turned clockwise and scaled about its centre."""
    size = len(images[0])
    side = 2 * int(np.ceil(0.75 * size * scales.max()))
    down, across = np.indices((side, side)) + 0.5 - side / 2
    cos, sin = ((ratio(np.radians(degrees)) / scales)[:, None, None] for ratio in (np.cos, np.sin))
    # Texels of the image with a clear border, which all that lies outside it falls on.
    row, column = (
        (offset + size / 2 + 1).clip(0, size + 1).astype(int)
        for offset in (down * cos - across * sin, across * cos + down * sin)
    )
    return np.pad(images, ((0, 0), (1, 1), (1, 1), (0, 0)))[which[:, None, None], row, column]


def scatter(count: int, low: object = SPRITE, high: object = None, seed: int = 0) -> np.ndarray:
    """Random points, by default on the screen. Sixteenths add up exactly in float32 and float64 alike."""
    high = np.subtract(SIZE, SPRITE) if high is None else high
    return np.round(np.random.default_rng(seed).uniform(low, high, (count, 2)) * 16) / 16
