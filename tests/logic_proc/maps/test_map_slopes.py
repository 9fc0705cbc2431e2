"""Slopes, one-way platforms and arrays of boxes."""

import copy

import numpy as np
import pytest

from tandem2d import Texture, Tile, TileMap
from tests.support.tiled_files import element, layer, save_map, tileset

WALL, RAMP, SHELF, GENTLE, SLAB, GRASS = range(1, 7)
DOWN = RAMP | Tile.FLIP_X
SHAPES = {RAMP: [(0, 0), (8, 0), (8, 8)], GENTLE: [(8, 3), (8, 0), (0, 0)], SLAB: [(1, 0), (6, 0), (6, 3), (1, 3)]}
HILL = [[0] * 9, [0, 0, 0, RAMP, WALL, DOWN, 0, 0, 0], [0, 0, RAMP, WALL, WALL, WALL, DOWN, 0, 0], [WALL] * 9]


def level_of(ids):
    pictures = [Texture.from_array(np.zeros((8, 8), np.uint8))] * 6
    return TileMap.from_array(ids, pictures, solid=[WALL], one_way=[SHELF], shapes=SHAPES)


@pytest.mark.parametrize("speed", [0.37, 2, -1.3, -7])
@pytest.mark.parametrize("width", [3, 11])
def test_a_box_walks_over_a_hill_with_its_feet_on_the_ground(speed, width):
    level, box = level_of(HILL), (1 if speed > 0 else 58, 8, width, 5)
    for _ in range(int(57 / abs(speed))):
        moved = level.slide(box, (speed, -0.1))
        box = moved.rect
        assert moved.bottom and moved.offset.x == speed and not (moved.left or moved.right)
        assert box.y == pytest.approx(np.clip(min(box.right - 8, 64 - box.left), 8, 24))


def test_a_steep_slope_a_ceiling_and_a_wall_stop_a_climb():
    assert level_of(HILL).slide((1, 8, 3, 5), (30, -1), max_slope=40).rect == pytest.approx((13, 8, 3, 5))
    assert level_of(HILL).slide((1, 8, 3, 5), (30, -1), max_slope=45).rect == pytest.approx((31, 24, 3, 5))
    roofed = level_of([[WALL] * 9, *HILL[1:]]).slide((1, 8, 3, 5), (500, 0))
    assert roofed.rect == pytest.approx((24, 19, 3, 5)) and roofed.right.id == WALL
    walled = level_of([[0, 0, 0, WALL], [0, RAMP, WALL, WALL]]).slide((0, 0, 3, 5), (500, 0))
    assert walled.rect == pytest.approx((21, 8, 3, 5))
    with pytest.raises(ValueError, match="max_slope"):
        level_of(HILL).slide((1, 8, 3, 5), (1, 1), max_slope=90)


def test_a_platform_holds_only_from_above():
    level = level_of([[0, SHELF, 0]])
    assert level.slide((9, 20, 3, 3), (0, -50)).rect.y == 8
    assert level.slide((9, 20, 3, 3), (0, -50), drop=True).rect.y == -30
    for box, offset in ((9, -9, 3, 3), (0, 50)), ((0, 2, 3, 9), (50, 0)), ((9, 7, 3, 3), (0, -50)):
        assert level.slide(box, offset).offset == offset


def test_tiled_says_what_is_one_way(tmp_path):
    mark = element("properties", element("property", name="one_way", type="bool", value="true"))
    level = TileMap.load(
        save_map(tmp_path, (1, 1), tileset(tmp_path, (8, 8), element("tile", mark, id=0)), layer([[1]]))
    )
    assert level.slide((1, 20, 2, 2), (0, -30)).bottom and not level.slide((1, -9, 2, 2), (0, 30)).top


def test_every_change_to_a_map_counts_at_once():
    level = level_of({"back": [[0, 0, GRASS, 0]], "front": [[0, 0, 0, 0]]})
    back, front = level.layers.values()

    def reach(of=level):
        alone = of.slide((0, 2, 1, 1), (99, 0)).rect.right
        assert of.slide_many([(0, 2, 1, 1)], (99, 0)).rects[0, 0] + 1 == alone
        return alone

    assert reach() == 100
    for thing, name, value, expected in [
        (front, "array", [[0, 0, 0, WALL]], 24),
        (level.tiles[GRASS], "solid", True, 16),
        (level.tiles[GRASS], "solid", False, 24),
        (back, "solid", True, 16),
        (back, "x", 3, 19),
        (back, "scale", 0.5, 11),
        (back, "one_way", True, 24),
    ]:
        setattr(thing, name, value)
        assert reach() == expected
    twin = copy.deepcopy(level)
    front[1, 0] = WALL
    assert (reach(), reach(twin)) == (8, 24)
    front.detach()
    assert reach() == 100


@pytest.mark.parametrize("kinds", [[WALL, SHELF, SLAB, GRASS], [WALL, RAMP, DOWN, GENTLE, RAMP | Tile.FLIP_Y, SHELF]])
def test_many_boxes_go_where_each_would(kinds):
    rng = np.random.default_rng(0)
    level = level_of({name: rng.choice(kinds, (12, 14)) * (rng.random((12, 14)) < 0.15) for name in "ab"})
    level.layers["b"].position = 2.5, -3
    boxes = np.c_[rng.integers(-10, 120, (400, 2)), rng.integers(1, 14, (400, 2))]
    for _ in range(4):
        offsets = rng.uniform(-1, 1, (400, 2)) * rng.choice([0, 3, 10, 200], (400, 2))
        drops = rng.random(400) < 0.3
        many = level.slide_many(boxes, offsets, drop=drops)
        each = [level.slide(box, offset, drop=drop) for box, offset, drop in zip(boxes, offsets, drops, strict=True)]
        np.testing.assert_allclose(many.rects, [one.rect for one in each], atol=1e-9)
        np.testing.assert_allclose(many.offsets, [one.offset for one in each], atol=1e-9)
        assert np.transpose(many[2:]).tolist() == [[tile.id if tile else 0 for tile in one[2:]] for one in each]
        assert all(side.any() for side in many[2:])
        boxes = many.rects


def test_arrays_of_the_wrong_kind_are_named():
    level = level_of(HILL)
    assert level.slide_many([], []).rects.shape == (0, 4)
    for rects, offsets, cause in (
        ([1, 2], (0, 0), "rects"),
        ([[0] * 4], [1] * 3, "offsets"),
        ([[np.nan] * 4], (0, 0), "finite"),
    ):
        with pytest.raises(ValueError, match=cause):
            level.slide_many(rects, offsets)
