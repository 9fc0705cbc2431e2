"""One Particles node."""

from benchmarks.scenarios import particles
from benchmarks.sides.ours.base import Directed
from tandem2d import Particles, Texture


class Fountain(Directed):
    def __init__(self, scenario: particles.Fountain) -> None:
        super().__init__()
        self.fountain = Particles(
            Texture.from_array(scenario.image()),
            position=scenario.position,
            max_particles=scenario.count,
            rate=scenario.rate,
            lifespan=scenario.lifespan,
            angle=90,
            speed=scenario.speed,
            gravity=(0, scenario.gravity),
            start_size=scenario.sizes[0],
            end_size=scenario.sizes[1],
            start_color=scenario.colors[0],
            end_color=scenario.colors[1],
            blend="add",
            prewarm=scenario.prewarm,
            seed=0,
        )
        self.scene.add(self.fountain)

    def counters(self) -> dict[str, float]:
        return super().counters() | {"alive": self.fountain.count}
