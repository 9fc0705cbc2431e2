"""What a game's screen is made of: scrolling layers, turning sprites, and effects over them."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.art import Pictured
from benchmarks.scenarios.base import (
    CENTRE,
    HEIGHT,
    LOOSE_LIKENESS,
    WIDTH,
    Scenario,
    Stamps,
    scatter,
    sprite_image,
    turned,
)
from benchmarks.scenarios.objects import Drift


@dataclass(frozen=True)
class Layers(Drift):
    """Four screens of pixel art scroll and wrap behind drifting sprites. All is magnified, with no smoothing."""

    sprite_size: int = field(default=16, kw_only=True)

    # The sprites leave only a few hundredths of the flat pixels to each layer.
    least_agreement: ClassVar[float] = 0.99
    zoom: ClassVar[int] = 4
    #: Screen pixels a frame, from back to front.
    speeds: ClassVar[tuple[float, ...]] = (1.25, 2.25, 3.75, 5.25)

    def layers(self) -> list[np.ndarray]:
        """An opaque sky, then ever lower ranges of hills, clear above. Every texel has a shade of its own."""
        rng = np.random.default_rng(0)
        height, width = HEIGHT // self.zoom, WIDTH // self.zoom
        row, column = np.indices((height, width))
        colours = (90, 140, 210), (110, 90, 150), (50, 120, 90), (130, 90, 50)
        layers = []
        for depth, colour in enumerate(colours):
            skyline = height * (0.2 * depth + 0.1 * np.sin(2 * np.pi * (depth + 1) * column / width + depth))
            shades = colour + 20 * rng.integers(-2, 3, (height, width, 1))
            layers.append(np.dstack([shades, 255 * (row >= skyline if depth else row >= 0)]).astype(np.uint8))
        return layers

    def scrolls(self, frame: int) -> list[float]:
        """How far left each layer has gone, in screen pixels."""
        return [speed * (frame + 1) % WIDTH for speed in self.speeds]

    def magnified(self, image: np.ndarray) -> np.ndarray:
        return image.repeat(self.zoom, axis=0).repeat(self.zoom, axis=1)

    def stamps(self) -> Stamps:
        scrolls = self.scrolls(self.check_frames - 1)
        layers = [np.roll(self.magnified(layer), -round(x), 1) for layer, x in zip(self.layers(), scrolls, strict=True)]
        centres = np.vstack([[CENTRE] * len(layers), self.checked_positions()])
        return Stamps(centres, [*layers, self.magnified(self.sprite())], np.arange(len(centres)).clip(max=len(layers)))


@dataclass(frozen=True)
class Turning(Pictured):
    """Each sprite stays in its place and turns clockwise, at a speed of its own."""

    sprite_size: int = field(default=32, kw_only=True)

    @property
    def least_likeness(self) -> float:
        # Turning shows at the edges, which judging flat areas leaves out. Small sprites are mostly edge.
        return 0.96 if self.sprite_size >= 32 else LOOSE_LIKENESS

    def poses(self) -> np.ndarray:
        """Rows of x, y, the first angle, and degrees a frame."""
        return np.hstack([scatter(self.count), scatter(self.count, (0, 3), (360, 11), seed=1)])

    def stamps(self) -> Stamps:
        centres, spins = np.hsplit(self.poses(), 2)
        degrees = np.round(spins @ (1, self.check_frames)).astype(int) % 360
        angles, which = np.unique(degrees, return_inverse=True)
        return Stamps(centres, turned([self.sprite()], 0 * angles, angles, np.ones(len(angles))), which)


@dataclass(frozen=True)
class Effect(Scenario):
    """A swaying scene with an effect on it or, to compare with, without it and under `quads` translucent screens."""

    quads: int = 0

    def offset(self, frame: int) -> int:
        return 4 * (frame % 4)

    def veil(self) -> np.ndarray:
        return np.full((HEIGHT, WIDTH, 4), (40, 80, 160, 48), np.uint8)

    def under_veils(self, centres: np.ndarray, image: np.ndarray) -> Stamps:
        swayed = np.add(centres, (self.offset(self.check_frames - 1), 0))
        which = np.repeat([0, 1], [len(centres), self.quads])
        return Stamps(np.vstack([swayed, *[CENTRE] * self.quads]), [image, self.veil()], which)


@dataclass(frozen=True)
class Blurred(Effect):
    """One picture that fills the screen, under a blur of radius `count`."""

    @property
    def least_likeness(self) -> float | None:
        return None if self.quads else 0.97

    def image(self) -> np.ndarray:
        blocks = np.random.default_rng(0).integers(0, 256, (HEIGHT // 16, WIDTH // 16 + 2, 4), np.uint8)
        blocks[..., 3] = 255
        return blocks.repeat(16, axis=0).repeat(16, axis=1)

    def stamps(self) -> Stamps:
        from PIL import Image, ImageFilter

        image = Image.fromarray(self.image())
        shown = image if self.quads else image.filter(ImageFilter.GaussianBlur(self.count))
        return self.under_veils(np.array([CENTRE]), np.asarray(shown))


@dataclass(frozen=True)
class Faded(Effect):
    """`count` groups at half opacity, each of two sprites that overlap."""

    opacity: ClassVar[int] = 128
    side: ClassVar[int] = 32
    #: From the group's centre to each sprite's, in x.
    reach: ClassVar[int] = 8

    def positions(self) -> np.ndarray:
        return scatter(self.count).round()

    def images(self) -> list[np.ndarray]:
        return [sprite_image(index, self.side) for index in range(2)]

    def stamps(self) -> Stamps:
        under, over = self.images()
        pair = np.hstack([under[:, : 2 * self.reach], over])
        pair[..., 3] = np.minimum(pair[..., 3], 255 if self.quads else self.opacity)
        return self.under_veils(self.positions(), pair)
