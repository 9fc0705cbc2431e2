"""The logic process of test_faults: `faulted_game.py OPTIONS`. It steps until a line comes on stdin.

Every screenshot must be exactly the picture of its step, which `Board` works out without the renderer.
"""

import json
import select
import sys

import numpy as np
from PIL import Image

from logic_proc.connection import launch
from tandem2d import Director, Rectangle, RendererError, RenderTexture, Sprite, SpriteBatch, Texture

SIDE = 32


class Board:
    """Four bands: an array's texture, a batch with an element a pixel, files that come and go, and a target."""

    def __init__(self, scene, random):
        self._scene, self._random = scene, random
        self.expected = np.full((4 * SIDE, SIDE, 4), 255, np.uint8)
        self._files = [self._noise() for _ in range(3)]
        for number, pixels in enumerate(self._files):
            Image.fromarray(pixels).save(f"{number}.png")
        self._array = self._place(Sprite(Texture.from_array(self._noise()), anchor=(0, 0)), 0).texture
        self._batch = self._place(SpriteBatch(Texture.from_array([[255]]), SIDE * SIDE, anchor=(0, 0)), 1)
        self._batch.positions = [(x, y) for y in reversed(range(SIDE)) for x in range(SIDE)]
        self._file = self._place(Sprite("0.png"), 2)
        target = RenderTexture((SIDE, SIDE))
        self._paint = target.add(Rectangle((4 * SIDE, 4 * SIDE)))
        self._place(Sprite(target.texture, anchor=(0, 0)), 3)

    def _noise(self):
        return self._random.integers(0, 256, (SIDE, SIDE, 3), np.uint8)

    def _place(self, node, band):
        node.y = (3 - band) * SIDE
        return self._scene.add(node)

    def change(self, everything):
        """Most bands stay as they are, so a change that was lost stays lost."""
        bands = self.expected.reshape(4, SIDE, SIDE, 4)[..., :3]
        changes = (self._random.random(4) < 0.3) | everything
        if changes[0]:
            bands[0] = self._noise()
            self._array.update(bands[0])
        if changes[1]:
            some = (self._random.random((SIDE, SIDE)) < self._random.random() ** 4) | everything
            bands[1][some] = self._noise()[some]
            self._batch.colors = bands[1].reshape(-1, 3)
        if changes[2]:
            number = self._random.integers(len(self._files))
            self._file.detach()
            self._file = self._place(Sprite(f"{number}.png", anchor=(0, 0)), 2)
            bands[2] = self._files[number]
        if changes[3]:
            self._paint.color = bands[3] = tuple(self._noise()[0, 0].tolist())


def play(seed, **options):
    random = np.random.default_rng(seed)
    Texture.memory_budget = 0
    if "faults" in options.get("connect", ""):  # it is listening already, or has been killed
        launch.CONNECT_TIMEOUT = 1
    print("starting", flush=True)
    with Director((SIDE, 4 * SIDE), headless=True, fps=500, **options) as director:
        board, is_first, is_last = Board(director.scene, random), True, False
        while not is_last:
            is_last = bool(select.select([sys.stdin], [], [], 0)[0])
            board.change(everything=is_first)
            director.step()
            if is_first or is_last or random.random() < 0.1:
                assert np.array_equal(director.screenshot(), board.expected), "the picture is wrong"
            if is_first:
                print("drawn", flush=True)
            is_first = False
        print("right", director.stats.restarts)


if __name__ == "__main__":
    try:
        play(**json.loads(sys.argv[1]))
    except RendererError as error:
        print("RendererError:", error)
