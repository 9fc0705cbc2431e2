"""A Director that draws every frame."""

import gc
from importlib import metadata

import numpy as np

from benchmarks.scenarios.base import DT, SIZE, sprite_image
from benchmarks.sides.base import IN_WINDOW, Side
from tandem2d import Director, Scene, Texture

COUNTERS = ("frames_drawn", "bytes_sent", "draw_calls", "quads_drawn", "nodes_transformed", "reorders")
DEFAULTS = {"headless": not IN_WINDOW, "fps": None, "vsync": False, "skip_frames": False}

_open: list[tuple[dict[str, object], Director]] = []


def empty_director(options: dict[str, object]) -> Director:
    """The sides of one process share a Director while their options agree, as the peers' share a window."""
    if _open and _open[0][0] != options:
        _open.pop()[1].close()
    if not _open:
        _open.append((options, Director(**options)))
        return _open[0][1]
    director = _open[0][1]
    director.scene = Scene()
    director.step(DT)
    gc.collect()
    director.step(DT)  # which frees the last scene's slots
    return director


class Directed(Side):
    version = metadata.version("tandem2d")

    def __init__(self, size: tuple[int, int] = SIZE, **options: object) -> None:
        self.director = empty_director(DEFAULTS | {"size": size} | options)
        self.scene = self.director.scene
        self.texture = Texture.from_array(sprite_image())

    def draw(self) -> None:
        self.director.step(DT)

    def finish(self) -> None:
        self.director.sync()

    def picture(self) -> np.ndarray:
        return self.director.screenshot()

    def backend(self) -> str:
        return getattr(self.director.stats, "backend", "gl")  # an older revision has only GL

    def counters(self) -> dict[str, float]:
        stats = self.director.stats
        return {name: int(getattr(stats, name)) for name in COUNTERS}

    def other_processes(self) -> list[int]:
        return [self.director.render_pid]
