"""pygame-ce: rectangles moved in place, and one `fblits` of a list that is built once."""

import os

import numpy as np
import pygame

from benchmarks.scenarios import objects
from benchmarks.scenarios.base import SIZE, SPRITE, sprite_image
from benchmarks.sides.base import Side


class Mover(pygame.sprite.Sprite):
    vx: float
    vy: float

    def __init__(self, x: float, y: float) -> None:
        super().__init__()
        # Not `rect`, which is a property and so slower to read.
        self.box = pygame.FRect(x - SPRITE / 2, y - SPRITE / 2, SPRITE, SPRITE)


class Drift(Side):
    version = pygame.version.ver

    def __init__(self, scenario: objects.Drift) -> None:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
        self.scenario = scenario
        self.screen = pygame.display.set_mode(SIZE)
        image = pygame.image.frombytes(sprite_image().tobytes(), (SPRITE, SPRITE), "RGBA").convert_alpha()
        self.movers = scenario.populate(Mover)
        self.blits = [(image, mover.box) for mover in self.movers]

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            s.box.move_ip(s.vx, s.vy)

    def draw(self) -> None:
        self.screen.fill(0)
        self.screen.fblits(self.blits)

    def picture(self) -> np.ndarray:
        # pygame's y points down, so it has drawn the scene upside down.
        return pygame.surfarray.array3d(self.screen).swapaxes(0, 1)[::-1]
