"""The scene of the stored traces, and what each of its frames must look like.

`python -m tests.support.trace_scenes` records tests/traces/version-N.trace for the present version. Once a version
is released, its file never changes.
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from logic_proc.connection.traces import layout
from tandem2d import Clip, CustomDraw, Director, Material, RenderTexture, Sprite, SpriteBatch, Texture

FOLDER = Path(__file__).parents[1] / "traces"
SIZE, FRAMES = (48, 32), 6
BACKGROUND = 10, 20, 30
TILE = np.arange(4 * 4 * 3, dtype=np.uint8).reshape(4, 4, 3) * 5
TINT = "uniform vec3 ink;\nvec4 effect(vec2 uv) { return vec4(ink, 1.0); }"


def play(director, folder):
    """Steps through the scene, yielding after each frame."""
    Image.fromarray(TILE).save(folder / "tile.png")
    scene, white = director.scene, Texture.from_array(np.full((4, 4), 255))
    corner = {"anchor": (0, 0)}
    hero = scene.add(Sprite(folder / "tile.png", **corner))
    changing = scene.add(Sprite(Texture.from_array(TILE), position=(40, 0), **corner))
    canvas = scene.add(RenderTexture((48, 4), clear=False))
    brush = canvas.add(Sprite(white, color=(255, 0, 0), **corner))
    scene.add(Sprite(canvas.texture, y=8, **corner))
    batch = scene.add(Clip((0, 16, 10, 4))).add(SpriteBatch(white, 2, **corner))
    batch.positions, batch.colors = [(0, 16), (8, 16)], [(0, 255, 0, 255), (0, 0, 255, 255)]
    scene.add(Sprite(white, position=(0, 24), color=(100, 0, 0), blend="add", **corner))
    scene.add(Sprite(white, position=(8, 24), material=Material(TINT, uniforms={"ink": (1, 1, 0)}), **corner))
    scene.add(CustomDraw("tests.support.custom_classes:Box", {"size": (4, 4)}, position=(40, 24)))
    for number in range(1, FRAMES + 1):
        hero.x, brush.x = 4 * number, 6 * number
        changing.texture.update(TILE + number % 2)
        director.step(1 / 60)
        yield number


def expected(number, with_custom=False):
    picture = np.full((*SIZE[::-1], 4), (*BACKGROUND, 255), np.uint8)

    def put(x, y, color, width=4):
        picture[SIZE[1] - y - 4 : SIZE[1] - y, x : x + width, :3] = color

    put(4 * number, 0, TILE)
    put(40, 0, TILE + number % 2)
    for earlier in range(1, number + 1):
        put(6 * earlier, 8, (255, 0, 0))
    put(0, 16, (0, 255, 0))
    put(8, 16, (0, 0, 255), width=2)
    put(0, 24, np.add(BACKGROUND, (100, 0, 0)))
    put(8, 24, (255, 255, 0))
    if with_custom:
        put(40, 24, 255)
    return picture


if __name__ == "__main__":
    path = FOLDER / f"version-{layout.VERSION}.trace"
    with (
        tempfile.TemporaryDirectory() as assets,
        Director(SIZE, background=BACKGROUND, headless=True, skip_frames=False, trace=path) as recording,
    ):
        for frame in play(recording, Path(assets)):
            assert np.array_equal(recording.screenshot(), expected(frame, with_custom=True))
