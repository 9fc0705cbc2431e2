"""pygame-ce: rectangles moved in place, and one `fblits` of a list that is built once."""

import os

import numpy as np
import pygame
import pygame.freetype

from benchmarks.scenarios import objects, text
from benchmarks.scenarios.base import HEIGHT, SIZE, SPRITE, sprite_image
from benchmarks.sides.base import Side


class Mover(pygame.sprite.Sprite):
    vx: float
    vy: float

    def __init__(self, x: float, y: float) -> None:
        super().__init__()
        # Not `rect`, which is a property and so slower to read.
        self.box = pygame.FRect(x - SPRITE / 2, y - SPRITE / 2, SPRITE, SPRITE)


class Canvas(Side):
    version = pygame.version.ver

    def __init__(self) -> None:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
        self.screen = pygame.display.set_mode(SIZE)
        self.blits = []

    def draw(self) -> None:
        self.screen.fill(0)
        self.screen.fblits(self.blits)

    def picture(self) -> np.ndarray:
        # pygame's y points down, so it has drawn the scene upside down.
        return pygame.surfarray.array3d(self.screen).swapaxes(0, 1)[::-1]


class Drift(Canvas):
    def __init__(self, scenario: objects.Drift) -> None:
        super().__init__()
        self.scenario = scenario
        image = pygame.image.frombytes(sprite_image().tobytes(), (SPRITE, SPRITE), "RGBA").convert_alpha()
        self.movers = scenario.populate(Mover)
        self.blits = [(image, mover.box) for mover in self.movers]

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            s.box.move_ip(s.vx, s.vy)


class Labels(Canvas):
    """`freetype` keeps its glyphs and does no shaping, which makes it twice as fast as `font.render`."""

    def __init__(self, scenario: text.Labels) -> None:
        super().__init__()
        self.scenario = scenario
        pygame.freetype.init()
        places = scenario.places()
        fonts = {size: pygame.freetype.Font(text.FONT, size) for size in {size for *_, size in places}}
        for font in fonts.values():
            font.origin, font.fgcolor = True, (255, 255, 255)
        self.labels = [(fonts[size].render_to, (x, HEIGHT - y)) for x, y, size in places]

    def frame(self, index: int) -> None:
        self.screen.fill(0)
        for (render_to, origin), words in zip(self.labels, self.scenario.texts(index), strict=True):
            render_to(self.screen, origin, words)

    def picture(self) -> np.ndarray:
        return super().picture()[::-1]  # text cannot be drawn upside down

    def counters(self) -> dict[str, float]:
        return self.scenario.count_shown(self.picture())
