"""Animated GIF, APNG and WebP, against what their specifications and browsers show."""

import numpy as np
import pytest
from PIL import Image

from tandem2d import AssetError, Atlas, Sprite
from tests.support import picture_files
from tests.support.picture_files import BLUE, CLEAR, GREEN, RED, animation, apng, fuzz, gif, pixels_of

FORMS = "GIF", "PNG", "WEBP"


@pytest.fixture
def load(tmp_path):
    def load_content(content):
        (tmp_path / "clip.bin").write_bytes(content)
        return Atlas.load(tmp_path / "clip.bin")

    return load_content


def rows(atlas):
    return [[tuple(each) if each[3] else CLEAR for each in pixels_of(frame)[0].tolist()] for frame in atlas.values()]


@pytest.mark.parametrize("form", FORMS)
def test_frames_play_for_their_durations(director, load, form):
    atlas = load(animation(form, [RED, GREEN, BLUE], [50, 10, 300]))
    assert (list(atlas), atlas["2"].size) == (["0", "1", "2"], (4, 4))
    assert atlas.animations["all"].durations == pytest.approx((0.05, 0.1, 0.3))
    director.scene.add(Sprite(atlas["0"], position=(32, 32))).run(atlas.animations["all"])
    for seconds, color in (0.02, RED), (0.1, GREEN), (0.1, BLUE):
        director.step(seconds)
        assert (director.screenshot()[30:34, 30:34] == color).all()


def test_a_gif_is_cleared_to_nothing_and_restored(load):
    frames = [(0, [RED] * 3, 1, 5), (0, [GREEN], 2, 5), (1, [BLUE, CLEAR], 3, 5), (2, [GREEN, GREEN], 0, 5)]
    shown = [[RED] * 3, [GREEN, RED, RED], [CLEAR, BLUE, RED], [CLEAR, RED, GREEN]]
    assert rows(load(gif((3, 1), frames))) == shown
    assert rows(load(gif((2, 1), [(1, [RED], 3, 5), (0, [BLUE], 0, 5)])[:-1])) == [[CLEAR, RED], [BLUE, CLEAR]]


@pytest.mark.parametrize("poster", [None, [GREEN] * 3])
def test_an_apng_blends_over_or_replaces(load, poster):
    half = (0, 0, 255, 128)
    frames = [
        (0, [RED, CLEAR, RED], 0, 0, 50),
        (0, [half, half], 2, 1, 50),
        (0, [half], 1, 0, 50),
        (1, [BLUE], 0, 1, 50),
    ]
    shown = [[RED, CLEAR, RED], [(127, 0, 128, 255), half, RED], [half, CLEAR, RED], [CLEAR, BLUE, RED]]
    assert rows(load(apng((3, 1), frames, poster))) == shown


@pytest.mark.parametrize("form", FORMS)
def test_a_still_image_is_one_frame(load, form):
    assert rows(load(animation(form, [GREEN], 0))) == [[GREEN] * 4]


@pytest.mark.parametrize("form", ["PNG", "WEBP"])
def test_every_frame_follows_the_colour_profile(load, form):
    profile = picture_files.rgb_profile(picture_files.SRGB_PRIMARIES, picture_files.LINEAR)
    atlas = load(animation(form, [(128, 0, 0), (0, 128, 0)], 50, icc_profile=profile))
    assert np.allclose(np.array(rows(atlas))[:, 0], [(188, 0, 0, 255), (0, 188, 0, 255)], atol=1)


def test_frames_keep_their_own_palettes(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (5, 17, 15, 3), np.uint8)
    first, *rest = [Image.fromarray(each).quantize(255) for each in noise]
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest)
    for frame, source in zip(Atlas.load(tmp_path / "a.gif").values(), [first, *rest], strict=True):
        assert np.array_equal(pixels_of(frame), source.convert("RGBA"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gif((8000, 8000), [(0, [RED], 0, 5)] * 2), "limit is 67,108,864 pixels"),
        (gif((65535, 65535), [(0, [RED], 0, 5)]), "too large"),
        (gif((1, 1), [(0, [RED], 0, 5)] * 10_001), "limit of 10,000 frames"),
        (gif((1, 1), []), "no frames"),
        (apng((1, 1), [(1, [RED], 0, 0, 5)]), "outside the image"),
        *((animation(form, [RED, GREEN], 50)[:-15], "cut short|its 2 frames") for form in FORMS),
    ],
    ids=range(8),
)
def test_a_bomb_or_a_damaged_file_is_refused(load, content, cause):
    with pytest.raises(AssetError, match=rf"clip\.bin.*({cause})"):
        load(content)


@pytest.mark.parametrize("form", FORMS)
def test_fuzzed_files_load_or_are_refused(tmp_path, form):
    assert fuzz(tmp_path / "clip.bin", animation(form, [RED, CLEAR, BLUE], 50), Atlas.load) > 50
