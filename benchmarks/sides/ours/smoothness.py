"""A game that makes garbage, with the default `skip_frames=True`: no frame waits for an image."""

import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.scenarios import objects
from benchmarks.scenarios.base import CENTRE, HEIGHT, WIDTH
from benchmarks.sides.ours.objects import Churn
from tandem2d import CustomDraw, Sprite

CYCLES_A_FRAME = 500
IMAGE_SIDE, IMAGE_RED = 4096, 201


class Game(Churn):
    def __init__(self, scenario: objects.Churn) -> None:
        super().__init__(scenario, skip_frames=True)

    def update(self, index: int) -> None:
        super().update(index)
        # Only the collector frees these. Without them it would hardly ever run.
        for _ in range(CYCLES_A_FRAME):
            cycle: list[object] = []
            cycle.append(cycle)

    def frame_times(self, first: int, seconds: float) -> np.ndarray:
        log = Path("frames.bin").resolve()
        params = {"path": str(log), "index": first}
        clock = self.scene.add(CustomDraw("benchmarks.sides.ours.frame_clock:FrameClock", params=params))
        self.frame(first)
        self.finish()
        index, start = first, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            clock.params["index"] = index = index + 1
            self.play(elapsed / seconds)
            self.frame(index)
        self.verify()
        indices, times = np.fromfile(log).reshape(-1, 2).T
        # A frame that is drawn again is no new picture.
        return times[np.unique(indices, return_index=True)[1]][1:]

    def play(self, progress: float) -> None:
        """Whatever else happens as the measured span goes from 0 to 1."""

    def verify(self) -> None:
        self.finish()


class Loading(Game):
    """A large image file is loaded and shown early in the span."""

    def __init__(self, scenario: objects.Churn) -> None:
        super().__init__(scenario)
        pixels = np.random.default_rng(0).integers(0, 16, (IMAGE_SIDE, IMAGE_SIDE, 3), np.uint8)
        pixels[..., 0] = IMAGE_RED
        Image.fromarray(pixels).save("large.png", compress_level=1)
        self.large: Sprite | None = None

    def play(self, progress: float) -> None:
        if progress > 0.1 and self.large is None:
            self.large = self.scene.add(Sprite("large.png", position=CENTRE, scale=1 / 64, z=1))

    def verify(self) -> None:
        start = time.perf_counter()
        self.finish()
        if (waited := time.perf_counter() - start) > 0.25:
            raise RuntimeError(f"the image was still loading {waited:.1f} s after the measured span")
        if self.picture()[HEIGHT // 2, WIDTH // 2, 0] != IMAGE_RED:
            raise RuntimeError("the large image is not in the picture")
