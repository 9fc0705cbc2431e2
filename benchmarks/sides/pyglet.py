"""pyglet 2: one `Batch`, and one `position` write for each move."""

import ctypes
from functools import cache
from itertools import cycle

import pyglet

from benchmarks.scenarios import arrays, objects, observing, text
from benchmarks.scenarios.base import CENTRE, SIZE, sprite_image
from benchmarks.sides.base import IN_WINDOW
from benchmarks.sides.pyglet_window import Observed, PygletWindow, centred_texture


@cache
def window(size: tuple[int, int]) -> pyglet.window.BaseWindow:
    return pyglet.window.Window(*size, vsync=False, visible=IN_WINDOW)


class Batched(PygletWindow):
    version = pyglet.version

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        super().__init__(window(size))
        self.batch = pyglet.graphics.Batch()

    def draw(self) -> None:
        self.batch.draw()


class Mover(pyglet.sprite.Sprite):
    vx: float
    vy: float


class Drift(Batched):
    def __init__(self, scenario: objects.Drift) -> None:
        super().__init__()
        self.scenario = scenario
        texture = centred_texture(sprite_image())
        self.movers = scenario.populate(lambda x, y: Mover(texture, x, y, batch=self.batch))

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            x, y, z = s.position
            s.position = x + s.vx, y + s.vy, z


class Observe(Observed, Batched):
    def __init__(self, scenario: observing.Observe) -> None:
        super().__init__(scenario.size)
        self.places, texture = cycle(scenario.places()), centred_texture(sprite_image())
        self.sprites = [pyglet.sprite.Sprite(texture, batch=self.batch) for _ in range(scenario.count)]

    def update(self, index: int) -> None:
        for sprite, (x, y) in zip(self.sprites, next(self.places), strict=True):
            sprite.position = x, y, 0


class Shapes(Batched):
    def __init__(self, scenario: objects.Shapes) -> None:
        super().__init__()
        self.scenario = scenario
        makers = cycle([self._circle, self._line])
        self.movers = scenario.populate(lambda x, y: next(makers)(x, y))

    def _circle(self, x: float, y: float) -> pyglet.shapes.Circle:
        shapes = self.scenario
        return pyglet.shapes.Circle(x, y, shapes.radius, color=shapes.circle_color, batch=self.batch)

    def _line(self, x: float, y: float) -> pyglet.shapes.Line:
        shapes, half = self.scenario, self.scenario.half_length
        return pyglet.shapes.Line(x - half, y, x + half, y, shapes.thickness, shapes.line_color, batch=self.batch)

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            x, y = s.position
            s.position = x + s.vx, y + s.vy


class Video(Batched):
    def __init__(self, scenario: arrays.Video) -> None:
        super().__init__()
        images = scenario.images()
        self.texture = centred_texture(images[-1])
        # Views of the arrays, shown upside down: pyglet would otherwise copy and flip each one.
        views = [(ctypes.c_ubyte * image.size).from_buffer(image) for image in images]
        self.images = cycle([pyglet.image.ImageData(*SIZE, "RGBA", view) for view in views])
        self.sprite = pyglet.sprite.Sprite(self.texture, *CENTRE, batch=self.batch)
        self.sprite.scale_y = -1

    def update(self, index: int) -> None:
        self.texture.blit_into(next(self.images), 0, 0, 0)


class Labels(Batched):
    def __init__(self, scenario: text.Labels) -> None:
        super().__init__()
        self.scenario = scenario
        pyglet.font.add_file(str(text.FONT))
        self.labels = [
            pyglet.text.Label("", x, y, font_name=text.FAMILY, font_size=size, dpi=72, batch=self.batch)
            for x, y, size in scenario.places()
        ]

    def update(self, index: int) -> None:
        for label, words in zip(self.labels, self.scenario.texts(index), strict=True):
            label.text = words

    def counters(self) -> dict[str, float]:
        return self.scenario.count_shown(self.picture())
