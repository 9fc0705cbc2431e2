"""Textures as they reach the screen: their pixels, their edges, and their life on the GPU."""

import gc
import os
import signal

import numpy as np
import pytest
from PIL import Image

from tandem2d import CustomDraw, Node, Sprite, SpriteBatch, Texture
from tests.support.compositor import drawn, premultiplied

pytestmark = pytest.mark.pictures


def opaque_noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def show(director, texture, position=(0, 0), **attributes):
    return director.scene.add(Sprite(texture, anchor=(0, 0), position=position, **attributes))


def pixels_of(director, sprite):
    (x, y), (width, height) = map(int, sprite.position), sprite.size
    return director.screenshot()[::-1][y : y + height, x : x + width][::-1]


def test_every_png_of_the_suite(open_director, samples):
    director = open_director((640, 440), background=(0, 0, 0, 0))
    expected, paths = np.load(samples / "images/pngsuite-rgba.npz"), sorted(samples.glob("images/pngsuite/*.png"))
    sprites = {path.stem: show(director, path, (n % 16 * 40, n // 16 * 40)) for n, path in enumerate(paths)}
    director.step()
    assert len(sprites) == len(expected.files)
    wrong = [
        name
        for name, sprite in sprites.items()
        if np.abs(premultiplied(pixels_of(director, sprite)) - premultiplied(expected[name])).max() > 1
    ]
    assert wrong == []


@pytest.mark.parametrize("at", [(0, 0), (3, 36), (6, 17)])
def test_one_translucent_pixel_among_opaque_ones(open_director, at):
    director = open_director((40, 8), background=(0, 0, 0, 0))
    pixels = np.dstack([opaque_noise(7, 37), np.full((7, 37), 255, np.uint8)])
    pixels[at] = 200, 100, 40, 127
    sprite = show(director, Texture.from_array(pixels))
    director.step()
    assert np.abs(premultiplied(pixels_of(director, sprite)) - premultiplied(pixels)).max() <= 1


def test_separate_files_and_both_filters_share_one_draw_call(director, tmp_path):
    for number in range(64):
        Image.fromarray(opaque_noise(8, 8, number)).save(path := tmp_path / f"{number}.png")
        texture = Texture.load(path, filter=("linear", "nearest")[number % 2])
        show(director, texture, (number % 8 * 8, number // 8 * 8))
    director.step()
    for number, sprite in enumerate(director.scene.children):
        assert np.array_equal(pixels_of(director, sprite)[..., :3], opaque_noise(8, 8, number))
    assert director.stats.draw_calls == 1


@pytest.mark.parametrize("filter", ["linear", "nearest"])
@pytest.mark.parametrize("as_batch", [False, True])
def test_no_seam_between_unpadded_tiles(director, filter, as_batch):
    sheet = np.full((24, 24, 3), (255, 0, 0), np.uint8)
    sheet[8:16, 8:16] = 0, 100, 0
    tile, places = Texture.from_array(sheet, filter=filter).region(8, 8, 8, 8), np.mgrid[-14:14, -14:14].T * 8
    # Added, so that a pixel drawn twice shows as clearly as a gap.
    if as_batch:
        director.scene.add(SpriteBatch(tile, 28 * 28, positions=places.reshape(-1, 2), blend="add"))
    else:
        for place in places.reshape(-1, 2).tolist():
            director.scene.add(Sprite(tile, position=place, blend="add"))
    camera, rng = director.scene.camera, np.random.default_rng(5)
    for frame in range(30):
        camera.position = rng.uniform(-8, 8, 2) if frame else (0.5, 0.5)
        camera.zoom, camera.rotation = rng.uniform(0.5, 7) if frame > 3 else 1, rng.uniform(0, 90) * (frame > 20)
        assert (drawn(director) == (0, 100, 0, 255)).all()


def test_border_texels_are_as_wide_as_the_rest(open_director):
    director, sheet = open_director((200, 150)), opaque_noise(5, 6)
    show(director, Texture.from_array(sheet, filter="nearest").region(1, 1, 4, 3), scale=50)
    director.step()
    assert np.array_equal(director.screenshot()[..., :3], sheet[1:4, 1:5].repeat(50, 0).repeat(50, 1))


@pytest.mark.parametrize("offset", [0, 0.25, 0.5, 0.75])
def test_nearest_keeps_every_texel_at_any_offset(director, offset):
    pixels = opaque_noise(30, 30) | 1
    show(director, Texture.from_array(pixels, filter="nearest"), (10 + offset, 10 + offset))
    picture = drawn(director)[::-1, :, :3]
    assert np.array_equal(picture[picture.any(axis=2)], pixels.reshape(-1, 3))


@pytest.mark.parametrize("mipmaps", [False, True])
def test_transparent_black_leaves_no_fringe(open_director, mipmaps):
    director, pixels = open_director(background=(255, 255, 255)), np.zeros((8, 8, 4), np.uint8)
    pixels[2:6, 2:6] = 255
    for scale in (0.4, 5.3):
        show(director, Texture.from_array(pixels, mipmaps=mipmaps), (5.3, 25.6), scale=scale, rotation=25)
    assert drawn(director).min() == 255


def test_mipmaps_average_what_shrinks_and_follow_updates(director):
    stripes = np.tile(np.uint8([255, 0, 0, 0]), (256, 64))
    smooth = show(director, Texture.from_array(stripes, mipmaps=True), scale=1 / 8)
    show(director, Texture.from_array(stripes), (32, 0), scale=1 / 8)
    picture = drawn(director)[:32, :, 0]
    assert np.abs(picture[:, :32] - 64).max() <= 1
    assert np.abs(picture[:, 32:] - 64).min() > 50
    smooth.texture.update(255 - stripes)
    assert np.abs(drawn(director)[:32, :32, 0] - 191).max() <= 1
    smooth.scale = 1
    assert np.array_equal(drawn(director)[40, :, 0], 255 - stripes[0, :64])


@pytest.mark.parametrize("width", [20, 1100])
def test_update_reaches_regions_and_spares_neighbours(director, width):
    before, after, patch = opaque_noise(10, width, 1), opaque_noise(10, width, 2), opaque_noise(4, 5, 3)
    texture, neighbour = Texture.from_array(before), show(director, Texture.from_array(before[:, :9]), (0, 40))
    part = show(director, texture.region(2, 1, 12, 8).region(1, 2, 7, 5))
    director.step()
    assert np.array_equal(pixels_of(director, part)[..., :3], before[3:8, 3:10])
    texture.update(after)
    texture.region(4, 4, 5, 4).update(patch)
    after[4:8, 4:9] = patch
    director.step()
    assert np.array_equal(pixels_of(director, part)[..., :3], after[3:8, 3:10])
    assert np.array_equal(pixels_of(director, neighbour)[..., :3], before[:, :9])


def test_a_page_that_grows_loses_nothing(director):
    for number in range(10):  # four fill a layer
        show(director, Texture.from_array(np.full((1024, 1024), 20 * number, np.uint8)), (4 * number, 0))
        if number % 3 == 0:
            assert drawn(director)[0, : 4 * number + 4 : 4, 0].tolist() == list(range(0, 20 * number + 1, 20))
    assert director.stats.draw_calls == 1


def test_a_released_texture_never_shows_in_its_successors_place(open_director):
    director = open_director(skip_frames=True)
    sprite = show(director, Texture.from_array(np.zeros((8, 8))))
    drawn(director)
    os.kill(director.render_pid, signal.SIGSTOP)
    try:
        for seed in range(20):
            sprite.texture = Texture.from_array(opaque_noise(8, 8, seed))
            director.step()
    finally:
        os.kill(director.render_pid, signal.SIGCONT)
    assert np.array_equal(pixels_of(director, sprite)[..., :3], opaque_noise(8, 8, 19))


@pytest.mark.gl
def test_unused_files_leave_the_gpu_when_purged(director, tmp_path):
    def held():
        drawn(director)
        return director.stats.textures, director.stats.gl_objects

    Texture.purge_unused()
    kept = show(director, Texture.from_array(opaque_noise(8, 8)))
    before, level = held(), director.scene.add(Node())
    for width in (8, 30, 1100, 1200):
        Image.fromarray(opaque_noise(4, width)).save(path := tmp_path / f"{width}.png")
        assert level.add(Sprite(path)).texture is Texture.load(path)
    assert held() == (before[0] + 4, before[1] + 2)
    level.detach()
    del level
    gc.collect()
    assert held()[0] == before[0] + 4
    Texture.purge_unused()
    assert held() == before
    assert np.array_equal(pixels_of(director, kept)[..., :3], opaque_noise(8, 8))


@pytest.mark.gl
def test_a_large_file_holds_up_no_frame(open_director, tmp_path):
    director, path = open_director(skip_frames=True), tmp_path / "slow.png"
    pixels = np.tile(opaque_noise(100, 100), (30, 30, 1))
    Image.fromarray(pixels).save(path, compress_level=1)
    show(director, path)
    director.scene.add(CustomDraw("tests.support.custom_classes:Witness", {"log": str(tmp_path / "log")}))
    assert np.array_equal(drawn(director)[::-1, :, :3], pixels[-64:, :64])
    # Any other file that finishes loading draws the frame again too.
    assert list(dict.fromkeys((tmp_path / "log").read_text().split())) == ["0", str(pixels[-1, 0, 0])]


def test_the_files_of_one_director_do_not_follow_it_to_the_next(open_director, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "used once.png")
    counts = []
    for paths in ([], [tmp_path / "used once.png"], []):
        director = open_director()
        for path in paths:
            director.scene.add(Sprite(path)).detach()
        drawn(director)
        counts.append(director.stats.textures)
    assert counts == [counts[0], counts[0] + 1, counts[0]]


def test_a_file_that_was_resized_between_directors_loads_anew(open_director, tmp_path):
    kept = []
    for side in (20, 40):
        director, art = open_director(), opaque_noise(side, side)
        Image.fromarray(art).save(tmp_path / "art.png")
        kept.append(show(director, tmp_path / "art.png"))
        director.step()
        assert np.array_equal(pixels_of(director, kept[-1])[..., :3], art)
