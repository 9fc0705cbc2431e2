"""Reading Tiled's files: what they mean, how people save them, and what is wrong with them."""

import base64
import json
import zlib

import numpy as np
import pytest
import zstandard

from tandem2d import AssetError, Label, Tile, TileMap
from tests.support.tiled_files import art, cell_text, drawn, element, layer, properties, random_ids, save_map, tileset

IDS = random_ids(5, 3, range(16))
SHEET = {"name": "sheet", "image": "sheet.png", "tilewidth": 8, "tileheight": 8}


def save_json(folder, layers, tilesets=({"firstgid": 1, **SHEET},), **more):
    art(folder / "sheet.png", (24, 16))
    content = {"width": 5, "height": 3, "tilewidth": 8, "tileheight": 8, "tilesets": tilesets, "layers": layers}
    (folder / "map.tmj").write_text(json.dumps(content | more))
    return folder / "map.tmj"


@pytest.mark.parametrize("compression", [None, "", "zlib", "gzip", "zstd"])
def test_every_encoding_in_both_formats(compression, tmp_path):
    coded = {"encoding": "base64", "compression": compression, "data": cell_text(IDS, compression)}
    cells = {"data": IDS.ravel().tolist()} if compression is None else coded
    chunk = {"x": -16, "y": 32, "width": 5, "height": 3, "data": cells["data"]}
    common = {"type": "tilelayer", "name": "tiles", "width": 5, "height": 3, **cells}
    for tile_map in (
        TileMap.load(save_map(tmp_path, (5, 3), tileset(tmp_path), layer(IDS, compression=compression))),
        TileMap.load(save_json(tmp_path, [common])),
        infinite := TileMap.load(save_json(tmp_path, [common | {"chunks": [chunk]}], infinite=True)),
    ):
        np.testing.assert_array_equal(tile_map.layers["tiles"].array, IDS)
    assert (infinite.columns, infinite.rows) == (range(-16, -11), range(32, 35))
    assert (infinite.layers["tiles"][-15, 34], infinite.cell_at((9, 1))) == (IDS[2, 1], (-15, 34))


def test_what_old_versions_of_tiled_saved(tmp_path):
    cells = element("data", element("tile", gid=2), element("tile"))
    old_xml = save_map(tmp_path, (2, 1), tileset(tmp_path), element("layer", cells, name="a", width=2, height=1))
    assert TileMap.load(old_xml).layers["a"].array.tolist() == [[2, 0]]
    sheet = {"firstgid": 1, **SHEET, "tiles": {"0": {"type": "ice"}}, "tileproperties": {"1": {"solid": "true"}}}
    old_json = TileMap.load(save_json(tmp_path, [], [sheet], properties={"lives": 3}))
    assert (old_json.properties, old_json.tiles[1].type, old_json.tiles[2].solid) == ({"lives": 3}, "ice", True)


def test_properties_keep_their_types(tmp_path):
    stated = [
        ("int", 3, 3),
        ("float", 2, 2.0),
        ("bool", False, False),
        ("string", "größe", "größe"),
        ("string", "", ""),
        ("color", "#80102030", (16, 32, 48, 128)),
        ("color", "", None),
        ("file", "next/level.tmx", tmp_path / "next" / "level.tmx"),
        ("object", 7, 7),
    ]
    listed = [{"name": str(at), "type": kind, "value": value} for at, (kind, value, _) in enumerate(stated)]
    as_xml = [element("property", **each | {"value": str(each["value"]).lower()}) for each in listed]
    as_xml += element("property", properties(hp=5), name="stats", type="class"), element("property", "a\nb", name="s")
    listed += {"name": "stats", "type": "class", "value": {"hp": 5}}, {"name": "s", "value": "a\nb"}
    expected = {str(at): value for at, (*_, value) in enumerate(stated)} | {"stats": {"hp": 5}, "s": "a\nb"}
    for path in save_map(tmp_path, (1, 1), element("properties", *as_xml)), save_json(tmp_path, [], properties=listed):
        found = TileMap.load(path).properties
        assert found == expected
        assert [type(found[name]) for name in "012"] == [int, float, bool]


def test_objects_are_in_the_maps_space(tmp_path):
    objects = [
        element("object", properties(to="cave"), id=1, name="door", type="exit", x=10, y=20, width=6, height=4),
        element("object", element("ellipse"), id=2, x=10, y=20, width=6, height=4, rotation=90),
        element("object", element("point"), id=3, x=1, y=2),
        element("object", element("polyline", points="0,0 5,5"), id=4, x=10, y=10),
        element("object", id=5, gid=1 | Tile.FLIP_X, x=8, y=80, opacity=0.2),
        element("object", element("text", "Hi", halign="right", fontfamily="Absent"), id=6, x=0, y=0, width=40),
    ]
    sheet = tileset(tmp_path, (8, 8), element("tile", properties(value=5), id=0, type="coin"))
    group = element("group", element("objectgroup", *objects, name="things", offsetx=100), offsety=-20)
    tile_map = TileMap.load(save_map(tmp_path, (10, 10), sheet, group))
    door, ellipse, point, line, coin, text = tile_map.objects
    assert tile_map.object("door") is door is tile_map.layers["things"].objects[0]
    assert (door.type, door.properties, door.position, door.rect) == (
        "exit",
        {"to": "cave"},
        (110, 76),
        (110, 76, 6, 4),
    )
    assert (ellipse.shape, ellipse.rect) == ("ellipse", pytest.approx((106, 74, 4, 6)))
    assert (point.position, line.points) == ((101, 98), ((110, 90), (115, 85)))
    assert (coin.type, coin.properties, coin.rect) == ("coin", {"value": 5}, (108, 20, 8, 8))
    assert (coin.node.world_bounds, coin.node.opacity) == (coin.rect, 51)
    assert isinstance(text.node, Label)
    assert (text.text, text.node.world_bounds.right, text.node.world_bounds.top) == ("Hi", 140, 100)


def test_isometric_objects_are_projected_onto_their_cells(tmp_path):
    square = element("objectgroup", element("object", id=1, x=16, y=8, width=8, height=8))
    floor = element("tile", element("objectgroup", element("object", id=1, x=0, y=0, width=8, height=8)), id=0)
    sheet = tileset(tmp_path, (16, 20), element("grid", orientation="isometric", width=16, height=8), floor)
    path = save_map(tmp_path, (4, 3), sheet, layer(np.ones((3, 4), int)), square, cell=(16, 8), orientation="isometric")
    tile_map = TileMap.load(path)
    square = tile_map.objects[0]
    assert square.rect == tile_map.cell_rect((2, 1))
    assert tile_map.tile_at(square.rect.center).outlines == [list(square.points)]


@pytest.mark.parametrize("template_format", ["xml", "json"])
@pytest.mark.parametrize("map_format", ["xml", "json"])
def test_objects_take_from_their_template_what_they_do_not_state(map_format, template_format, tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    (parts / "own.tsx").write_text(tileset(parts, name="own"))
    base = {"name": "crate", "type": "box", "gid": 2 | Tile.FLIP_Y, "width": 16, "height": 4, "rotation": 90}
    reference = {"firstgid": 1, "source": "own.tsx"}
    listed = [{"name": name, "type": "int", "value": 1} for name in ("hp", "mass")]
    (parts / "crate.t").write_text(
        json.dumps({"type": "template", "tileset": reference, "object": base | {"properties": listed}})
        if template_format == "json"
        else element("template", element("tileset", **reference), element("object", properties(hp=1, mass=1), **base))
    )
    plain = {"id": 1, "template": "parts/crate.t", "x": 3, "y": 4}
    changed = plain | {"id": 2, "name": "big", "width": 30, "rotation": 0}
    if map_format == "json":
        objects = [plain, changed | {"properties": [{"name": "hp", "type": "int", "value": 9}]}]
        path = save_json(tmp_path, [{"type": "group", "layers": [{"type": "objectgroup", "objects": objects}]}])
    else:
        objects = element("objectgroup", element("object", **plain), element("object", properties(hp=9), **changed))
        path = save_map(tmp_path, (5, 3), tileset(tmp_path), element("group", objects))
    first, second = TileMap.load(path).objects
    assert (first.name, first.type, first.size, first.rotation, first.position) == (
        "crate",
        "box",
        (16, 4),
        90,
        (3, 20),
    )
    assert (first.tile.tileset.name, first.tile.index, first.node.flip_y) == ("own", 1, True)
    assert (second.name, second.size, second.rotation, second.properties) == ("big", (30, 4), 0, {"hp": 9, "mass": 1})


def test_a_template_gives_its_shape_and_each_object_its_own_properties(tmp_path):
    stats = {"name": "stats", "type": "class", "value": {"hp": 5}}
    base = {"class": "zone", "polygon": [{"x": 0, "y": 0}, {"x": 4, "y": 2}], "properties": [stats]}
    (tmp_path / "zone.tj").write_text(json.dumps({"type": "template", "object": base}))
    plain = element("object", template="zone.tj")
    changed = element("object", element("polyline", points="0,0\n 1,1 "), template="zone.tj", type="path")
    first, second = TileMap.load(save_map(tmp_path, (1, 1), element("objectgroup", plain, changed))).objects
    assert (first.type, first.shape, first.points) == ("zone", "polygon", ((0, 8), (4, 6)))
    assert (second.type, second.shape, second.points) == ("path", "polyline", ((0, 8), (1, 7)))
    first.properties["stats"]["hp"] = 0
    assert second.properties == {"stats": {"hp": 5}}


def test_parts_of_images_and_tiles_that_fill_their_cell(tmp_path, open_director):
    pixels = art(tmp_path / "all.png", (9, 9), holes=0)[3:5, 2:6, :3]
    tile = element("tile", element("image", source="all.png"), id=0, x=2, y=3, width=4, height=2)
    sets = [
        element("tileset", tile, firstgid=first, tilewidth=4, tileheight=2, tilerendersize="grid", fillmode=mode)
        for first, mode in [(1, "stretch"), (2, "preserve-aspect-fit")]
    ]
    stretched, fitted = pixels.repeat(4, 0).repeat(2, 1), np.pad(pixels.repeat(2, 0).repeat(2, 1), [(2,), (0,), (0,)])
    path = save_map(tmp_path, (2, 1), *sets, layer([[1, 2]]))
    np.testing.assert_array_equal(drawn(open_director, path), np.hstack([stretched, fitted]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_as_windows_saves_it(encoding, tmp_path, open_director):
    clean = drawn(open_director, save_map(tmp_path, (5, 3), tileset(tmp_path), layer(IDS)))
    folder = tmp_path / "我的 地图"
    (folder / "Art").mkdir(parents=True)
    texts = {
        "Art/tiles.tsx": tileset(folder / "Art").replace("sheet.png", r"..\art\SHEET.PNG"),
        "map.tmx": (tmp_path / "map.tmx")
        .read_text()
        .replace(tileset(tmp_path), element("tileset", firstgid=1, source=r"art\Tiles.tsx"))
        .replace("UTF-8", encoding.removesuffix("-sig")),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding, newline="\r\n")
    np.testing.assert_array_equal(drawn(open_director, folder / "map.tmx"), clean)


def packed(data, compression):
    text = base64.b64encode(data).decode()
    return f'<data encoding="base64" compression="{compression}">{text}</data>'


DATA = '<data encoding="csv">1,2</data>'
FAULTS = {
    "cut short": ("</map>", "", "damaged"),
    "a tileset": ("map", "tileset", "not a Tiled map"),
    "no width": (' width="2" height="1" tile', ' height="1" tile', "'width' is missing"),
    "no cells": ('width="2" height="1" tile', 'width="0" height="1" tile', "0x1 cells"),
    "no tile size": ('tilewidth="8"', 'tilewidth="0"', "tile size"),
    "too many cells": ('width="2" height="1"', 'width="100000" height="100000"', "past the limit"),
    "orientation": ("orthogonal", "oblique", "'oblique'"),
    "hexagon": ('"orthogonal"', '"hexagonal" hexsidelength="9"', "sides of 9"),
    "missing image": ("sheet.png", "gone.png", "gone.png: no such file"),
    "not an image": ("sheet.png", "map.tmx", "not an image"),
    "embedded image": (' source="sheet.png" width="24" height="16">', "><data/>", "embedded image has the encoding ''"),
    "damaged embedded image": (' source="sheet.png" width="24" height="16">', '><data encoding="base64">AAAA</data>',
                               "embedded image"),
    "group's blend mode": ("<layer", '<group name="g" mode="add"/><layer', "group 'g' has the blend mode 'add'"),
    "missing tileset": ("<layer", '<tileset firstgid="9" source="gone.tsx"/><layer', "gone.tsx: no such file"),
    "missing template": ("<layer", '<objectgroup><object template="a.tx"/></objectgroup><layer', "a.tx: no such"),
    "unknown tile": ("1,2", "1,7", "layer 'tiles': no tileset has a tile with id 7"),
    "unknown object tile": ("<layer", '<objectgroup><object gid="8"/></objectgroup><layer', "id 8"),
    "frame": ("<image", '<tile id="0"><animation><frame tileid="6" duration="1"/></animation></tile><image',
              "a frame that is not in the tileset"),
    "too few": ("1,2", "1", "1 cells where 2x1"),
    "negative": ("1,2", "1,-1", "-1 is not a tile id"),
    "too large": ("1,2", f"1,{2**32 + 1}", "not a tile id"),
    "words": ("1,2", "1,x", "whole numbers"),
    "layer too wide": ('"tiles" width="2"', '"tiles" width="3"', "do not fit"),
    "not finite": ('name="tiles"', 'name="tiles" offsetx="nan"', "not finite"),
    "blend mode": ('name="tiles"', 'name="tiles" mode="overlay"', "'overlay'"),
    "property": ("<layer", properties(hp=1).replace('"1"', '"lots"') + "<layer", "'hp' cannot be 'lots'"),
    "deep groups": ("<layer", "<group>" * 200 + "</group>" * 200 + "<layer", "nested past the limit"),
    "very deep groups": ("<layer", "<group>" * 5000 + "</group>" * 5000 + "<layer", "nested past the limit"),
    "colour": ('name="tiles"', 'name="tiles" tintcolor="red"', "the tintcolor of a layer is 'red', not a colour"),
    "flag": ('name="tiles"', 'name="tiles" visible="maybe"', "not true or false (name 'tiles')"),
    "fraction": ('tilewidth="8"', 'tilewidth="8.5"', "'8.5', not a whole number"),
    "decimal comma": ("<layer", '<objectgroup><object id="4" x="1,5"/></objectgroup><layer',
                      "the x of an object is '1,5', not a number (id '4')"),
    "points": ("<layer", '<objectgroup><object id="4"><polygon points="0,0 1"/></object></objectgroup><layer',
               "the points of object 4"),
    "compression": (DATA, packed(b"", "lzma"), "unknown compression"),
    "zlib cut short": (DATA, packed(zlib.compress(bytes(8))[:-3], "zlib"), "cut short"),
    "zlib bomb": (DATA, packed(zlib.compress(bytes(10**6)), "zlib"), "more than the limit of 8"),
    "zstd bomb": (DATA, packed(zstandard.compress(bytes(10**6)), "zstd"), "more than the limit of 8"),
    "zstd cut short": (DATA, packed(zstandard.compress(bytes(8))[:-3], "zstd"), "cells where 2x1"),
}  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_names_the_file_and_the_cause(fault, tmp_path):
    old, new, cause = FAULTS[fault]
    path = save_map(tmp_path, (2, 1), tileset(tmp_path), layer([[1, 2]]))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(AssetError) as caught:
        TileMap.load(path)
    assert str(path) in str(caught.value)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "no such file"), ("{", "damaged"), ("[1]", "neither XML"), ('{"frames": []}', "other JSON")],
)
def test_a_file_that_is_no_map(text, cause, tmp_path):
    if text is not None:
        (tmp_path / "map.json").write_text(text)
    with pytest.raises(AssetError, match=rf"map\.json: .*{cause}"):
        TileMap.load(tmp_path / "map.json")


def test_json_numbers_may_have_a_point_but_must_be_numbers(tmp_path):
    cells = {"type": "tilelayer", "name": "a", "width": 5.0, "height": 3.0, "data": IDS.ravel().astype(float).tolist()}
    path = save_json(tmp_path, [cells], [{"firstgid": 1.0, "margin": 0.0, **SHEET}])
    np.testing.assert_array_equal(TileMap.load(path).layers["a"].array, IDS)
    with pytest.raises(AssetError, match="the opacity of a layer is None, not a number"):
        TileMap.load(save_json(tmp_path, [cells | {"opacity": None}]))
    with pytest.raises(AssetError, match="layer 'a': the tile data lists something other than numbers"):
        TileMap.load(save_json(tmp_path, [cells | {"data": ["1"] * IDS.size}]))


def test_json_text_that_is_null_is_empty(tmp_path):
    layers = [{"type": "objectgroup", "objects": [{"name": None, "text": {"text": None}}]}]
    (sign,) = TileMap.load(save_json(tmp_path, layers)).objects
    assert (sign.name, sign.shape, sign.text) == ("", "text", "")
