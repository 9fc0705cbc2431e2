"""A headless Director that draws every frame."""

from importlib import metadata

import numpy as np

from benchmarks.scenarios.base import DT, SIZE, sprite_image
from benchmarks.sides.base import Side
from tandem2d import Director, Texture

COUNTERS = ("frames_drawn", "bytes_sent", "draw_calls", "quads_drawn", "nodes_transformed", "reorders")


class Directed(Side):
    version = metadata.version("tandem2d")

    def __init__(self, size: tuple[int, int] = SIZE, **options: object) -> None:
        self.director = Director(size, headless=True, fps=None, vsync=False, skip_frames=False, **options)
        self.scene = self.director.scene
        self.texture = Texture.from_array(sprite_image())

    def draw(self) -> None:
        self.director.step(DT)

    def finish(self) -> None:
        self.director.sync()

    def picture(self) -> np.ndarray:
        return self.director.screenshot()

    def counters(self) -> dict[str, float]:
        stats = self.director.stats
        return {name: int(getattr(stats, name)) for name in COUNTERS}

    def close(self) -> None:
        self.director.close()
