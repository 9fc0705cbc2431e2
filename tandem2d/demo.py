"""`tandem2d demo`: a galaxy of fireflies, moved by numpy in this process and drawn by the other."""

import numpy as np
from numpy.typing import NDArray

from tandem2d import Director, Label, Sprite, SpriteBatch, StatsOverlay, Texture

SIZE = 1280, 720
PALETTE = np.array([(255, 236, 190), (255, 160, 70), (240, 70, 140), (120, 90, 255), (40, 190, 255)])


def glow(width: int, height: int, falloff: float) -> Texture:
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    pixels = np.full((height, width, 4), 255.0)
    pixels[..., 3] *= np.clip(1 - np.hypot(x, y), 0, 1) ** falloff
    return Texture.from_array(pixels)


def shades(along: NDArray[np.float64]) -> NDArray[np.float64]:
    stops = np.linspace(0, 1, len(PALETTE))
    return np.column_stack([np.interp(along, stops, channel) for channel in PALETTE.T])


class Swarm(SpriteBatch):
    """Each firefly circles on an ellipse. Wider ellipses are turned further, and crowd into spiral arms."""

    def __init__(self, count: int) -> None:
        super().__init__(glow(16, 8, 1.2), count, blend="add")
        random = np.random.default_rng(2)
        reach = random.beta(1.5, 2.2, count)
        self.radii = 20 + 640 * reach
        self.tilts = 5.5 * reach + random.normal(0, 0.09, count)
        self.phases = random.uniform(0, 2 * np.pi, count)
        self.colors = shades(1.25 * reach + random.normal(0, 0.06, count))
        self.colors[:, 3] = random.uniform(110, 255, count)
        self.scales = 0.3 + 0.9 * random.random((count, 1)) ** 4
        self.schedule(self.fly)

    def fly(self, dt: float) -> None:
        self.phases += dt * 9 / np.sqrt(self.radii)
        self.tilts += dt * 0.1
        turn, cos, sin = np.exp(1j * self.tilts), np.cos(self.phases), np.sin(self.phases)
        places, headings = turn * self.radii * (cos + 0.62j * sin), turn * (0.62j * cos - sin)
        self.positions = np.column_stack([places.real, 0.62 * places.imag])
        self.rotations = -np.degrees(np.arctan2(0.62 * headings.imag, headings.real))


def main(sprites: int) -> None:
    with Director(SIZE, title="tandem2d", background=(6, 5, 18)) as director:
        scene = director.scene
        scene.camera.position, scene.camera.rotation = (0, 0), 12
        scene.add(Sprite(glow(128, 80, 2.5), scale=4, color=(255, 170, 110), opacity=170, blend="add"))
        scene.add(Swarm(sprites))
        heading = scene.overlay.add(Label("tandem2d", font_size=36, anchor=(0, 1), position=(24, SIZE[1] - 12)))
        caption = f"{sprites:,} sprites, moved in one process and drawn by another"
        heading.add(Label(caption, anchor=(0, 1), y=-heading.size.y, opacity=190))
        scene.overlay.add(StatsOverlay(position=(16, 16)))
        director.run()
