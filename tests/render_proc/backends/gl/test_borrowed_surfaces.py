"""A borrowed surface stores only its group's area. A user's GLSL and GL code cannot tell."""

import numpy as np
import pytest

from tandem2d import Clip, CustomDraw, Group, Material, Rectangle, RenderTexture, Sprite
from tests.support.compositor import drawn

SIZE = 250, 200
PLACE = "vec4 effect(vec2 uv) { return vec4(floor(gl_FragCoord.xy) / 255.0, 0, 1); }"


class ClearsAPatch:
    def draw(self, frame):
        from OpenGL import GL  # only in the render process

        GL.glScissor(frame.size[0] - 50, frame.size[1] - 45, 10, 5)
        GL.glClearColor(1, 1, 1, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)


@pytest.fixture(params=["screen", "target"])
def masked(request, open_director):
    """A director, and a clip that shows 20 pixels by 20 from (190, 150)."""
    director = open_director(SIZE)
    parent = director.scene
    if request.param == "target":
        parent = RenderTexture(SIZE)
        director.scene.add(Sprite(parent.texture, anchor=(0, 0)))
    return director, parent.add(Clip(mask=Rectangle((20, 20), position=(200, 160))))


@pytest.mark.parametrize("on_group", [False, True])
def test_a_material_sees_the_coordinates_of_the_whole_surface(masked, on_group):
    director, clip = masked
    clip.add(Group(material=Material(PLACE)) if on_group else Rectangle((900, 900), material=Material(PLACE)))
    expected = np.zeros((200, 250, 2))
    expected[150:170, 190:210] = np.dstack(np.meshgrid(range(190, 210), range(150, 170)))
    assert np.array_equal(drawn(director)[..., :2], expected)


def test_a_custom_draw_may_set_its_own_scissor(masked):
    director, clip = masked
    clip.add(CustomDraw(f"{__name__}:ClearsAPatch"))
    expected = np.zeros((200, 250))
    expected[155:160, 200:210] = 255
    assert np.array_equal(drawn(director)[..., 0], expected)
