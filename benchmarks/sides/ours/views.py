"""The camera or one parent moves, and the renderer does the rest."""

import time
from itertools import cycle
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.scenarios import views
from benchmarks.scenarios.base import sprite_image
from benchmarks.sides.ours.base import Directed
from tandem2d import Node, Sprite, SpriteBatch, Texture


class Pan(Directed):
    def __init__(self, scenario: views.Pan, as_batch: bool = False, **options: object) -> None:
        super().__init__(**options)
        self.scenario = scenario
        if as_batch:
            self.scene.add(SpriteBatch(self.texture, scenario.count)).positions = scenario.positions()
        else:
            for point in scenario.positions().tolist():
                self.scene.add(Sprite(self.texture, position=point))

    def update(self, index: int) -> None:
        self.scene.camera.position = self.scenario.camera(index)


class Sway(Directed):
    def __init__(self, scenario: views.Sway, as_batch: bool = False, **options: object) -> None:
        super().__init__(**options)
        self.scenario = scenario
        self.parent = self.scene.add(Node())
        self.textures = textures = [self._load(index) for index in range(scenario.images)]
        if as_batch:
            self.batch = self.parent.add(SpriteBatch(textures, scenario.count))
            self.batch.positions, self.batch.frames = scenario.positions(), np.arange(scenario.count) % len(textures)
            return
        for point, texture, blend in zip(scenario.positions().tolist(), cycle(textures), cycle(scenario.blends)):
            self.parent.add(Sprite(texture, position=point, blend=blend))

    @staticmethod
    def _load(index: int) -> Texture:
        path = f"sprite{index}.png"
        Image.fromarray(sprite_image(index)).save(path)
        return Texture.load(path)

    def update(self, index: int) -> None:
        self.parent.x = self.scenario.offset(index)


class Overlap(Sway):
    """The game burns CPU time until logic costs as much as rendering."""

    def __init__(self, scenario: views.Sway, take_turns: bool = False) -> None:
        super().__init__(scenario)
        self.take_turns = take_turns
        self.game_seconds = 0.0

    def calibrate(self) -> None:
        self.game_seconds = median(self._renderer_lead(index) for index in range(40))

    def _renderer_lead(self, index: int) -> float:
        """How much longer a frame takes to draw than to step."""
        start = time.perf_counter()
        super().frame(index)
        stepped = time.perf_counter()
        self.finish()
        return (time.perf_counter() - stepped) - (stepped - start)

    def frame(self, index: int) -> None:
        # CPU time, so that waiting for a core does not count as work done.
        deadline = time.thread_time() + self.game_seconds
        while time.thread_time() < deadline:
            pass
        super().frame(index)
        if self.take_turns:
            self.finish()
