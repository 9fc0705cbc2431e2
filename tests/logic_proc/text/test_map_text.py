"""A Tiled map's text objects are as sharp, and fade as evenly, as any label."""

import numpy as np

from tandem2d import Label, TileMap
from tests.logic_proc.text.test_labels import alone, shot
from tests.logic_proc.text.test_sharpness import same_ink
from tests.support.tiled_files import element, save_map, tileset


def map_saying(folder, words, **layer):
    text = element("object", element("text", words, pixelsize=8, color="#ffffff"), id=1, x=2, y=2, width=60, height=12)
    return TileMap.load(save_map(folder, (8, 2), tileset(folder, (8, 8)), element("objectgroup", text, **layer)))


def test_in_a_zoomed_map_with_a_tab(wide, tmp_path):
    expected = alone(wide, Label("HP 12", font_size=32, position=(128, 48)))
    wide.scene.add(map_saying(tmp_path, "HP\t12"))
    wide.scene.camera.position, wide.scene.camera.zoom = (32, 8), 4
    assert same_ink(shot(wide), expected)


def test_in_a_faded_layer(wide, tmp_path):
    wide.scene.camera.position, wide.scene.camera.zoom = (32, 8), 4
    opaque, faded = (alone(wide, map_saying(tmp_path, "H\u0338H\u0338", opacity=each)) for each in (1, 0.4))
    assert opaque.max() == 255 and np.abs(faded - opaque * 0.4).max() <= 8
