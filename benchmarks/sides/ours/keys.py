"""A real window at 60 fps, in which each key press switches a lamp."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from benchmarks.scenarios import objects
from benchmarks.scenarios.base import CENTRE, DT
from benchmarks.sides.ours.objects import Churn
from benchmarks.x11 import Desk
from tandem2d import Sprite, Texture

WHITE = 0xFFFFFF
POLL_SECONDS, PATIENCE_SECONDS = 0.0005, 5


class Lamp(Churn):
    def __init__(self, scenario: objects.Churn) -> None:
        super().__init__(scenario, fps=60, vsync=True, skip_frames=True)
        white = Texture.from_array(np.full((64, 64), 255))
        lamp = self.scene.add(Sprite(white, position=CENTRE, visible=False, z=1))
        self.director.input.on("key_down", lambda event: setattr(lamp, "visible", not lamp.visible))

    def input_delays(self, first: int, presses: int) -> list[float]:
        with ThreadPoolExecutor(1) as user:
            delays = user.submit(press_keys, presses)
            while not delays.done():
                self.frame(first := first + 1)
        return delays.result()


def press_keys(presses: int) -> list[float]:
    """The seconds from each press until the display server holds the changed picture."""
    pauses, delays = random.Random(0), []
    with closing(Desk(*map(int, CENTRE))) as desk:
        for number in range(presses):
            time.sleep(pauses.uniform(2 * DT, 3 * DT))  # so that presses fall all over the frame
            start = time.perf_counter()
            desk.tap_space()
            while (desk.pixel() == WHITE) == number % 2:
                if time.perf_counter() > start + PATIENCE_SECONDS:
                    raise RuntimeError(f"key press {number + 1} did not change the picture")
                time.sleep(POLL_SECONDS)
            delays.append(time.perf_counter() - start)
    return delays
