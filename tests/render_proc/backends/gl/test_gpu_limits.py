"""A GPU with lower limits than the driver here: going past one is an error, and never a blank picture."""

import importlib

import numpy as np
import pytest

from tandem2d import AssetError, CustomDraw, Group, RendererError, Sprite, SpriteBatch, Texture

pytestmark = pytest.mark.gl


class SmallGpu:
    def draw(self, frame):
        for module in ("pages", "surface", "tables"):
            importlib.import_module(f"render_proc.backends.gl.{module}").limit = frame.params.get


@pytest.fixture
def director(open_director):
    director = open_director((3000, 4), own_process=True)
    director.scene.add(
        CustomDraw(
            f"{__name__}:SmallGpu",
            {"TEXTURE_SIZE": 2048, "TEXTURE_BUFFER_SIZE": 65536},
        )
    )
    director.step()
    director.sync()
    return director


def test_an_image_and_then_a_surface_that_are_too_wide(director):
    wide = director.scene.add(Sprite(Texture.from_array(np.zeros((1, 2049)))))
    with pytest.raises(AssetError, match="too large for this GPU, which takes 2048 a side"):
        director.step()
        director.sync()
    wide.detach()
    director.scene.add(Group(opacity=99)).add(Sprite(Texture.from_array([[255]]), position=(1500, 2), scale=3000))
    with pytest.raises(RendererError, match="3000x4 pixels is too large for this GPU"):
        director.step()
        director.sync()


def test_more_rows_than_a_buffer_texture_takes(director):
    director.scene.add(SpriteBatch(Texture.from_array([[255]]), 70_000))
    with pytest.raises(RendererError, match="too large for this GPU, whose tables take 65,536"):
        director.step()
        director.sync()
