"""The scene of `tandem2d info --check`: a panel for each feature that both back ends draw.

Each function fills a node whose origin is the middle of its panel. Hard edges stay off pixels' centres, where drivers
may round either way.
"""

import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import tandem2d as t
from tandem2d import ui

SIDE = 96
_BLENDS: tuple[Literal["normal", "add", "multiply", "screen"], ...] = "normal", "add", "multiply", "screen"
_STAR = [t.Vec2(0, 38).rotated(144 * corner) for corner in range(5)]
_ZIGZAG = [(-36, -10), (-18, 10), (0, -10), (18, 10), (36, -10)]

PANELS: dict[str, Callable[[t.Node], None]] = {}


def panel(fill: Callable[[t.Node], None]) -> Callable[[t.Node], None]:
    PANELS[fill.__name__.replace("_", " ")] = fill
    return fill


def _pixels(side: int = 16) -> NDArray[np.uint8]:
    """No turn or mirror image of it looks the same."""
    down, across = np.indices((side, side)) / side
    checks = (across * 4 // 1 + down * 4 // 1) % 2
    return np.asarray(np.dstack([50 + 205 * across, 50 + 205 * down, 50 + 180 * checks]), np.uint8)


def _texture(filter: Literal["linear", "nearest"] = "linear") -> t.Texture:
    return t.Texture.from_array(_pixels(), filter=filter)


def _soft_texture() -> t.Texture:
    """Its clear border gives a turned sprite smooth edges."""
    return t.Texture.from_array(np.pad(np.dstack([_pixels(), np.full((16, 16), 220)]), [(1, 1), (1, 1), (0, 0)]))


def _discs(node: t.Node) -> None:
    for turn, color in enumerate(["tomato", "limegreen", "dodgerblue"]):
        node.add(t.Circle(22, position=t.Vec2(0, 16).rotated(120 * turn), color=color))


def _ring(count: int, radius: float) -> NDArray[np.float64]:
    return np.array([t.Vec2(0, radius).rotated(7 + 360 * index / count) for index in range(count)])


@panel
def sprites(node: t.Node) -> None:
    node.add(t.Sprite(_texture(), position=(-22, 22), scale=2))
    node.add(t.Sprite(_texture("nearest"), position=(22, 22), scale=2, flip_x=True))
    node.add(t.Sprite(_texture().region(4, 0, 8, 8), position=(-22, -22), scale=4, flip_y=True))
    node.add(t.Sprite(_texture(), position=(22, -22), color="gold", opacity=160))


@panel
def turned(node: t.Node) -> None:
    parent = node.add(t.Sprite(_soft_texture(), position=(-12, 10), scale=2.5, rotation=25))
    parent.add(t.Sprite(_soft_texture(), position=(15, -5), scale=0.6, skew=(20, 0)))


@panel
def large_images(node: t.Node) -> None:
    striped = _pixels(256)
    striped[::8] = 255  # only the smaller levels show these
    node.add(t.Sprite(t.Texture.from_array(striped, mipmaps=True), y=22, scale=1 / 8))
    node.add(t.Sprite(t.Texture.from_array(_pixels(1280)[::40]), y=-22, scale=(1 / 16, 1)))


@panel
def image_file(node: t.Node) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(_pixels(64)).save(path := Path(folder, "check.png"))
        node.add(t.Sprite(path))


@panel
def blends(node: t.Node) -> None:
    node.add(t.Sprite(_texture(), scale=4))
    for place, blend in zip(_ring(4, 24), _BLENDS, strict=True):
        node.add(t.Circle(17, position=place, color=(255, 120, 40, 200), blend=blend))


@panel
def batches(node: t.Node) -> None:
    few = node.add(t.SpriteBatch([_soft_texture(), _soft_texture().region(0, 0, 18, 18)], 8))
    few.positions, few.rotations, few.frames = _ring(8, 33), np.arange(8) * 40, np.arange(8) % 2
    many = node.add(t.SpriteBatch(t.Texture.from_array(np.full((1, 1), 255)), 46 * 46))  # enough for a call of its own
    many.positions, many.colors = np.indices((46, 46)).reshape(2, -1).T - 22.5, _pixels(46).reshape(-1, 3)


@panel
def shapes(node: t.Node) -> None:
    node.add(t.Circle(18, position=(-22, 22), color="gold"))
    node.add(t.Circle(16, stroke=4, position=(22, 22), scale=(1, 0.7), color="skyblue"))
    node.add(t.Rectangle((30, 24), corner_radius=7, stroke=3, position=(-22, -22), rotation=15))
    node.add(t.Rectangle((30, 10), position=(22, -9), color="orchid"))
    node.add(t.Line((10, -36), (36, -26), 7, cap="round", color="tomato"))


@panel
def shape_batches(node: t.Node) -> None:
    lines, dots = node.add(t.LineBatch(12, 2)), node.add(t.CircleBatch(12, 4))
    lines.starts, lines.ends, lines.widths = _ring(12, 8), _ring(12, 28), np.linspace(0.5, 4, 12)
    dots.positions, dots.radii, dots.colors = _ring(12, 36), np.linspace(1, 7, 12), _pixels(12)[6]


@panel
def small_dots(node: t.Node) -> None:
    turns = np.arange(2100)  # enough for a call of their own
    places = np.column_stack([np.cos(2.4 * turns), np.sin(2.4 * turns)]) * 0.9 * np.sqrt(turns)[:, None]
    node.add(t.CircleBatch(len(turns), positions=places, radii=0.3 + turns / 1500, color=(90, 200, 255, 128)))


@panel
def polygons(node: t.Node) -> None:
    node.add(t.Polygon(_ring(7, 42), holes=[_ring(4, 30)], color="teal"))
    node.add(t.Polygon(_STAR, fill_rule="evenodd", color=(255, 210, 0, 200)))


@panel
def polylines(node: t.Node) -> None:
    node.add(t.Polyline(_ZIGZAG, 7, y=26, color=(120, 255, 150, 160)))
    node.add(t.Polyline(_ZIGZAG, 5, join="miter", color="tomato"))
    node.add(t.Polyline(t.bezier([(-38, -38), (-10, 10), (10, -60), (38, -20)]), 3, dashes=(7, 6)))


@panel
def dashes(node: t.Node) -> None:
    node.add(t.Rectangle((76, 76), corner_radius=12, stroke=3, dashes=(9, 6), color="skyblue"))
    node.add(t.Circle(24, stroke=4, dashes=(5, 9), dash_offset=2, color="gold"))
    node.add(t.Line((-14, -9), (14, 9), 5, dashes=(6, 4)))


@panel
def meshes(node: t.Node) -> None:
    corners, uvs = [(-40.2, 4.3), (-4.1, 8.2), (-8.3, 41.1), (-38.4, 34.2)], [(0, 0), (1, 0), (1, 1), (0, 1)]
    node.add(t.Mesh(_soft_texture(), corners, uvs, [(0, 1, 2), (0, 2, 3)], colors=["white", "white", "red", "cyan"]))
    node.add(t.NineSlice(_texture(), (36, 32), 4, position=(22, 22)))
    node.add(t.TiledSprite(_texture(), (80, 32), offset=(3.5, 2), y=-22))


@panel
def gradients(node: t.Node) -> None:
    node.add(t.LinearGradient(t.Rectangle((80, 34), corner_radius=8), ["skyblue", "navy"], y=22))
    node.add(t.RadialGradient(t.Circle(21), ["white", "gold", "transparent"], y=-21))


@panel
def text(node: t.Node) -> None:
    node.add(t.Label("Ag", font_size=36, y=18, outline=2, outline_color="crimson", shadow=(3, -3)))
    node.add(t.Label("turned, faded", font_size=13, y=-26, rotation=10, opacity=180))


@panel
def rich_text(node: t.Node) -> None:
    node.add(t.Label("[b]Bold[/b] [i]slant[/i]\n[color=gold][u]line[/u][/color]", font_size=17, markup=True))


@panel
def widgets(node: t.Node) -> None:
    node.add(ui.Column(ui.Button("OK"), ui.Slider(0.4), width=110, scale=0.75))


@panel
def canvas(node: t.Node) -> None:
    drawn = node.add(t.Canvas(keep=True))
    drawn.arc((0, 0), 36, 20, 300, "gold", width=5)
    drawn.ellipse((0, 0), (50, 26), "teal")
    drawn.arrow((-20, -20), (22, 18), width=3)


@panel
def lights(node: t.Node) -> None:
    room = t.RenderTexture((80, 80), background="wheat")  # which keeps the darkness from the other panels
    wall = room.add(t.Rectangle((8, 20), position=(44, 44), color="sienna"))
    room.add(t.Lighting((40, 40, 70), casters=[wall]))
    room.add(t.Light(70, position=(24.3, 36.1)))
    node.add(t.Sprite(room.texture))


@panel
def heatmap(node: t.Node) -> None:
    values = np.indices((40, 40)).prod(axis=0).astype(float)  # enough to be sent with a palette
    values[16:24, 16:24] = np.nan
    node.add(t.Heatmap(values, colormap=["navy", "crimson", "gold"], size=(80, 80)))


@panel
def particles(node: t.Node) -> None:
    emitter = t.Particles(seed=1, rate=24, prewarm=1, speed=(36, 44), start_color="orange", blend="add", space="local")
    node.add(emitter)


@panel
def tiles(node: t.Node) -> None:
    ids = np.indices((5, 5)).sum(axis=0) % 3
    ids[0, 1] |= t.Tile.FLIP_DIAGONAL
    node.add(t.TileMap.from_array(ids, [_texture(), _texture("nearest")])).position = -40, -40


@panel
def pixel_sizes(node: t.Node) -> None:
    stretched = node.add(t.Node(scale=(1, 3)))
    stretched.add(t.Polyline(_ZIGZAG, 2, in_pixels=True, color="skyblue"))
    stretched.add(t.CircleBatch(5, 5, positions=_ZIGZAG, in_pixels=True, color="orange"))
    stretched.add(t.Circle(8, y=8, keep_size=True))
    stretched.add(t.Rectangle((84, 28), corner_radius=9, stroke=2, in_pixels=True))


@panel
def far_data(node: t.Node) -> None:
    world, points = t.Node(), np.add(np.multiply(_ZIGZAG, (0.01, 2e-8)), (1.8e9, 0))
    world.add(t.Polygon(points[:3], color="teal"))
    world.add(t.Polyline(points, 2, in_pixels=True))
    world.add(t.CircleBatch(5, 4, positions=points, in_pixels=True, dtype=np.float64, color="orange"))
    node.add(t.View(world, (88, 80))).camera.fit((1.8e9 - 0.44, -4e-7, 0.88, 8e-7), stretch=True)


@panel
def updates(node: t.Node) -> None:
    part = node.add(t.Sprite(_texture("nearest"), scale=5)).texture.region(2, 3, 8, 8)
    pictures = itertools.chain([_pixels(8) // 9], itertools.repeat(255 - _pixels(8)))
    node.schedule(lambda dt: part.update(next(pictures)))  # so the last one reaches an image that has been drawn


@panel
def clips(node: t.Node) -> None:
    _discs(node.add(t.Clip(rect=(-40, 4, 80, 24))))
    _discs(node.add(t.Clip(rect=(-40, -24, 80, 18), rotation=45, position=(0.2, 0))))


@panel
def masks(node: t.Node) -> None:
    _discs(node.add(t.Clip(mask=t.Polygon(_STAR))).add(t.Clip(mask=t.Circle(8), inverted=True)))


@panel
def groups(node: t.Node) -> None:
    node.add(t.Rectangle((88, 20), color="silver"))
    _discs(node.add(t.Group(opacity=128, x=-22, scale=0.55)))
    _discs(node.add(t.Group(blend="multiply", x=22, scale=0.55)))


@panel
def blurs(node: t.Node) -> None:
    _discs(node.add(t.Group(material=t.Blur(1.5), position=(-22, 20), scale=0.5)))
    _discs(node.add(t.Group(material=t.Blur(5), position=(12, -12), scale=0.6)))


@panel
def color_matrix(node: t.Node) -> None:
    _discs(node.add(t.Group(material=t.ColorMatrix.saturation(0.3), position=(-16, 14), scale=0.7)))
    node.add(t.Sprite(_texture(), position=(24, -24), scale=2, material=t.ColorMatrix.fill("red", 0.5)))


@panel
def targets(node: t.Node) -> None:
    cleared, kept = t.RenderTexture((40, 40), background="indigo"), t.RenderTexture((40, 40), clear=False)
    _discs(cleared.add(t.Node(position=(20, 20), scale=0.5)))
    kept.add(t.Sprite(cleared.texture, anchor=(0, 0), flip_y=True))
    node.add(t.Sprite(cleared.texture, position=(-22, 22)))
    node.add(t.Sprite(kept.texture, position=(22, -22)))


@panel
def views(node: t.Node) -> None:
    _discs(world := t.Node())
    world.add(t.Parallax(0.5)).add(t.Circle(6))
    for x, zoom in (-22, 0.4), (22, 1.3):
        camera = node.add(t.View(world, (40, 80), x=x, background="midnightblue")).camera
        camera.position, camera.zoom, camera.rotation = (0, 0), zoom, 20
