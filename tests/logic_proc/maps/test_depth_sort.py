"""Tiles sorted with what walks among them."""

import copy

import numpy as np
import pytest

from tandem2d import Rectangle, TileMap
from tests.support.tiled_files import layer, picture, properties, random_ids, save_map, shown, tileset

GRIDS = [{}, {"orientation": "isometric"}, {"orientation": "staggered", "staggeraxis": "x"}]


@pytest.mark.parametrize("grid", GRIDS)
def test_sorting_alone_changes_no_pixel(tmp_path, open_director, grid):
    path = save_map(tmp_path, (7, 5), tileset(tmp_path, (12, 20)), layer(random_ids(7, 5)), **grid)
    director, level = shown(open_director, path)
    before = picture(director)
    for sorts in True, False, True:
        level.layers["tiles"].depth_sort = sorts
        np.testing.assert_array_equal(picture(director), before)
    director.scene.add(copy.deepcopy(level))
    level.detach()
    np.testing.assert_array_equal(picture(director), before)
    assert level.layers["tiles"].children == ()


@pytest.mark.parametrize("grid", GRIDS[:2])
def test_a_hero_passes_behind_a_tree_that_is_planted_later(tmp_path, open_director, grid):
    trees = layer(np.zeros((5, 5), int), properties(depth_sort=True))
    path = save_map(tmp_path, (5, 5), tileset(tmp_path, (8, 20), holes=0), trees, **grid)
    director, level = shown(open_director, TileMap.load(path, filter="nearest"))
    cell = level.cell_rect((3, 3))
    foot = cell.center.y if grid else cell.bottom
    hero = level.layers["tiles"].add(Rectangle((4, 6), anchor=(0.5, 0), x=cell.center.x, color=(255, 0, 0)))
    level.layers["tiles"][3, 3] = 1
    for above, seen in (-2, 24), (0, 24), (1, 0), (5, 0):
        hero.y = foot + above
        assert (picture(director) == (255, 0, 0)).all(axis=2).sum() == seen
