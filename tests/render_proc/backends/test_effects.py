"""The named effects: their parameters, and the blur's steps."""

import numpy as np
import pytest

from render_proc.backends.effects import MOST_WEIGHTS, Blur, effect_of
from tandem2d import Blur as BlurMaterial
from tandem2d import Circle, ColorMatrix, Group, ProtocolError, Rectangle, ShaderError, Sprite, Texture
from tests.support.compositor import drawn

pytestmark = pytest.mark.pictures


def fields(effect, passes=1, **uniforms):
    return {"effect": effect, "passes": passes, "uniforms": list(uniforms.items())}


def test_parameters_from_a_trace_are_checked():
    assert effect_of(fields("")) is None
    assert effect_of(fields("blur")) == Blur(0)
    assert np.isfinite(effect_of(fields("color_matrix", offset=[np.inf] * 4)).offset).all()
    for unknown in (fields("bloom"), fields("blur", passes=2)):
        with pytest.raises(ProtocolError, match="no effect"):
            effect_of(unknown)
    for unfit in (fields("blur", radius=[]), fields("blur", size=[1]), fields("color_matrix", weights=[1] * 9)):
        with pytest.raises(ShaderError, match="uniform"):
            effect_of(unfit)


def test_any_radius_has_a_few_weights_that_add_up_to_one():
    for radius in [-np.inf, 0, *np.geomspace(0.01, 1e5, 300), np.inf]:
        weights = Blur(radius).kernel(1.0).weights
        assert len(weights) <= MOST_WEIGHTS
        assert 2 * sum(weights) - weights[0] == pytest.approx(1)


def test_a_uniform_that_does_not_fit_is_reported_and_can_be_mended(director):
    blur = BlurMaterial(2)
    director.scene.add(Group(material=blur)).add(Rectangle((8, 8), position=(32, 32)))
    blurred = drawn(director)
    blur.uniforms["radius"] = 1, 2
    with pytest.raises(ShaderError, match="'radius' takes 1 numbers, not 2"):
        drawn(director)
    assert drawn(director)[..., 0].sum() == 64 * 255
    blur.radius = 2
    assert np.array_equal(drawn(director), blurred)


@pytest.mark.parametrize("radius", [2.5, 5, 10])
def test_a_blurred_line_keeps_its_shape_as_it_moves(open_director, radius):
    director = open_director((128, 4))
    line = Sprite(Texture.from_array(np.full((4, 2), 255)), anchor=(0, 0))
    director.scene.add(Group(material=BlurMaterial(radius))).add(line)
    profiles = []
    for line.x in range(56, 65):
        profiles.append(np.roll(drawn(director)[2, :, 0], -int(line.x)))
    assert np.ptp(profiles, axis=0).max() <= 3


@pytest.mark.parametrize("position", [(150, 101), (3, 196)])
def test_effects_on_a_small_group_are_as_on_one_that_fills_the_screen(open_director, position):
    director = open_director((300, 200), background=(20, 40, 60))
    group = director.scene.add(Group(material=[BlurMaterial(5), ColorMatrix.saturation(0.3), BlurMaterial(1)]))
    group.add(Group(opacity=200)).add(Circle(9, position=position, color=(255, 200, 0)))
    small = drawn(director)
    group.add(Rectangle((900, 900), color=(0, 0, 0, 0)))
    assert small[..., 0].max() > 100
    assert np.abs(small - drawn(director)).max() <= 1


def test_a_colour_matrix_that_adds_alpha_reaches_past_the_content(director):
    matrix = np.eye(4, 5)
    matrix[[1, 3], 4] = 1
    director.scene.add(Group(material=ColorMatrix(matrix))).add(Circle(2))
    assert (drawn(director)[..., 1] == 255).all()
