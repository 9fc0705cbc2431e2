"""`example.py SCRIPT LEAD_IN FRAMES`: runs an example uncapped, saves one frame, and prints what the next ones cost.

It times exactly FRAMES of them or, given 0, as many as fit in a moment.
"""

import gc
import json
import runpy
import sys
import time
from collections.abc import Iterator

import numpy as np

import tandem2d

WARM_FRAMES, LEAST_FRAMES, SECONDS = 2, 4, 0.8
script, lead_in, frames = sys.argv[1], *map(int, sys.argv[2:])


def watch(director: tandem2d.Director) -> Iterator[None]:
    """Resumed before each step."""
    director.scene.visible = False  # so that a slow renderer does not take long to reach the scene that is timed
    yield from [None] * lead_in
    director.scene.visible = True
    yield from [None] * WARM_FRAMES
    np.save("picture.npy", director.screenshot())
    gc.collect()
    yield
    director.sync()
    before, start, steps = director.stats.frames_drawn, time.perf_counter(), 0
    while steps < (frames or LEAST_FRAMES) or (not frames and time.perf_counter() < start + SECONDS):
        steps += 1
        yield
    director.sync()
    elapsed, stats = time.perf_counter() - start, director.stats
    print(json.dumps([1000 * elapsed / (stats.frames_drawn - before), getattr(stats, "backend", "gl")]))
    sys.exit()


class Watched(tandem2d.Director):
    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__(*arguments, **options | {"fps": None, "vsync": False, "skip_frames": False})
        self.watcher = watch(self)

    def step(self, dt: float | None = None) -> float:
        next(self.watcher)
        return super().step(1 / 60)


tandem2d.Director = Watched
sys.argv[:] = [script]
runpy.run_path(script, run_name="__main__")
