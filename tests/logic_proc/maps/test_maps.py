"""Using a map: its cells, queries, parallax, and what each costs."""

import copy
import gc
import itertools
import weakref

import numpy as np
import pytest

from tandem2d import Rect, Rectangle, Sprite, Texture, Tile, TileMap
from tests.support.compositor import drawn
from tests.support.tiled_files import art, element, layer, picture, properties, random_ids, save_map, shown, tileset

COLORS = np.array([(0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)], np.uint8)
SHAPES = {
    "orthogonal": {},
    "isometric": {"orientation": "isometric"},
    "staggered x": {"orientation": "staggered", "staggeraxis": "x", "staggerindex": "even"},
    "staggered y": {"orientation": "staggered"},
    "hexagonal x": {"orientation": "hexagonal", "staggeraxis": "x", "hexsidelength": 6},
    "hexagonal y": {"orientation": "hexagonal", "staggerindex": "even", "hexsidelength": 4},
}


def plain_map(ids, size=4, **options):
    return TileMap.from_array(ids, [Texture.from_array(np.tile(c, (size, size, 1))) for c in COLORS[1:]], **options)


def painted(ids, size=4):
    return COLORS[ids].repeat(size, 0).repeat(size, 1)


def test_a_map_from_arrays_has_its_top_row_first_and_its_origin_at_the_bottom_left(open_director):
    below, above = random_ids(70, 40, kinds=3), random_ids(70, 40, kinds=1, seed=1)
    director, tile_map = shown(open_director, plain_map({"ground": below, "roofs": above}))
    assert (tile_map.size, tile_map.world_bounds) == ((280, 160), (0, 0, 280, 160))
    assert list(tile_map.layers) == ["ground", "roofs"]
    np.testing.assert_array_equal(picture(director), painted(np.where(above, above, below)))
    assert director.stats.draw_calls == 1


def test_a_sheet_is_cut_by_rows(tmp_path, open_director):
    pixels = art(tmp_path / "sheet.png", (11, 9), holes=0)[..., :3]
    tile_map = TileMap.from_array([[4, 2 | Tile.FLIP_X]], tmp_path / "sheet.png", (4, 3), margin=1, spacing=1)
    assert list(tile_map.tiles) == [1, 2, 3, 4]
    expected = np.hstack([pixels[5:8, 6:10], pixels[1:4, 6:10][:, ::-1]])
    np.testing.assert_array_equal(picture(shown(open_director, tile_map)[0]), expected)


def test_setting_a_tile_resends_one_chunk_at_most(open_director):
    ids = random_ids(128, 128, kinds=3)
    ids[:, 96:] = 0
    director, tile_map = shown(open_director, plain_map(ids, 1))
    tiles, one_chunk = tile_map.layers["tiles"], 1024 * 28 + 1000
    director.step(0)
    assert director.stats.bytes_sent > 5 * one_chunk
    for (column, row), tile_id in [((0, 0), 1), ((0, 0), 0), ((33, 70), 2), ((127, 127), 3), ((127, 127), 0)]:
        tiles[column, row] = ids[row, column] = tile_id
        np.testing.assert_array_equal(picture(director), painted(ids, 1))
        assert tiles[column, row] == tile_id
        assert director.stats.bytes_sent < one_chunk
    ids[40:50, 40:50] = 2
    tiles.array = ids
    np.testing.assert_array_equal(picture(director), painted(ids, 1))
    assert director.stats.bytes_sent < one_chunk


@pytest.mark.parametrize("shape", SHAPES)
def test_a_map_that_is_set_cell_by_cell_equals_one_that_is_loaded(shape, tmp_path, open_director):
    ids, sheet = random_ids(50, 40, range(16)), tileset(tmp_path, (30, 20), holes=0.8)
    director, full = shown(open_director, save_map(tmp_path, (50, 40), sheet, layer(ids), **SHAPES[shape]))
    expected = picture(director)
    full.detach()
    path = save_map(tmp_path, (50, 40), sheet, layer(0 * ids), **SHAPES[shape])
    tiles = director.scene.add(TileMap.load(path, filter="nearest")).layers["tiles"]
    for row, column in np.random.default_rng(0).permutation(list(np.ndindex(40, 50))):
        tiles[column, row] = ids[row, column]
    np.testing.assert_array_equal(picture(director), expected)


@pytest.mark.parametrize(
    ("cell", "value", "error", "words"),
    [
        ((2, 0), 1, IndexError, "columns are 0 to 1"),
        ((-1, 0), 1, IndexError, "outside the map"),
        ((0.5, 0), 1, TypeError, "two whole numbers"),
        ((0, 0), 4, ValueError, "no tileset has a tile with id 4"),
        ((0, 0), -1, ValueError, "a tile id"),
    ],
)
def test_a_refused_tile_changes_nothing(cell, value, error, words):
    tiles = plain_map([[1, 2]]).layers["tiles"]
    with pytest.raises(error, match=words):
        tiles[cell] = value
    with pytest.raises(ValueError, match="id 9"):
        tiles.array = [[3, 9]]
    with pytest.raises(ValueError, match="read-only"):
        tiles.array[0, 0] = 3
    assert tiles.array.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        ([[1, -1]], "-1 is not a tile id"),
        ([[1.5]], "1.5 is not a tile id"),
        ([1, 2], "rows, columns"),
        ({"a": [[1]], "b": [[1, 1]]}, "one shape"),
        (np.broadcast_to(1, (10**5, 10**5)), "past the limit"),
    ],
)
def test_arrays_that_are_no_map(ids, words):
    with pytest.raises(ValueError, match=words):
        plain_map(ids)


def test_only_what_is_in_view_is_drawn_and_panning_sends_no_tile(director):
    director.scene.add(plain_map(np.ones((300, 300), int), 8))
    for position in [(100, 100), (1000.5, 2000)]:
        director.scene.camera.position = position
        assert (picture(director) == COLORS[1]).all()
    assert director.stats.quads_drawn <= 121
    assert director.stats.bytes_sent < 256


@pytest.mark.parametrize("filter", ["nearest", "linear"])
def test_no_seam_at_any_offset_zoom_or_angle(filter, open_director):
    # A translucent tile shows a gap as darker and an overlap as lighter; its neighbours on the sheet are red.
    sheet = np.tile(np.uint8((255, 0, 0, 255)), (21, 21, 1))
    sheet[7:14, 7:14] = 0, 255, 0, 128
    ids = np.random.default_rng(0).integers(0, 8, (600, 600)) << 29 | 5
    director, rng = open_director((96, 96)), np.random.default_rng(0)
    director.scene.add(TileMap.from_array(ids, Texture.from_array(sheet, filter=filter), 7, position=(0.3, -0.7)))
    camera = director.scene.camera
    for turn in range(60):
        corner_of_chunks = 7 * 32 * rng.integers(3, 16, 2) * (1, -1) + (0, 7 * 600)
        camera.position = corner_of_chunks + (rng.uniform(-1, 1, 2) if turn % 3 else (0.8, -0.2))
        camera.zoom = rng.choice([1, 2, 0.5, 10 ** rng.uniform(-0.8, 1.7)])
        camera.rotation = rng.uniform(0, 360) if turn % 4 == 0 else 0
        assert np.unique(picture(director).reshape(-1, 3), axis=0).tolist() == [[0, 128, 0]]


def test_an_animation_sends_no_tile_and_stops_with_its_map(tmp_path, open_director):
    frames = element("animation", element("frame", tileid=1, duration=100), element("frame", tileid=2, duration=100))
    sheet = tileset(tmp_path, (8, 8), element("tile", frames, id=0), holes=0)
    director, tile_map = shown(open_director, save_map(tmp_path, (40, 40), sheet, layer(np.ones((40, 40), int))))
    first = picture(director)
    picture(director, 0.05)
    idle = director.stats.bytes_sent
    assert (picture(director, 0.05) != first).any()
    assert idle < director.stats.bytes_sent < idle + 200
    np.testing.assert_array_equal(picture(director, 0.1), first)
    tile_map.paused = True
    np.testing.assert_array_equal(picture(director, 0.1), first)


def outline_holds(tile_map, side, cell, point):
    """Whether a point is inside a cell's polygon, by the sign of each edge's cross product."""
    x, y, width, height = tile_map.cell_rect(cell)
    level, upright = side
    half = [(width, upright), (level, height), (-level, height), (-width, upright)]
    corners = np.array(half + [(-a, -b) for a, b in half]) / 2 + (x + width / 2, y + height / 2)
    edges, to_point = np.roll(corners, -1, 0) - corners, point - corners
    return (edges[:, 0] * to_point[:, 1] >= edges[:, 1] * to_point[:, 0]).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_points_and_rectangles_find_their_cells(shape, tmp_path):
    path = save_map(tmp_path, (4, 5), tileset(tmp_path), layer(np.ones((5, 4), int)), cell=(16, 12), **SHAPES[shape])
    tile_map, rng = TileMap.load(path), np.random.default_rng(0)
    side = {"orthogonal": (16, 12), "hexagonal x": (6, 0), "hexagonal y": (0, 4)}.get(shape, (0, 0))
    cells = list(itertools.product(range(4), range(5)))
    for point in rng.uniform(-5, np.add(tile_map.size, 5), (100, 2)):
        expected = next((cell for cell in cells if outline_holds(tile_map, side, cell, point)), None)
        assert tile_map.cell_at(point) == expected
        assert getattr(tile_map.tile_at(point), "cell", None) == expected
    for x, y, width, height in rng.integers((-9, -9, 1, 1), (*tile_map.size, 25, 25), (15, 4)).tolist():
        samples = itertools.product(np.arange(x + 0.01, x + width, 0.2475), np.arange(y + 0.01, y + height, 0.2475))
        expected = {tile_map.cell_at(point) for point in samples} - {None}
        assert {placed.cell for placed in tile_map.layers["tiles"].tiles_in((x, y, width, height))} == expected


def test_tile_at_gives_the_highest_visible_tile_wherever_its_layer_is():
    tile_map = plain_map({"ground": [[1, 1], [1, 0]], "top": [[2 | Tile.FLIP_Y, 0], [0, 0]]}, position=(500, 500))
    found = tile_map.tile_at((0, 4))
    assert (found.id, found.flags, found.cell, found.rect) == (2, Tile.FLIP_Y, (0, 0), (0, 4, 4, 4))
    assert [tile_map.tile_at(point) for point in [(5, 1), (8, 5), (-1, 1), (np.nan, 0)]] == [None] * 4
    found.layer.x = 4
    assert (tile_map.tile_at((1, 5)).id, tile_map.tile_at((5, 5)).rect) == (1, (4, 4, 4, 4))
    found.layer.visible = False
    assert tile_map.tile_at((5, 5)).id == 1


def test_what_is_solid(tmp_path):
    shape = element("objectgroup", element("object", id=1, x=0, y=6, width=3, height=2))
    kinds = [properties(solid=True), shape, shape + properties(solid=False), properties(slippery=True)]
    sheet = tileset(tmp_path, (8, 8), *(element("tile", kind, id=at) for at, kind in enumerate(kinds)))
    walls = layer([[0, 0, 0, 0, 4]], properties(solid=True), name="walls", visible=0)
    tile_map = TileMap.load(save_map(tmp_path, (5, 1), sheet, layer([[1, 2 | Tile.FLIP_X, 3, 4, 0]]), walls))
    solid = tile_map.solid_tiles((-1e9, -1e9, 2e9, 2e9))
    assert [(placed.layer.name, placed.cell) for placed in solid] == [
        ("tiles", (0, 0)),
        ("tiles", (1, 0)),
        ("walls", (4, 0)),
    ]
    assert solid[1].outlines == [[(16, 0), (13, 0), (13, 2), (16, 2)]]
    assert tile_map.solid_tiles(Rect(0, 8, 40, 5)) == []  # standing on them
    assert [placed.id for placed in plain_map([[1, 2, 3]], solid=[2]).solid_tiles((0, 0, 12, 4))] == [2]


def test_parallax_follows_the_camera_in_the_same_frame(tmp_path, director):
    pixels = art(tmp_path / "sky.png", (11, 7), holes=0)[..., :3]
    sky = element("imagelayer", element("image", source="sky.png"), name="sky", repeatx=1, repeaty=1, parallaxx=0.5)
    group = element("group", sky, parallaxx=0.5, parallaxy=0)
    path = save_map(tmp_path, (8, 8), group, parallaxoriginx=32, parallaxoriginy=32)
    director.scene.add(TileMap.load(path, filter="nearest"))
    for moved, zoom in [(0, 1), (8, 1), (-40_000, 1), (12, 2), (0, 1)]:
        director.scene.camera.position, director.scene.camera.zoom = (32 + moved, 32 + 3 * moved), zoom
        seen = np.arange(64) // zoom + 32 - 32 // zoom
        np.testing.assert_array_equal(picture(director), pixels[np.ix_(seen % 7, (seen + moved // 4) % 11)])


def test_children_of_a_layer_are_drawn_over_its_tiles_and_under_the_next_layer(open_director):
    director, tile_map = shown(open_director, plain_map({"ground": [[0, 0]], "roofs": [[0, 2]]}))
    tile_map.layers["ground"].add(Sprite(Texture.from_array(painted([[3, 3]])), anchor=(0, 0)))
    tile_map.layers["ground"].array = 1
    np.testing.assert_array_equal(picture(director), painted([[3, 2]]))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_cells_of_its_own_and_a_dropped_map_is_freed(duplicate, open_director):
    director, original = open_director((8, 4)), plain_map([[1, 2]])
    clone = director.scene.add(duplicate(original))
    clone.layers["tiles"][0, 0] = 3
    assert original.layers["tiles"][0, 0] == 1
    gone, original = weakref.ref(original), None
    gc.collect()
    assert gone() is None
    np.testing.assert_array_equal(picture(director), painted([[3, 2]]))


@pytest.mark.parametrize("duplicate", [lambda level: level, copy.deepcopy])
def test_a_layers_tiles_are_its_own_picture_and_not_a_child(director, duplicate):
    def middle():
        return drawn(director)[32, 32, :3].tolist()

    level = director.scene.add(duplicate(plain_map([[1, 0]], size=64)))
    tiles = level.layers["tiles"]
    hero = tiles.add(Rectangle((8, 8), position=(32, 32)))
    tiles.y_sort = True
    assert middle() == [255, 255, 255] and tiles.children == (hero,)
    hero.z = -1
    assert middle() == [255, 0, 0]
    director.scene.add(Rectangle((500, 500), color=(9, 9, 9)))
    assert middle() == [9, 9, 9]
    tiles.global_z = 1
    assert middle() == [255, 0, 0]


def test_a_chunk_that_is_made_later_takes_the_layers_global_z(director):
    tiles = director.scene.add(plain_map([[0]], size=64)).layers["tiles"]
    director.scene.add(Rectangle((500, 500)))
    tiles.global_z = 1
    tiles[0, 0] = 2
    assert drawn(director)[32, 32, :3].tolist() == [0, 255, 0]


def test_a_tiles_texture_cannot_be_replaced():
    texture = Texture.from_array([[255]])
    with pytest.raises(AttributeError, match="texture"):
        TileMap.from_array([[1]], [texture]).tiles[1].texture = texture
