"""Questions about a scene. They change nothing, so the renderer's side is only a frame's fixed cost."""

import tandem2d
from benchmarks.operations.base import Fixture
from benchmarks.scenarios.base import scatter
from tandem2d import Director, Sprite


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
