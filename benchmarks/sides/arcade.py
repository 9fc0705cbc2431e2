"""arcade 3: `BasicSprite` in one `SpriteList`, and one `position` write for each move."""

import os
from functools import cache
from itertools import cycle, islice

import numpy as np
import pyglet
from PIL import Image

from benchmarks.scenarios import actions, calls, crowds, games, lights, maps, objects, observing, views
from benchmarks.scenarios.base import CENTRE, DT, SIZE, WIDTH, sprite_image
from benchmarks.sides.base import IN_WINDOW
from benchmarks.sides.program import Program
from benchmarks.sides.pyglet_window import Observed, PygletWindow

if pyglet.options["headless"]:
    os.environ["ARCADE_HEADLESS"] = "1"

import arcade


def texture_of(rgba: np.ndarray) -> arcade.Texture:
    return arcade.Texture(Image.fromarray(rgba), hit_box_algorithm=arcade.hitbox.algo_bounding_box)


@cache
def window(size: tuple[int, int]) -> arcade.Window:
    return arcade.Window(*size, antialiasing=False, vsync=False, visible=IN_WINDOW)


class Listed(PygletWindow):
    version = arcade.__version__

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        super().__init__(window(size))
        self.window.default_camera.use()
        self.window.ctx.gc()
        self.texture = texture_of(sprite_image())
        self.sprites = arcade.SpriteList()

    def draw(self) -> None:
        self.sprites.draw()


class Calls(Listed):
    def __init__(self, scenario: calls.Calls) -> None:
        super().__init__()
        self.radius, self.layouts = scenario.sprite_size / 2, cycle(scenario.layouts())

    def update(self, index: int) -> None:
        self.layout = next(self.layouts)

    def draw(self) -> None:
        for centre, box, start, end, first, second, third in self.layout:
            arcade.draw_circle_filled(*centre, self.radius, first)
            arcade.draw_lbwh_rectangle_filled(*box, second)
            arcade.draw_line(*start, *end, third)


class Mover(arcade.BasicSprite):
    __slots__ = ("vx", "vy")


class Drift(Listed):
    def __init__(self, scenario: objects.Drift, scale: float = 1.0) -> None:
        super().__init__()
        self.scenario = scenario
        texture = texture_of(scenario.sprite())
        self.movers = scenario.populate(lambda x, y: Mover(texture, scale, x, y))
        self.sprites.extend(self.movers)

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            x, y = s.position
            s.position = x + s.vx, y + s.vy


class Layers(Drift):
    """arcade has no repeating sprite, so a layer is two sprites side by side, in the one list."""

    def __init__(self, scenario: games.Layers) -> None:
        super().__init__(scenario, scenario.zoom)
        textures = [texture_of(layer) for layer in scenario.layers()]
        self.halves = [arcade.BasicSprite(texture, scenario.zoom, *CENTRE) for texture in textures for _ in range(2)]
        for index, half in enumerate(self.halves):
            self.sprites.insert(index, half)

    def update(self, index: int) -> None:
        super().update(index)
        lefts = (start - scroll for scroll in self.scenario.scrolls(index) for start in (0, WIDTH))
        for half, left in zip(self.halves, lefts, strict=True):
            half.center_x = left + WIDTH / 2

    def draw(self) -> None:
        self.sprites.draw(pixelated=True)


class Collisions(Drift):
    """The spatial hash is on the list that stands still, as arcade's guide advises."""

    def __init__(self, scenario: objects.Collisions) -> None:
        super().__init__(scenario)
        texture = texture_of(scenario.enemy_image())
        self.enemies = arcade.SpriteList(use_spatial_hash=True, spatial_hash_cell_size=scenario.enemy_size)
        self.enemies.extend(arcade.BasicSprite(texture, 1.0, x, y) for x, y in scenario.enemy_positions().tolist())

    def update(self, index: int) -> None:
        super().update(index)
        hits, enemies = arcade.check_for_collision_with_list, self.enemies
        self.pairs = [(bullet, enemy) for bullet in self.movers for enemy in hits(bullet, enemies)]

    def draw(self) -> None:
        self.enemies.draw()
        super().draw()

    def counters(self) -> dict[str, float]:
        return {"pairs": len(self.pairs)}


class Churn(Listed):
    def __init__(self, scenario: objects.Churn) -> None:
        super().__init__()
        self.turnover = scenario.turnover
        self.birthplaces = scenario.birthplaces()
        self._create(scenario.count)

    def _create(self, count: int) -> None:
        append, texture = self.sprites.append, self.texture
        for x, y in islice(self.birthplaces, count):
            append(arcade.BasicSprite(texture, 1.0, x, y))

    def update(self, index: int) -> None:
        for _ in range(self.turnover):
            self.sprites.pop(0)
        self._create(self.turnover)


class Observe(Observed, Listed):
    def __init__(self, scenario: observing.Observe) -> None:
        super().__init__(scenario.size)
        self.places = cycle(scenario.places())
        self.sprites.extend(arcade.BasicSprite(self.texture) for _ in range(scenario.count))

    def update(self, index: int) -> None:
        for sprite, (x, y) in zip(self.sprites, next(self.places), strict=True):
            sprite.position = x, y


class Pan(Listed):
    def __init__(self, scenario: views.Pan) -> None:
        super().__init__()
        self.scenario = scenario
        self.camera = arcade.Camera2D()
        self.sprites.extend(arcade.BasicSprite(self.texture, 1.0, x, y) for x, y in scenario.positions().tolist())

    def update(self, index: int) -> None:
        self.camera.position = self.scenario.camera(index)
        self.camera.use()


class MapPan(Listed):
    def __init__(self, scenario: maps.MapPan) -> None:
        super().__init__()
        self.scenario, self.path, self.camera = scenario, scenario.save(), arcade.Camera2D()
        self.load()

    def load(self) -> None:
        tile_map = arcade.load_tilemap(self.path, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
        self.sprites = tile_map.sprite_lists["ground"]

    def update(self, index: int) -> None:
        self.camera.position = self.scenario.camera(index)
        self.camera.use()


class MapLoad(MapPan):
    def update(self, index: int) -> None:
        self.load()
        super().update(0)


class Lights(Listed):
    """Its light layer has no shadows."""

    def __init__(self, scenario: lights.Lights) -> None:
        from arcade.future.light import Light, LightLayer  # which cannot be imported headless

        super().__init__()
        self.scenario, self.camera, self.layer = scenario, arcade.Camera2D(), LightLayer(*SIZE)
        textures = [texture_of(image) for image in scenario.images()]
        for (x, y), tile in zip(scenario.centres().tolist(), scenario.ids().ravel().tolist(), strict=True):
            self.sprites.append(arcade.BasicSprite(textures[tile - 1], 1.0, x, y))
        made = [Light(*at, *light, "soft") for light, at in zip(scenario.lights(), scenario.positions(0), strict=True)]
        self.layer.extend(made)
        self.movers = made[: scenario.moving]

    def update(self, index: int) -> None:
        self.camera.position = self.scenario.camera(index)
        self.camera.use()
        for light, place in zip(self.movers, self.scenario.positions(index), strict=False):
            light.position = place

    def draw(self) -> None:
        with self.layer:
            self.sprites.draw()
        self.layer.draw(ambient_color=lights.AMBIENT)


class Flipbook(Listed):
    def __init__(self, scenario: actions.Flipbook) -> None:
        super().__init__()
        keyframes = [arcade.TextureKeyframe(texture_of(image), 1000 // scenario.fps) for image in scenario.images()]
        animations = [arcade.TextureAnimation([keyframes[i] for i in reel]) for reel in scenario.reels()]
        for (x, y), animation in zip(scenario.positions().tolist(), cycle(animations)):
            self.sprites.append(arcade.TextureAnimationSprite(x, y, animation=animation))

    def update(self, index: int) -> None:
        # The list's own `update_animation` is slower: it forwards *args and **kwargs to each sprite.
        for sprite in self.sprites:
            sprite.update_animation(DT)


class Crowd(Listed):
    """arcade has no actions, so numpy works them out, and a loop writes them. `BasicSprite` cannot turn."""

    def __init__(self, scenario: crowds.Crowd) -> None:
        super().__init__()
        self.scenario, self.acts, self.seconds = scenario, scenario.acts(), 0.0
        textures = [texture_of(image) for image in scenario.pictures()]
        self.crowd = [
            arcade.Sprite(texture, scale, x, y, angle)
            for (x, y, angle, scale), texture in zip(scenario.poses().tolist(), cycle(textures))
        ]
        self.sprites.extend(self.crowd)

    def update(self, index: int) -> None:
        if self.scenario.acting:
            self.seconds += self.scenario.dt(index)
            angles, scales = self.scenario.acted(self.acts, self.seconds)
            for sprite, angle, scale in zip(self.crowd, angles.tolist(), scales.tolist(), strict=True):
                sprite.angle = angle
                sprite.scale = scale


class Launch(Program):
    version = arcade.__version__
    script = "hello_arcade.py"
