"""Region queries skip the exact test for most rows of a large batch. Pairs never do, and so say what is right."""

import numpy as np
import pytest

from tandem2d import (
    Circle,
    CircleBatch,
    LineBatch,
    Rectangle,
    SpriteBatch,
    Texture,
    overlapping_pairs,
    rows_at,
    rows_in_rect,
    rows_within,
)

COUNT = 4000


def sprites(places, sizes, anchor=(0.2, 1)):
    texture = Texture.from_array(np.zeros((2, 3), np.uint8))
    return SpriteBatch(texture, COUNT, positions=places, scales=sizes, rotations=sizes[::-1] * 99, anchor=anchor)


@pytest.mark.parametrize(
    "make",
    [
        lambda places, sizes: CircleBatch(COUNT, positions=places, radii=sizes, stroke=1),
        lambda places, sizes: LineBatch(COUNT, starts=places, ends=places + sizes[::-1, None], widths=sizes),
        sprites,
        lambda places, sizes: sprites(places, sizes, anchor=(2, 0)),
    ],
    ids=["circles", "lines", "sprites", "sprites off their anchors"],
)
@pytest.mark.parametrize(("rotation", "scale", "far"), [(0, 1, 0), (0, (-2, 1), 0), (30, (1, 0.5), 0), (0, 1, 1e6)])
def test_regions_find_what_pairs_find(make, rotation, scale, far):
    rng = np.random.default_rng(0)
    places, sizes = far + rng.uniform(-100, 100, (COUNT, 2)), rng.choice([2, 1, 0.5, 0, -1, np.nan], COUNT)
    places[::50] = np.nan
    batch = make(places, sizes)
    batch.rotation, batch.scale, batch.position = rotation, scale, (5, -7)
    x, y = far + 10.3, far - 20.1
    for size in 3, 20, 70:
        disc, box = Circle(size, position=(x, y)), Rectangle((size, 2 * size), position=(x, y), anchor=(0, 0))
        assert rows_within(batch, (x, y), size).tolist() == overlapping_pairs(batch, disc)[0].tolist()
        assert rows_in_rect(batch, (x, y, size, 2 * size)).tolist() == overlapping_pairs(batch, box)[0].tolist()
    assert len(rows_within(batch, (x, y), 70)) > 200
    for point in far + rng.uniform(-30, 30, (10, 2)):
        assert rows_at(batch, point).tolist() == overlapping_pairs(batch, Circle(1e-6, position=point))[0].tolist()
