"""The scene of the stored traces, and what each of its frames must look like.

`python -m tests.support.trace_scenes` records tests/traces/version-N.trace and version-N-kinds.trace for the present
version. Once a version is released, its files never change.
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import tandem2d as t2d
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


def play_kinds(director):
    """What version 2 added to the format: palettes, edges, residues, sizes in pixels, named effects and views."""
    scene, far = director.scene, 1.8e9
    field = scene.add(t2d.Heatmap(np.zeros((32, 24)), colormap=["navy", "gold"], anchor=(0, 0)))
    star = [t2d.Vec2(0, 11).rotated(144 * corner) for corner in range(5)]
    effects = t2d.Group(material=[t2d.Blur(1), t2d.ColorMatrix.saturation(0.4)], position=(12, 16))
    scene.add(effects).add(t2d.Polygon(star, fill_rule="evenodd", color="red"))
    world = t2d.Node()
    world.add(t2d.Polyline([(far - 0.4, -4e-7), (far, 3e-7), (far + 0.4, -2e-7)], 2, in_pixels=True))
    world.add(t2d.CircleBatch(1, 2, positions=(far - 0.3, 3e-7), in_pixels=True, dtype=np.float64))
    world.add(t2d.Circle(3, stroke=1, position=(far, -3e-7), in_pixels=True, color="lime"))
    world.add(t2d.Rectangle((4, 4), position=(far + 0.3, 4e-7), keep_size=True, color="orange"))
    camera = scene.add(t2d.View(world, (24, 32), position=(36, 16))).camera
    hills = t2d.Node()
    hills.add(t2d.Parallax(0.5)).add(t2d.Rectangle((4, 4), position=(12, 4), color="teal"))
    pan = scene.add(t2d.View(hills, (24, 8), position=(12, 4))).camera
    for number in 1, 2:
        pan.x += 6
        field.values = np.where(np.eye(32, 24, number), np.nan, np.indices((32, 24))[number - 1])
        camera.fit((far - 0.5, -5e-7, number, 1e-6), stretch=True)
        director.step(1 / 60)
        yield number


if __name__ == "__main__":
    path = FOLDER / f"version-{layout.VERSION}.trace"
    with (
        tempfile.TemporaryDirectory() as assets,
        Director(SIZE, background=BACKGROUND, headless=True, skip_frames=False, trace=path) as recording,
    ):
        for frame in play(recording, Path(assets)):
            assert np.array_equal(recording.screenshot(), expected(frame, with_custom=True))
    with Director(SIZE, headless=True, skip_frames=False, trace=path.with_stem(f"{path.stem}-kinds")) as recording:
        list(play_kinds(recording))
