"""A game that makes garbage, and the time at which each of its frames is drawn."""

import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.scenarios import objects
from benchmarks.scenarios.base import CENTRE
from benchmarks.sides.ours.objects import Churn
from tandem2d import CustomDraw, Sprite

CYCLES_A_FRAME = 500
IMAGE_SIDE, IMAGE_RED = 4096, 201
PATIENCE_SECONDS = 60
LOG = Path("frames.bin")


def read_log() -> np.ndarray:
    """Rows of index, time and red, from `FrameClock`."""
    values = np.fromfile(LOG)
    return values[: len(values) // 3 * 3].reshape(-1, 3)


class Game(Churn):
    def update(self, index: int) -> None:
        super().update(index)
        # Only the collector frees these. Without them it would hardly ever run.
        for _ in range(CYCLES_A_FRAME):
            cycle: list[object] = []
            cycle.append(cycle)

    def frame_times(self, first: int, seconds: float) -> np.ndarray:
        params = {"path": str(LOG.resolve()), "index": first}
        clock = self.scene.add(CustomDraw("benchmarks.sides.ours.frame_clock:FrameClock", params=params, z=2))
        self.frame(first)
        self.finish()
        index, start = first, time.perf_counter()
        while self.play(time.perf_counter() - start, seconds):
            clock.params["index"] = index = index + 1
            self.frame(index)
        self.finish()
        indices, times, _ = read_log().T
        # A frame that is drawn again is no new picture.
        return times[np.unique(indices, return_index=True)[1]][1:]

    def play(self, elapsed: float, seconds: float) -> bool:
        """Do whatever else happens in the measured span, and say whether it goes on."""
        return elapsed < seconds


class Loading(Game):
    """At 60 fps with frame skipping, the defaults, a large file is loaded. The span lasts until it shows."""

    def __init__(self, scenario: objects.Churn) -> None:
        super().__init__(scenario, fps=60, skip_frames=True)
        pixels = np.random.default_rng(0).integers(0, 16, (IMAGE_SIDE, IMAGE_SIDE, 3), np.uint8)
        pixels[..., 0] = IMAGE_RED
        Image.fromarray(pixels).save("large.png", compress_level=1)
        self.large: Sprite | None = None

    def play(self, elapsed: float, seconds: float) -> bool:
        if elapsed > seconds / 10 and self.large is None:
            self.large = self.scene.add(Sprite("large.png", position=CENTRE, scale=1 / 64, z=1))
        if elapsed > PATIENCE_SECONDS:
            raise RuntimeError("the large image never showed")
        return elapsed < seconds or read_log()[-1, 2] != IMAGE_RED
