"""A draw that mixes kinds of quad is cut into stretches, each with only the parts of the shader that it needs."""

import numpy as np
import pytest

from tandem2d import Circle, Polygon, Rectangle, Sprite, Texture, TiledSprite
from tests.support.compositor import drawn


@pytest.mark.gl
def test_large_stretches_get_their_own_calls_and_keep_their_order(open_director):
    director, corner = open_director((320, 320)), {"anchor": (0, 0)}
    add, green = director.scene.add, Texture.from_array([[(0, 255, 0)]])
    add(Rectangle((320, 320), color=(255, 0, 0), **corner))
    add(Sprite(green, scale=310, **corner))
    add(Polygon([(0, 0), (300, 0), (300, 300), (0, 300)], color=(0, 0, 255)))
    add(TiledSprite(green, (290, 290), **corner))
    add(Circle(40, color=(255, 0, 0)))  # these three are small, and share a call
    add(Sprite(green, scale=20, **corner))
    add(Polygon([(0, 0), (10, 0), (10, 10), (0, 10)]))
    at = [315, 305, 295, 100, 24, 15, 5]
    red, lime, blue = 255 * np.eye(3)
    assert np.array_equal(drawn(director)[at, at, :3], [red, lime, blue, lime, red, lime, (255, 255, 255)])
    assert director.stats.draw_calls == 5
