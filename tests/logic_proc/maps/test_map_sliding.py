"""TileMap.slide: boxes against solid tiles."""

import math

import numpy as np
import pytest

from tandem2d import Rect, Texture, TileMap, Vec2
from tests.support.tiled_files import element, layer, save_map, tileset


def walled(ids):
    return TileMap.from_array(ids, [Texture.from_array(np.zeros((4, 4)))] * 2, solid=[1])


def test_a_slide_ends_where_walking_pixel_by_pixel_does():
    rng = np.random.default_rng(0)
    level = walled(rng.choice(3, (12, 12), p=(0.7, 0.12, 0.18)))
    boxes = (Rect(*rng.integers(-4, 48, 2), *rng.integers(1, 7, 2)) for _ in range(400))
    stops = set()
    for start in (box for box in boxes if not level.solid_tiles(box)):
        offset, box, stopped = rng.integers(-20, 21, 2), list(start), set()
        for axis, sides in enumerate((("left", "right"), ("bottom", "top"))):
            for _ in range(abs(offset[axis])):
                box[axis] += np.sign(offset[axis])
                if level.solid_tiles(box):
                    box[axis] -= np.sign(offset[axis])
                    stopped.add(sides[int(offset[axis] > 0)])
                    break
        moved = level.slide(start, offset)
        assert (moved.rect, moved.offset) == (tuple(box), (box[0] - start.x, box[1] - start.y))
        assert {side for side in ("left", "right", "bottom", "top") if getattr(moved, side)} == stopped
        stops |= stopped
    assert len(stops) == 4


def test_rounding_neither_snags_a_box_on_a_seam_nor_lets_it_through():
    level, rng = walled([[0] * 9 + [1]] * 9 + [[1] * 10]), np.random.default_rng(1)
    for width, x, y in rng.uniform((0.1, 0, 5), (3, 9, 30), (20, 3)):
        for _ in range(90):
            moved = level.slide((x - width / 2, y - width / 3, width, width), (0.47, -0.41))
            x, y = moved.offset + Vec2(x, y)
        assert (x + width / 2, y - width / 3) == pytest.approx((36, 4))
        assert (moved.right.cell[0], moved.bottom.cell[1]) == (9, 9)
        assert level.slide(moved.rect, (0.1, 20)).offset.y == 20


def test_speed_passes_through_nothing_and_a_box_inside_a_tile_can_leave():
    level = walled([[1, 0, 0, 1, 0]])
    assert level.slide((1, 1, 2, 2), (1e12, 0)).rect == (10, 1, 2, 2)
    assert level.slide((5, 1, 0, 0), (-9, 0)).rect == (4, 1, 0, 0)


def test_a_tile_with_collision_shapes_blocks_only_there(tmp_path):
    slab = element("tile", element("objectgroup", element("object", id=1, x=0, y=6, width=3, height=2)), id=0)
    level = TileMap.load(save_map(tmp_path, (1, 1), tileset(tmp_path, (8, 8), slab), layer([[1]])))
    assert level.slide((1, 20, 2, 2), (0, -30)).rect.y == 2
    assert level.slide((4, 20, 2, 2), (0, -30)).rect.y == -10


@pytest.mark.parametrize("rect", [(0, 0, 1), (5, 0, -4, 1), (math.nan, 0, 1, 1)])
def test_a_bad_rectangle_is_named_when_tiles_are_asked_for(rect):
    with pytest.raises(ValueError, match="rect is a finite"):
        walled([[1]]).solid_tiles(rect)


def test_what_cannot_slide_is_refused(tmp_path):
    for rect, offset in ((0, 0, 1), (1, 1)), ((0, 0, -1, 1), (1, 1)), ((0, 0, 1, 1), (math.nan, 0)):
        with pytest.raises(ValueError, match="finite"):
            walled([[1]]).slide(rect, offset)
    diamonds = TileMap.load(save_map(tmp_path, (1, 1), tileset(tmp_path), layer([[1]]), orientation="isometric"))
    with pytest.raises(ValueError, match="isometric"):
        diamonds.slide((0, 0, 1, 1), (1, 1))
