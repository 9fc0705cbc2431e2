"""pygame-ce: one `fblits` a frame, of surfaces in whichever format blits quickest.

It does less than the others: it places on whole pixels, and does not smooth a turned sprite.
"""

import os
import timeit
from collections.abc import Callable
from functools import partial
from itertools import cycle, repeat

import numpy as np
import pygame
import pygame.freetype

from benchmarks.scenarios import arrays, calls, games, objects, observing, plots, text
from benchmarks.scenarios.base import HEIGHT, SIZE, WIDTH
from benchmarks.sides.base import IN_WINDOW, Side

COLOUR_KEY = (255, 0, 255)


def surfaces_of(rgba: np.ndarray) -> dict[str, pygame.Surface]:
    """Upside down, in each documented format that keeps the picture."""
    source = pygame.image.frombytes(rgba[::-1].tobytes(), rgba.shape[1::-1], "RGBA")
    surfaces = {"alpha": source.convert_alpha(), "alpha, run-length": source.convert_alpha()}
    surfaces["alpha, run-length"].set_alpha(255, pygame.RLEACCEL)
    if np.isin(rgba[..., 3], (0, 255)).all():
        for name, flags in (("key", 0), ("key, run-length", pygame.RLEACCEL)):
            surfaces[name] = keyed = source.convert()
            keyed.fill(COLOUR_KEY)
            keyed.blit(source, (0, 0))
            keyed.set_colorkey(COLOUR_KEY, flags)
    if rgba[..., 3].min() == 255:
        surfaces["opaque"] = source.convert()
    return surfaces


class Canvas(Side):
    version = pygame.version.ver
    is_upside_down = True
    formats = ("opaque", "alpha", "alpha, run-length", "key", "key, run-length")

    def __init__(self) -> None:
        if IN_WINDOW:
            os.environ.pop("SDL_VIDEODRIVER", None)
            # Else SDL shows the pixels through GL, which is slow on a software driver.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        else:
            os.environ["SDL_VIDEODRIVER"] = "dummy"
        self.screen = pygame.display.set_mode(SIZE)

    def quickest(self, rgba: np.ndarray, use: Callable[[pygame.Surface], object] | None = None) -> pygame.Surface:
        """The surface with which `use` takes least time. By default that is to blit it."""
        copies = range(1 + 200_000 // rgba.size)
        use = use or (lambda surface: self.screen.fblits([(surface, (x % 97, 0)) for x in copies]))
        surfaces = [surface for name, surface in surfaces_of(rgba).items() if name in self.formats]
        return min(surfaces, key=lambda each: min(timeit.repeat(partial(use, each), number=1)))

    def frame(self, index: int) -> None:
        super().frame(index)
        if IN_WINDOW:
            pygame.display.flip()
            pygame.event.pump()

    def show(self, blits: object) -> None:
        self.screen.fill(0)
        self.screen.fblits(blits)

    def picture(self) -> np.ndarray:
        rows = pygame.surfarray.array3d(self.screen).swapaxes(0, 1)
        return rows[::-1] if self.is_upside_down else rows


def to_corner(size: float) -> float:
    """From a sprite's centre to where it is blitted, so that pygame's truncating rounds."""
    return 0.5 - size / 2


class Point:
    __slots__ = ("vx", "vy", "x", "y")

    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y


class Loop(Canvas):
    """`Drift` with the loop that tandem2d has, over plain objects."""

    def __init__(self, scenario: objects.Drift) -> None:
        super().__init__()
        self.scenario, self.image = scenario, self.quickest(scenario.sprite())
        shift = to_corner(scenario.sprite_size)
        self.movers = scenario.populate(lambda x, y: Point(x + shift, y + shift))

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            s.x += s.vx
            s.y += s.vy

    def draw(self) -> None:
        image = self.image
        self.show((image, (s.x, s.y)) for s in self.movers)


class Mover:
    __slots__ = ("box", "vx", "vy")

    def __init__(self, x: float, y: float, size: int) -> None:
        self.box = pygame.FRect(x + to_corner(size), y + to_corner(size), size, size)


class Drift(Canvas):
    """Rectangles are moved in place, so the list of blits is built once."""

    def __init__(self, scenario: objects.Drift, sprite: np.ndarray | None = None) -> None:
        super().__init__()
        self.scenario = scenario
        image = self.quickest(scenario.sprite() if sprite is None else sprite)
        self.movers = scenario.populate(partial(Mover, size=image.width))
        self.blits = [(image, mover.box) for mover in self.movers]

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            s.box.move_ip(s.vx, s.vy)

    def draw(self) -> None:
        self.show(self.blits)


class Layers(Drift):
    """Everything is magnified beforehand, and the sky makes clearing needless."""

    def __init__(self, scenario: games.Layers) -> None:
        super().__init__(scenario, scenario.magnified(scenario.sprite()))
        self.layers = [self.quickest(scenario.magnified(layer)) for layer in scenario.layers()]

    def update(self, index: int) -> None:
        super().update(index)
        scrolled = zip(self.layers, self.scenario.scrolls(index), strict=True)
        self.backdrop = [(layer, (start - round(scroll), 0)) for layer, scroll in scrolled for start in (0, WIDTH)]

    def draw(self) -> None:
        self.screen.fblits(self.backdrop)
        self.screen.fblits(self.blits)


class Bounce(Canvas):
    def __init__(self, scenario: arrays.Bounce) -> None:
        super().__init__()
        self.image, self.shift = self.quickest(scenario.sprite()), to_corner(scenario.sprite_size)
        self.positions, self.move = scenario.positions(), scenario.mover()

    def update(self, index: int) -> None:
        self.move(self.positions)

    def draw(self) -> None:
        # Two flat lists are much quicker to make than a list of pairs.
        xs, ys = (self.positions + self.shift).T.tolist()
        self.show(zip(repeat(self.image), zip(xs, ys, strict=True)))


class Usual(Canvas):
    """As most games are written: `convert` and `convert_alpha`, with no colour key or `RLEACCEL`."""

    formats = ("opaque", "alpha")


class UsualLoop(Usual, Loop):
    pass


class UsualLayers(Usual, Layers):
    pass


class UsualBounce(Usual, Bounce):
    pass


class Turning(Canvas):
    def __init__(self, scenario: games.Turning) -> None:
        super().__init__()
        self.poses = np.add(scenario.poses(), (0.5, 0.5, 0, 0)).tolist()
        self.turns = 0
        # Without clear pixels, `rotate` would fill the corners with a colour.
        sprite = scenario.sprite()
        self.image = surfaces_of(sprite)["alpha"]
        if sprite[..., 3].min() < 255:
            self.image = self.quickest(sprite, partial(self.turn, poses=self.poses[:50]))

    def turn(self, image: pygame.Surface, poses: list[list[float]]) -> None:
        rotate, blit, turns = pygame.transform.rotate, self.screen.blit, self.turns
        for x, y, angle, spin in poses:
            turned = rotate(image, angle + spin * turns)
            blit(turned, (x - turned.width / 2, y - turned.height / 2))

    def draw(self) -> None:
        self.turns += 1
        self.screen.fill(0)
        self.turn(self.image, self.poses)


class Edges(Canvas):
    def __init__(self, scenario: plots.Edges) -> None:
        super().__init__()
        self.color = pygame.Color(scenario.color)
        # To `aaline`, whole numbers are the centres of pixels.
        layouts = ((np.stack(layout, axis=1) - 0.5).tolist() for layout in scenario.layouts())
        self.layouts = cycle([[(tuple(start), tuple(end)) for start, end in lines] for lines in layouts])

    def draw(self) -> None:
        aaline, screen, color = pygame.draw.aaline, self.screen, self.color
        screen.fill(0)
        for start, end in next(self.layouts):
            aaline(screen, color, start, end)


class Calls(Canvas):
    """These shapes are not smooth."""

    def __init__(self, scenario: calls.Calls) -> None:
        super().__init__()
        self.radius, self.layouts = scenario.sprite_size / 2, cycle(scenario.layouts())

    def draw(self) -> None:
        circle, rect, line = pygame.draw.circle, pygame.draw.rect, pygame.draw.line
        screen, radius = self.screen, self.radius
        screen.fill(0)
        for centre, box, start, end, first, second, third in next(self.layouts):
            circle(screen, first, centre, radius)
            rect(screen, second, box)
            line(screen, third, start, end)


class Environments(Side):
    """Each draws on a surface, upside down and with shapes that are not smooth, which is then copied out as RGB."""

    version = pygame.version.ver

    def __init__(self, scenario: observing.Environments) -> None:
        self.scenario, self.places = scenario, cycle(scenario.discs().tolist())
        self.observations = np.zeros((scenario.count, *scenario.size[::-1], 3), np.uint8)
        self.screens = [pygame.Surface(scenario.size) for _ in self.observations]
        self.copies = list(zip(self.screens, [each.reshape(-1).data for each in self.observations], strict=True))

    def paint(self) -> None:
        raise NotImplementedError

    def draw(self) -> None:
        self.paint()
        for screen, observation in self.copies:
            observation[:] = pygame.image.tobytes(screen, "RGB")

    def picture(self) -> np.ndarray:
        return self.scenario.side_by_side(self.observations[:, ::-1])


class InPlace(Environments):
    """Each surface lies in the array, so nothing is converted or copied."""

    def __init__(self, scenario: observing.Environments) -> None:
        super().__init__(scenario)
        self.screens = [pygame.image.frombuffer(each, scenario.size, "RGB") for each in self.observations]
        self.copies = []


class Forage(Environments):
    def paint(self) -> None:
        circle, color, radius = pygame.draw.circle, self.scenario.color, self.scenario.radius
        for screen, centres in zip(self.screens, next(self.places), strict=True):
            screen.fill(0)
            for centre in centres:
                circle(screen, color, centre, radius)


class Poles(Environments):
    def paint(self) -> None:
        boxes, (radius, axle_color) = self.scenario.boxes(), self.scenario.axle
        for screen, ((x, y),) in zip(self.screens, next(self.places), strict=True):
            screen.fill(0)
            for middle, ((width, height), rise, color) in zip((screen.width // 2, x, x), boxes, strict=True):
                screen.fill(color, (middle - width // 2, y + rise - height // 2, width, height))
            pygame.draw.circle(screen, axle_color, (x, y), radius)


class ForageInPlace(InPlace, Forage):
    pass


class PolesInPlace(InPlace, Poles):
    pass


class Labels(Canvas):
    """`freetype` keeps its glyphs and does no shaping, which makes it twice as fast as `font.render`."""

    is_upside_down = False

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

    def counters(self) -> dict[str, float]:
        return self.scenario.count_shown(self.picture())
