"""Embedded ICC profiles, against values worked out from their matrices and curves."""

import numpy as np
import pytest
from PIL import Image, ImageCms

from tandem2d import Sprite, Texture
from tests.logic_proc.resources.test_saved_again import tile_map
from tests.support import picture_files
from tests.support.picture_files import P3_PRIMARIES, SRGB_PRIMARIES, pixels_of, rgb_profile

NOISE = np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8)


@pytest.mark.parametrize("suffix", ["png", "tiff", "webp"])
def test_wide_gamut_is_drawn_in_srgb_unless_it_is_data(director, tmp_path, suffix):
    stored, path = (200, 100, 50), tmp_path / f"a.{suffix}"
    Image.new("RGB", (4, 4), stored).save(path, icc_profile=rgb_profile(P3_PRIMARIES), lossless=True)
    light = ((np.array(stored) / 255 + 0.055) / 1.055) ** 2.4 @ P3_PRIMARIES @ np.linalg.inv(SRGB_PRIMARIES)
    director.scene.add(Sprite(path, position=(10, 32)))
    director.scene.add(Sprite(Texture.load(path, convert_colors=False), position=(20, 32)))
    director.step()
    shown = director.screenshot()[32, :, :3]
    assert np.allclose(shown[10], 255 * (1.055 * light ** (1 / 2.4) - 0.055), atol=1)
    assert tuple(shown[20]) == stored


@pytest.mark.parametrize(
    "profile",
    [
        None,
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
        rgb_profile(SRGB_PRIMARIES),
        rgb_profile(P3_PRIMARIES)[:150],
        picture_files.cmyk_profile(),
        picture_files.grey_profile(),
    ],
    ids=["untagged", "sRGB", "another sRGB", "damaged", "for inks", "for grey"],
)
def test_other_images_keep_their_exact_values(tmp_path, profile):
    Image.fromarray(NOISE).save(tmp_path / "a.png", icc_profile=profile)
    assert np.array_equal(pixels_of(Texture.load(tmp_path / "a.png")), NOISE)


@pytest.mark.parametrize(("mode", "value", "alpha"), [("L", 128, 255), ("LA", (128, 9), 9), ("I;16", 0x8080, 255)])
def test_linear_grey_is_brightened_and_keeps_its_alpha(tmp_path, mode, value, alpha):
    Image.new(mode, (2, 2), value).save(tmp_path / "a.png", icc_profile=picture_files.grey_profile())
    assert np.allclose(pixels_of(Texture.load(tmp_path / "a.png")), (188, 188, 188, alpha), atol=1)


@pytest.mark.parametrize("suffix", ["jpg", "tiff"])
def test_inks_print_as_the_profile_says(tmp_path, suffix):
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(
        path := tmp_path / f"a.{suffix}", icc_profile=picture_files.cmyk_profile()
    )
    assert np.allclose(pixels_of(Texture.load(path)), (119, 119, 119, 255), atol=2)
    assert np.allclose(pixels_of(Texture.load(path, convert_colors=False)), (0, 255, 255, 255), atol=2)


def test_a_tilesets_colour_key_means_the_stored_colour(director, tmp_path):
    picture = Image.new("RGB", (8, 8), (200, 100, 50))
    picture.putpixel((3, 3), (255, 255, 255))
    picture.save(tmp_path / "a.png", icc_profile=rgb_profile(P3_PRIMARIES))
    director.scene.add(tile_map(tmp_path / "a.png", 8, 'trans="c86432"'))
    director.step()
    assert director.screenshot()[..., :3].any(axis=2).sum() == 1
