"""Arrays of every layout as textures, and updates of whole textures and of parts."""

import numpy as np
import pytest
from PIL import Image

from tandem2d import Sprite, Texture

RGBA = np.random.default_rng(0).integers((0, 0, 0, 255), 256, (6, 8, 4)).astype(np.uint8)
RGB = RGBA[..., :3].copy()
LAYOUTS = {
    "rgba": RGBA,
    "rgb": RGB,
    "one_pixel": RGB[:1, :1],
    "reversed_channels": RGB[..., ::-1],
    "transposed": RGB.swapaxes(0, 1),
    "columns_first": np.asfortranarray(RGBA),
    "read_only": np.frombuffer(RGB.tobytes(), np.uint8).reshape(RGB.shape),
    "grey": RGB[..., 0],
    "one_channel": RGB[..., :1],
    "floats": RGB - 0.25,
}


def shown(director, texture):
    sprite = director.scene.add(Sprite(texture, anchor=(0, 1), position=(0, 64)))
    director.step(0)
    sprite.detach()
    return director.screenshot()[: texture.size[1], : texture.size[0], :3]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_update_shows_the_array(open_director, layout):
    array = LAYOUTS[layout]
    texture = Texture.from_array(np.zeros(array.shape[:2]))
    texture.update(array)
    assert (shown(open_director(background=(9, 9, 9)), texture) == np.atleast_3d(array)[..., :3].round()).all()


def test_a_turned_frame_is_updated_upright_and_a_trimmed_one_is_refused(director):
    sheet = Texture.from_array(np.zeros((12, 12)))
    frame = Texture(sheet.t2d_image, None, (1, 2, 6, 8), turned=True)
    frame.update(RGB)
    assert (shown(director, frame) == RGB).all()
    assert np.count_nonzero(shown(director, sheet).any(axis=2)) == 48
    with pytest.raises(ValueError, match="trimmed"):
        Texture(sheet.t2d_image, None, (0, 0, 8, 6), size=(10, 10)).update(RGB)


@pytest.mark.parametrize("mode", ["P", "CMYK", "RGB"])
def test_a_pillow_image_keeps_its_colours(director, mode):
    picture = Image.new("RGB", (2, 2), (255, 0, 51)).convert(mode)
    director.scene.add(Sprite(Texture.from_array(picture), scale=200))
    director.step()
    assert director.screenshot()[32, 32, :3].tolist() == [255, 0, 51]
