"""Questions about a scene. They change nothing, so the renderer's side is only a frame's fixed cost."""

import numpy as np

import tandem2d
from benchmarks.operations.base import Fixture, Undo
from benchmarks.scenarios.base import scatter
from tandem2d import Director, Sprite, TileMap


class Queries(Fixture):
    sizes, sends = (1, 100, 10_000), False

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.places = scatter(count)
        self.sprites = [self.root.add(Sprite(self.textures[0], position=place)) for place in self.places.tolist()]

    def children(self, frame: int) -> None:
        """read a parent's `children`"""
        assert len(self.root.children) == self.count

    def to_world(self, frame: int) -> None:
        """`to_world` of each"""
        for sprite in self.sprites:
            sprite.to_world((1, 1))

    def world_bounds(self, frame: int) -> None:
        """`world_bounds` of each"""
        assert all(sprite.world_bounds.width for sprite in self.sprites)

    def to_screen(self, frame: int) -> None:
        """`camera.world_to_screen` of each"""
        camera = self.director.scene.camera
        for sprite in self.sprites:
            camera.world_to_screen(sprite.position)

    def nodes_at(self, frame: int) -> None:
        """one `nodes_at` among them"""
        tandem2d.nodes_at(self.sprites, (600, 400))

    def nodes_within(self, frame: int) -> None:
        """one `nodes_within` among them"""
        tandem2d.nodes_within(self.sprites, (600, 400), 50)

    def pairs(self, frame: int) -> None:
        """`overlapping_pairs` among them"""
        tandem2d.overlapping_pairs(self.sprites)

    def pixel_pairs(self, frame: int) -> Undo:
        """the same, after setting `hit_pixels`"""
        for sprite in self.sprites:
            sprite.hit_pixels = True
        tandem2d.overlapping_pairs(self.sprites)
        return lambda: [setattr(sprite, "hit_pixels", False) for sprite in self.sprites]

    def raycast(self, frame: int) -> None:
        """one `raycast` among them"""
        tandem2d.raycast(self.sprites, (0, 0), (1280, 720))

    def rays(self, frame: int) -> None:
        """`raycast_many`: a short ray for each"""
        tandem2d.raycast_many(self.sprites, self.places + 9, self.places + 40)

    def listen(self, frame: int) -> None:
        """add a click handler, and cancel it"""
        for sprite in self.sprites:
            sprite.on("click", print).cancel()


class Tiles(Fixture):
    sizes, sends = (1, 100, 10_000), False

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        walls = np.random.default_rng(0).random((90, 160)) < 0.1
        self.level = self.root.add(TileMap.from_array(1 + walls, self.textures, solid=[2]))
        self.places = scatter(count)

    def tile_at(self, frame: int) -> None:
        """tile map: `tile_at`"""
        for place in self.places.tolist():
            self.level.tile_at(place)

    def solid_tiles(self, frame: int) -> None:
        """tile map: `solid_tiles`"""
        for x, y in self.places.tolist():
            self.level.solid_tiles((x, y, 8, 8))

    def tile_ray(self, frame: int) -> None:
        """tile map: `raycast` over 5 cells"""
        for x, y in self.places.tolist():
            self.level.raycast((x, y), (x + 32, y + 24))

    def tile_rays(self, frame: int) -> None:
        """the same, by one `raycast_many`"""
        self.level.raycast_many(self.places, np.add(self.places, (32, 24)))
