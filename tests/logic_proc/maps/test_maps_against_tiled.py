"""Maps look as Tiled's own rasteriser draws them."""

import numpy as np
import pytest

from tandem2d import AssetError, ObjectLayer, TileMap
from tests.support.tiled_files import (
    art,
    drawn,
    element,
    infinite_layer,
    layer,
    picture,
    random_ids,
    rasterised,
    run_tool,
    save_map,
    shown,
    tileset,
)

pytestmark = pytest.mark.pictures

SQUARE_FLAGS, HEX_HALF_TURNS = range(0, 16, 2), (0, 3, 4, 7, 8, 11, 12, 15)
GRIDS = {
    **{order: {"renderorder": order} for order in ("right-down", "right-up", "left-down", "left-up")},
    "isometric": {"orientation": "isometric"},
    **{
        f"{kind} {axis} {index}": {"orientation": kind, "staggeraxis": axis, "staggerindex": index, "hexsidelength": 2}
        for kind in ("staggered", "hexagonal")
        for axis in "xy"
        for index in ("odd", "even")
    },
}


def flags_of(grid):
    return {"hexagonal": HEX_HALF_TURNS}.get(grid.split()[0], SQUARE_FLAGS)


@pytest.fixture
def difference(open_director, tmp_path):
    """By pixel. Tiled's picture may be longer, by what layers are moved right and down."""

    def measure(path):
        ours = drawn(open_director, path)
        return np.abs(rasterised(path, tmp_path)[: len(ours), : ours.shape[1]].astype(int) - ours).max(axis=2)

    return measure


@pytest.mark.parametrize("grid", GRIDS)
def test_every_orientation_flip_and_overlap_across_chunks(grid, tmp_path, open_director):
    large = tileset(tmp_path, (22, 14), element("tileoffset", x=-5, y=3), name="large", firstgid=7, holes=0.8)
    ids = random_ids(75, 45, flags_of(grid), kinds=12)
    sheet = tileset(tmp_path, (8, 6), margin=2, spacing=1)
    path = save_map(tmp_path, (75, 45), sheet, large, layer(ids), cell=(8, 6), **GRIDS[grid])
    np.testing.assert_array_equal(drawn(open_director, path), rasterised(path, tmp_path))


@pytest.mark.parametrize("grid", ["right-down", "isometric", "staggered y even", "hexagonal x odd"])
def test_infinite_maps(grid, tmp_path, open_director):
    chunks = {at: random_ids(16, 16, seed=seed) for seed, at in enumerate([(-32, -16), (-16, 0), (0, 0), (0, 16)])}
    layers = infinite_layer(chunks), infinite_layer({(16, 0): random_ids(16, 16)}, "more"), infinite_layer({}, "empty")
    # The rasteriser crops an infinite isometric map, unless its stated height happens to suit its chunks.
    path = save_map(tmp_path, (4, 16), tileset(tmp_path, (8, 12)), *layers, infinite=1, **GRIDS[grid])
    np.testing.assert_array_equal(drawn(open_director, path), rasterised(path, tmp_path))


@pytest.mark.parametrize("cell", [(7, 5), (9, 8), (10, 7)])
@pytest.mark.parametrize("grid", ["right-down", "isometric", "staggered x odd", "hexagonal y odd"])
def test_cells_of_odd_sizes(grid, cell, tmp_path, open_director):
    path = save_map(tmp_path, (7, 6), tileset(tmp_path, cell), layer(random_ids(7, 6)), cell=cell, **GRIDS[grid])
    np.testing.assert_array_equal(drawn(open_director, path), rasterised(path, tmp_path))


def test_hexagons_turn_by_sixths(tmp_path, difference):
    ids = np.arange(16).reshape(4, 4) << 28 | 1
    sheet = tileset(tmp_path, (40, 40), holes=0)
    path = save_map(tmp_path, (4, 4), sheet, layer(ids), cell=(60, 60), **GRIDS["hexagonal x odd"])
    # Where a pixel's centre is on the very edge of a slanted texel, either neighbour is right.
    assert np.mean(difference(path) > 0) < 0.02


def test_groups_offsets_tint_opacity_and_hidden_layers(tmp_path, difference):
    ids = [random_ids(9, 7, seed=seed) for seed in range(4)]
    inner = element("group", layer(ids[1], opacity=0.5, offsetx=2), layer(ids[2], visible=0), offsety=3, opacity=0.8)
    outer = element("group", inner, layer(ids[3], tintcolor="#80ff40"), tintcolor="#ffc0e0", offsetx=1, offsety=2)
    path = save_map(tmp_path, (9, 7), tileset(tmp_path, holes=0.6), layer(ids[0]), outer)
    assert difference(path).max() <= 3  # Tiled rounds to 8 bits after each multiplication


def test_image_layers_and_colour_keys(tmp_path, difference):
    key = bytes(art(tmp_path / "back.png", (11, 7), holes=0)[3, 4, :3]).hex()
    image = element("image", source="back.png", trans=key)
    sheet = tileset(tmp_path, holes=0)
    tile_key = bytes(art(tmp_path / "sheet.png", (24, 16), holes=0)[1, 1, :3]).hex()
    path = save_map(
        tmp_path,
        (9, 7),
        sheet.replace("<image ", f'<image trans="{tile_key}" '),
        element("imagelayer", image, repeatx=1, repeaty=1, offsetx=3, offsety=2),
        layer(random_ids(9, 7, kinds=1)),
        element("imagelayer", image, repeatx=1, offsetx=0, offsety=20),
        element("imagelayer", image, repeaty=1, offsetx=30),
        element("imagelayer", image, offsetx=50, offsety=40),
        element("imagelayer", name="no image yet"),
    )
    assert difference(path).max() == 0


def collection(folder, *extras):
    sizes = {0: (8, 8), 3: (6, 18), 4: (20, 10)}
    for index, size in sizes.items():
        art(folder / "art" / f"{index}.png", size, index)
    tiles = (element("tile", element("image", source=f"art/{index}.png"), id=index) for index in sizes)
    return element("tileset", *tiles, *extras, firstgid=1, name="things", tilewidth=20, tileheight=18)


def test_image_collections(tmp_path, difference):
    ids = random_ids(9, 7, SQUARE_FLAGS, kinds=3)
    ids += 2 * (ids & 7 > 1)
    assert difference(save_map(tmp_path, (9, 7), collection(tmp_path), layer(ids))).max() == 0


@pytest.mark.parametrize(
    ("grid", "alignment", "order"),
    [
        ("right-down", "unspecified", "topdown"),
        ("right-down", "topright", "index"),
        ("hexagonal y odd", "center", "topdown"),
        ("isometric", "unspecified", "index"),
    ],
)
def test_tile_objects(grid, alignment, order, tmp_path, difference):
    rng = np.random.default_rng(1)
    objects = [
        element(
            "object",
            id=number + 1,
            gid=rng.integers(1, 7) + (rng.choice(flags_of(grid)) << 28),
            x=2 * rng.integers(50),
            y=2 * rng.integers(50),
            rotation=90 * rng.integers(4),
            visible=int(number % 9 > 0),
            **({"width": 24, "height": 12} if number % 2 else {}),
        )
        for number in range(60)
    ]
    sheet = tileset(tmp_path, (8, 12), element("tileoffset", x=2, y=-3), objectalignment=alignment)
    group = element("objectgroup", *objects, draworder=order, offsetx=3)
    assert difference(save_map(tmp_path, (14, 14), sheet, group, **GRIDS[grid])).max() == 0


@pytest.mark.parametrize("source", ["one sheet", "separate images"])
def test_animated_tiles(source, tmp_path, open_director):
    frames = element(
        "animation", *(element("frame", tileid=at, duration=ms) for at, ms in [(0, 100), (1, 50), (2, 200)])
    )
    if source == "one sheet":
        sheet = tileset(tmp_path, (8, 8), element("tile", frames, id=0))
    else:
        tiles = []
        for index, size in enumerate([(8, 8), (8, 8), (4, 4)]):
            art(tmp_path / f"{index}.png", size, index)
            tiles.append(element("tile", element("image", source=f"{index}.png"), frames * (index == 0), id=index))
        sheet = element("tileset", *tiles, firstgid=1, name="frames", tilewidth=8, tileheight=8)
    thing = element("objectgroup", element("object", id=1, gid=1, x=5, y=20, width=8, height=8))
    path = save_map(tmp_path, (5, 4), sheet, layer(random_ids(5, 4, SQUARE_FLAGS, kinds=2)), thing)
    director, _ = shown(open_director, path)
    for moment in (60, 120, 180, 240, 300, 360):
        expected = rasterised(path, tmp_path, "--advance-animations", str(moment))
        np.testing.assert_array_equal(picture(director, 0.06), expected)


def test_the_json_that_tiled_exports(tmp_path, open_director):
    art(tmp_path / "back.png", (30, 20))
    objects = element("objectgroup", element("object", id=1, gid=1 << 31 | 4, x=9, y=30, width=12, height=18))
    group = element("group", layer(random_ids(9, 7, kinds=1), compression="zlib"), objects, opacity=0.5)
    back = element("imagelayer", element("image", source="back.png"), offsetx=4, offsety=2)
    sheet = tileset(tmp_path, (10, 8), element("tileoffset", x=1, y=2), firstgid=10, margin=1)
    path = save_map(tmp_path, (9, 7), collection(tmp_path), sheet, back, layer(random_ids(9, 7, kinds=1) * 12), group)
    run_tool("tiled", "--export-map", "json", path, tmp_path / "map.json", scratch=tmp_path)
    np.testing.assert_array_equal(drawn(open_director, tmp_path / "map.json"), drawn(open_director, path))


@pytest.mark.parametrize(
    "name",
    [
        "pytiled_parser/layer_tests/all_layer_types/map.tmx",
        "pytiled_parser/layer_tests/infinite_map/map.tmx",
        "tiled/desert.tmx",
        "tiled/hexagonal-mini.tmx",
        "tiled/isometric_grass_and_water.tmx",
        "tiled/isometric_staggered_grass_and_water.tmx",
        "tiled/orthogonal-outside.tmx",
        "tiled/perspective_walls.tmx",
        "tiled/rpg/island.tmx",
        "tiled/sewers.tmx",
    ],
)
def test_real_maps(name, samples, tmp_path, open_director):
    director, tile_map = shown(open_director, samples / "tilemaps" / name)
    hidden = []
    for each in tile_map.layers.values():
        each.parallax = 1, 1  # the rasteriser has no camera
        if isinstance(each, ObjectLayer):  # it marks objects as the editor does
            each.visible = False
            hidden += "--hide-layer", each.name
    ours = picture(director)
    theirs = rasterised(samples / "tilemaps" / name, tmp_path, *hidden)[: len(ours), : ours.shape[1]]
    assert np.abs(theirs.astype(int) - ours).max() <= 2  # translucent pixels round differently


def test_real_maps_that_the_rasteriser_cannot_judge(samples, open_director):
    folder = samples / "tilemaps"
    clones = [
        drawn(open_director, folder / f"pytiled_parser/layer_tests/all_layer_types/map.{x}") for x in ("tmx", "json")
    ]
    np.testing.assert_array_equal(*clones)
    hero = TileMap.load(folder / "tiled/sticker-knight/map/sandbox.tmx").object("hero")
    assert (hero.type, hero.position, hero.node.size) == ("hero", (45, 1440 - 979.5), (128, 160))
    assert TileMap.load(folder / "tiled/forest/forest.tmx").object(39).node.size == (25, 25)
    with pytest.raises(AssetError, match=r"(?s)b64_zstd.map\.tmx.*tile_04\.png: no such file"):
        TileMap.load(folder / "pytiled_parser/layer_tests/b64_zstd/map.tmx")
