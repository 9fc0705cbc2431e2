"""Things that touch leave no seam, and under `pixel_snap` things that stand still do not shift."""

import numpy as np
import pytest

from tandem2d import Clip, Group, Material, Node, Parallax, Rectangle, Sprite, Texture, TiledSprite
from tests.support.compositor import drawn

pytestmark = pytest.mark.pictures


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_grid_of_rectangles_is_solid(director, rotation):
    for column, row in np.ndindex(20, 20):
        director.scene.add(Rectangle((7, 9), position=(7 * column - 70, 9 * row - 90), rotation=180 * row, opacity=100))
    camera = director.scene.camera
    for position, zoom in ((0, 0), 1), ((0.5, 0.5), 1), ((0.25, -3.7), 0.61), ((1.1, 2.3), 3.3):
        camera.position, camera.zoom, camera.rotation = position, zoom, rotation
        assert (drawn(director)[..., 0] == 100).all()


def test_a_rectangle_thinner_than_a_pixel_fades(director):
    bar = director.scene.add(Rectangle((0.4, 20)))
    for x in (30, 30.2, 30.5):
        bar.position = x, 32.3
        rows = drawn(director)[..., 0].sum(axis=1)
        assert rows[rows > 0].tolist() == pytest.approx([102] * 20, abs=1)


def block(side, channel, **attributes):
    return Sprite(Texture.from_array(np.full((side, side, 3), 255 * np.eye(3, dtype=int)[channel])), **attributes)


def places(director):
    """The bottom left pixel of what is red, green and blue."""
    picture = drawn(director)
    return np.array([np.argwhere(picture[..., channel] > 127).min(axis=0) for channel in range(3)])


@pytest.mark.parametrize("zoom", [1, 1.5, 3])
@pytest.mark.parametrize("holder", [Node, Group, lambda: Clip((-50, -50, 100, 100)), lambda: Parallax(1)])
def test_snapped_scenery_keeps_its_distances(open_director, zoom, holder):
    director = open_director(pixel_snap=True)
    director.scene.add(block(2, 0, position=(-4.3, 1.2)))
    director.scene.add(block(3, 1, position=(4, -4)))
    inner = director.scene.add(holder())
    inner.position = 0.4, 0.7
    inner.add(Rectangle((3, 2), position=(2.3, 4.5), color=(0, 0, 255)))
    director.scene.camera.zoom, seen = zoom, set()
    for step in range(12):
        director.scene.camera.position = step * 0.125, step * -0.19
        found = places(director)
        seen.add((found - found[0]).tobytes())
    assert len(seen) == 1


@pytest.mark.parametrize(("side", "zoom", "offset"), [(4, 1, 0), (5, 1, 0), (5, 3, 0), (4, 2, 0.3)])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_what_a_snapped_camera_follows_holds_still(open_director, side, zoom, offset, is_wrapped):
    director = open_director(pixel_snap=True)
    director.scene.add(block(2, 1, position=(-6, 6)))
    director.scene.add(block(3, 2, position=(7, -6.3)))
    hero = director.scene.add(Node() if is_wrapped else block(side, 0))
    if is_wrapped:
        hero.add(block(side, 0, y=0.4))
    director.scene.camera.zoom, seen = zoom, set()
    director.scene.camera.follow(hero, offset=(offset, offset))
    for step in range(12):
        hero.position = step * 0.125, step * -0.19
        red, green, blue = places(director)
        seen.add((*red, *(green - blue)))
    assert len(seen) == 1


def test_a_tiled_sprite_filters_across_its_joins(director):
    assert_joins_are_filtered(director, None)


@pytest.mark.gl
def test_a_material_samples_across_a_tiled_sprites_joins(director):
    assert_joins_are_filtered(director, Material("vec4 effect(vec2 uv) { return sample_texture(picture, uv); }"))


def assert_joins_are_filtered(director, material):
    pixels = np.random.default_rng(3).integers(0, 256, (3, 4, 3), np.uint8)
    region = Texture.from_array(np.pad(pixels, ((2, 2), (2, 2), (0, 0)))).region(2, 2, 4, 3)
    placing = {"anchor": (0, 0), "scale": 7, "position": (-14, -14)}
    tiled = director.scene.add(TiledSprite(region, (16, 15), material=material, **placing))
    found = drawn(director)
    tiled.detach()
    director.scene.add(Sprite(Texture.from_array(np.tile(pixels, (5, 4, 1))), **placing))
    assert np.abs(found - drawn(director)).max() <= 3
