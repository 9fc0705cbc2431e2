"""A million tiles from a numpy array. Drag to pan, turn the wheel to zoom, and right-click to build."""

import numpy as np

from tandem2d import Director, Texture, Tile, TileMap

SIDE, TILE = 1024, 16
DEEP, SHALLOW, SAND, GRASS, FOREST, ROCK, TREE, HOUSE = range(1, 9)
rng = np.random.default_rng(4)
y, x = np.mgrid[:TILE, :TILE]


def ground(color):
    return np.add(color, rng.integers(-5, 6, (TILE // 2, TILE // 2, 1))).repeat(2, 0).repeat(2, 1)


def figure(*parts):
    pixels = np.zeros((TILE, TILE, 4))
    for where, color in parts:
        pixels[where] = *color, 255
    return pixels


colors = (28, 70, 130), (48, 116, 170), (222, 204, 146), (112, 170, 80), (78, 140, 70), (140, 136, 130)
pictures = [ground(color) for color in colors]
pictures.append(figure((abs(x - 7.5) < 1, (92, 62, 40)), ((abs(x - 7.5) < y / 2) & (y < 13), (30, 92, 56))))
pictures.append(figure(((abs(x - 7.5) < 6) & (y > 7), (240, 230, 210)), ((abs(x - 7.5) < y) & (y < 9), (190, 70, 50))))
tiles = [Texture.from_array(picture, filter="nearest") for picture in pictures]

# Noise with its short waves damped makes a landscape.
waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(SIDE), np.fft.fftfreq(SIDE)))
height = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) / (0.03**2 + waves**2) ** 1.6)
land = DEEP + np.digitize(height / height.std(), (-0.8, -0.3, -0.05, 0.6, 1.7))
trees = np.where((land == FOREST) & (rng.random(land.shape) < 0.6), TREE, 0)
land += Tile.FLIP_X * rng.integers(0, 2, land.shape)  # so that the grain does not repeat

with Director(size=(1280, 720), title="Tile map") as director:
    world = director.scene.add(TileMap.from_array({"land": land, "things": trees}, tiles))
    camera = director.scene.camera
    camera.position, camera.bounds = world.size / 2, world.world_bounds
    camera.pan_and_zoom(zoom_range=(0.25, 8))

    def build(dt):
        if director.input.held("mouse_right"):
            under = world.layers["land"].tile_at(camera.screen_to_world(director.input.mouse))
            if under and under.id >= SAND:
                world.layers["things"][under.cell] = HOUSE

    world.schedule(build)
    director.run()
