"""A borrowed surface stores only its group's area. A user's GLSL and GL code cannot tell."""

import numpy as np
import pytest

from tandem2d import Clip, ColorMatrix, CustomDraw, Group, Material, Node, Rectangle, RenderTexture, Sprite
from tests.support.compositor import drawn

pytestmark = pytest.mark.gl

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


def test_more_small_groups_than_a_sheet_holds_keep_their_order(open_director):
    director, random = open_director(SIZE), np.random.default_rng(0)
    expected = np.zeros((200, 250, 3))
    for number in range(300):
        (x, y), (wide, high), color = random.integers(0, 180, 2), random.integers(2, 110, 2), random.integers(0, 256, 3)
        box = Rectangle((wide, high), position=(x, y), anchor=(0, 0), color=color.tolist())
        share, parent = 0.8, Group(opacity=204)
        if number % 97 == 70:
            share, parent = 1, Node()
        elif number % 97 == 80:
            share, parent = 1, Clip(mask=Rectangle((900, 900)))
        elif number % 7 == 0:
            parent.material = [ColorMatrix(np.eye(3))] * 3
        director.scene.add(parent).add(box)
        expected[y : y + high, x : x + wide] += share * (color - expected[y : y + high, x : x + wide])
    assert np.abs(drawn(director)[..., :3] - expected).max() <= 2
