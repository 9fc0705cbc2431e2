"""Every loader reads a file that was saved again afresh, and leaves what it loaded before as it was."""

import json
import plistlib

import numpy as np
import pytest
from PIL import Image

from logic_proc.text.installed import BUNDLED
from tandem2d import Atlas, Label, Particles, Sprite, SpriteBatch, TileMap


def atlas(picture, side):
    frames = {"a": {"frame": {"x": 0, "y": 0, "w": side, "h": side}}}
    (file := picture.with_suffix(".json")).write_text(json.dumps({"frames": frames, "meta": {"image": picture.name}}))
    return Sprite(Atlas.load(file)["a"])


def tile_map(picture, side, key=""):
    tile = f'tilewidth="{side}" tileheight="{side}"'
    picture.with_name("a.tsx").write_text(
        f'<tileset name="a" {tile} tilecount="1" columns="1"><image source="{picture.name}" {key}/></tileset>'
    )
    (file := picture.with_suffix(".tmx")).write_text(
        f'<map orientation="orthogonal" width="1" height="1" {tile}><tileset firstgid="1" source="a.tsx"/>'
        '<layer name="a" width="1" height="1"><data encoding="csv">1</data></layer></map>'
    )
    return TileMap.load(file)


def particles(picture, side):
    settings = {"maxParticles": 50, "particleLifespan": 1, "duration": -1, "textureFileName": picture.name}
    (file := picture.with_suffix(".plist")).write_bytes(plistlib.dumps(settings | {"startParticleSize": side}))
    return Sprite(Particles.load(file).texture)


LOADERS = {
    "sprite": lambda picture, side: Sprite(picture),
    "batch": lambda picture, side: SpriteBatch(picture, 1),
    "atlas": atlas,
    "map": tile_map,
    "map with a colour key": lambda picture, side: tile_map(picture, side, 'trans="ff00ff"'),
    "particles": particles,
}


@pytest.mark.parametrize("load", LOADERS.values(), ids=LOADERS)
def test_each_load_shows_the_picture_of_its_moment(director, tmp_path, load):
    saves = {(255, 0, 0): 4, (0, 255, 0): 4, (0, 0, 255): 8}
    for number, (color, side) in enumerate(saves.items()):
        Image.new("RGB", (side, side), color).save(tmp_path / "a.png")
        director.scene.add(load(tmp_path / "a.png", side)).position = 10 + 20 * number, 30
    director.step()
    shot = director.screenshot()[..., :3]
    assert [(shot == color).all(axis=2).sum() for color in saves] == [side * side for side in saves.values()]


def test_a_font_that_is_saved_again_gives_its_new_glyphs(director, tmp_path):
    path, font = tmp_path / "a.ttf", bytearray(BUNDLED.read_bytes())
    path.write_bytes(font)
    old, new = Label("l", font=path, position=(16, 32)), Label("l", font=path, position=(48, 32))
    entry = font.index(b"head")
    em = int.from_bytes(font[entry + 8 : entry + 12]) + 18
    font[em : em + 2] = (int.from_bytes(font[em : em + 2]) // 2).to_bytes(2)  # half the units to the em: twice the size
    path.write_bytes(font)
    new.font = path
    for label in old, new:
        director.scene.add(label)
    director.step()
    heights = [(half > 99).any(axis=1).sum() for half in np.hsplit(director.screenshot()[..., 0], 2)]
    assert heights[1] == pytest.approx(2 * heights[0], abs=2) and heights[0] > 8
