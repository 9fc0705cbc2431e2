"""The rarer parts of Tiled's files: missing and embedded images, blend modes, styled text and old attributes."""

import base64
import json

import numpy as np
import pytest

from logic_proc.base import files
from logic_proc.maps.tiled import images
from tandem2d import AssetError, Label, TileMap
from tests.logic_proc.text.test_text_layout import face_files, needs_family
from tests.support.fuzzing import refusals
from tests.support.tiled_files import art, drawn, element, layer, random_ids, rasterised, save_map, tileset


def embedded(path, **attributes):
    data = element("data", base64.encodebytes(path.read_bytes()).decode(), encoding="base64")
    path.unlink()
    return element("image", data, format="png", **attributes)


def linked(path, **attributes):
    return element("image", source=path.name, **attributes)


def map_of_images(folder, image=embedded):
    key = bytes(art(folder / "a.png", (24, 16), holes=0)[1, 1, :3]).hex()
    art(folder / "b.png", (6, 10), 1)
    size = {"tilewidth": 8, "tileheight": 8}
    sheet = element("tileset", image(folder / "a.png", trans=key), firstgid=1, **size)
    single = element("tileset", element("tile", image(folder / "b.png"), id=0), firstgid=7, **size)
    return save_map(folder, (6, 5), sheet, single, layer(random_ids(6, 5, kinds=7) * (np.arange(5) > 0)[:, None]))


@pytest.mark.pictures
def test_embedded_images(tmp_path, open_director):
    expected = rasterised(map_of_images(tmp_path, linked), tmp_path)  # Tiled 1.8 does not draw all embedded ones
    ours = drawn(open_director, map_of_images(tmp_path))
    np.testing.assert_array_equal(ours, expected[-len(ours) :])


def test_an_image_as_a_data_address(tmp_path):
    art(tmp_path / "a.png", (5, 3))
    image = "data:image/png;base64," + base64.b64encode((tmp_path / "a.png").read_bytes()).decode()
    sizes = dict.fromkeys(("width", "height", "tilewidth", "tileheight"), 4)
    (tmp_path / "m.tmj").write_text(json.dumps({**sizes, "layers": [{"type": "imagelayer", "image": image}]}))
    assert TileMap.load(tmp_path / "m.tmj").layers[""].sprite.size == (5, 3)


def test_embedded_images_are_limited_together(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_EMBEDDED_PIXELS", 400)
    with pytest.raises(AssetError, match=r"map\.tmx.*limit of 400 pixels"):
        TileMap.load(map_of_images(tmp_path))


def test_each_further_colour_key_counts_as_an_embedded_image(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_EMBEDDED_PIXELS", 100)
    art(tmp_path / "a.png", (10, 10))
    keyed = [element("imagelayer", linked(tmp_path / "a.png", trans=f"00000{key}")) for key in (0, 0, 1, 2)]
    assert len(TileMap.load(save_map(tmp_path, (1, 1), *keyed[:3])).children) == 3
    with pytest.raises(AssetError, match=r"several colour keys.*limit of 100 pixels"):
        TileMap.load(save_map(tmp_path, (1, 1), *keyed))


def test_a_worlds_maps_share_embedded_images_and_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_EMBEDDED_PIXELS", 150)
    (tmp_path / "a.tsx").write_text(element("tileset", " " * 9000, tilewidth=8, tileheight=8))
    for seed, name in enumerate("ab"):
        art(tmp_path / "a.png", (10, 10), seed)
        parts = element("tileset", firstgid=1, source="a.tsx"), element("imagelayer", embedded(tmp_path / "a.png"))
        save_map(tmp_path, (1, 1), *parts, name=name)

    def world(names):
        (tmp_path / "a.world").write_text(json.dumps({"maps": [{"fileName": name} for name in names]}))
        return TileMap.load(tmp_path / "a.world")

    assert len({level.layers[""].sprite.texture for level in world("aaa").maps}) == 1
    with pytest.raises(AssetError, match=r"a\.world.*limit of 150 pixels"):
        world("ab")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 20_000)
    with pytest.raises(AssetError, match=r"a\.world.*each with its tilesets"):
        world("aaa")


def test_a_number_property_with_no_value_is_zero(tmp_path):
    unset = element("properties", *(element("property", name=kind, type=kind) for kind in ("int", "float")))
    assert TileMap.load(save_map(tmp_path, (1, 1), unset)).properties == {"int": 0, "float": 0}


def test_a_name_with_accents_as_macos_spells_them(tmp_path):
    art(tmp_path / "\u00e9.png", (5, 3))
    path = save_map(tmp_path, (1, 1), element("imagelayer", element("image", source="E\u0301.png")))
    assert TileMap.load(path).layers[""].sprite.size == (5, 3)


def test_damage_raises_only_asset_errors(tmp_path):
    assert 50 < refusals(map_of_images(tmp_path), TileMap.load, 150) < 150


@pytest.mark.parametrize("kind", ["tile", "sheet", "counted sheet"])
def test_a_missing_image_matters_only_once_it_is_shown(kind, tmp_path):
    image = element("image", source="gone.png", **({"width": 8, "height": 8} if kind == "sheet" else {}))
    inner = element("tile", image, id=0) if kind == "tile" else image
    count = {"tilecount": 1} if kind == "counted sheet" else {}
    lacking = element("tileset", inner, firstgid=7, tilewidth=8, tileheight=8, **count)
    tiles = TileMap.load(save_map(tmp_path, (2, 1), tileset(tmp_path), lacking, layer([[1, 2]]))).layers["tiles"]
    with pytest.raises(AssetError, match=r"gone\.png: no such file"):
        tiles[0, 0] = 7
    assert tiles[0, 0] == 1
    with pytest.raises(AssetError, match=r"map\.tmx.*gone\.png: no such file"):
        TileMap.load(save_map(tmp_path, (2, 1), tileset(tmp_path), lacking, layer([[1, 7]])))


@pytest.mark.pictures
@pytest.mark.parametrize("mode", ["add", "multiply", "screen"])
def test_blend_modes_of_each_kind_of_layer(mode, tmp_path, open_director):
    back, front = (art(tmp_path / f"{seed}.png", (8, 8), seed, holes=0)[..., :3] / 255 for seed in (0, 1))
    below, above = (element("image", source=f"{seed}.png") for seed in (0, 1))
    path = save_map(
        tmp_path,
        (3, 1),
        element("tileset", above, firstgid=1, tilewidth=8, tileheight=8),
        element("imagelayer", below, repeatx=1),
        layer([[1, 0, 0]], mode=mode),
        element("objectgroup", element("object", gid=1, x=8, y=8), mode=mode),
        element("imagelayer", above, offsetx=16, mode=mode),
    )
    blended = {"add": np.minimum(back + front, 1), "multiply": back * front, "screen": back + front - back * front}
    assert np.abs(drawn(open_director, path) - 255 * np.tile(blended[mode], (1, 3, 1))).max() <= 1


@pytest.mark.pictures
def test_deprecated_places_of_layers(tmp_path, open_director):
    art(tmp_path / "back.png", (7, 5))
    image = element("image", source="back.png")
    path = save_map(
        tmp_path,
        (6, 5),
        tileset(tmp_path),
        layer(random_ids(3, 2), x=2, y=1),
        element("imagelayer", image, x=3, y=4),
        element("imagelayer", image, x=9, y=9, offsetx=20, offsety=30),
        element("objectgroup", element("object", id=1, gid=2, x=2, y=38), x=1, y=1, width=2, height=2),
    )
    ours = drawn(open_director, path)
    np.testing.assert_array_equal(ours, rasterised(path, tmp_path)[: len(ours), : ours.shape[1]])


def test_a_capsule_has_round_ends(tmp_path):
    capsule = element("objectgroup", element("object", element("capsule"), id=1, x=0, y=4, width=8, height=4))
    level = TileMap.load(
        save_map(tmp_path, (1, 1), tileset(tmp_path, (8, 8), element("tile", capsule, id=0)), layer([[1]]))
    )
    assert level.tiles[1].shapes[0].shape == "capsule"
    tops = [level.raycast((x, 8), (x, 0)).point.y for x in (0.4, 2.5, 5.5, 7.6)]
    assert tops == pytest.approx([3.2, 4, 4, 3.2], abs=0.1)


def map_saying(folder, words, **style):
    text = element("text", words, pixelsize=16, color="#ffffff", **style)
    return save_map(folder, (12, 6), element("objectgroup", element("object", text, id=1, width=96, height=48)))


@pytest.mark.parametrize(
    ("style", "font"),
    [({}, ""), ({"bold": 1}, " Bold"), ({"italic": 1}, " Oblique"), ({"bold": 1, "italic": 1}, " Bold Oblique")],
)
def test_bold_and_italic_text_takes_that_face(style, font, tmp_path):
    needs_family("DejaVu Sans" + font)
    label = TileMap.load(map_saying(tmp_path, "Hi", fontfamily="DejaVu Sans", **style)).object(1).node
    label.text = "[Hi], friend"  # it keeps its style, and takes no markup
    expected = Label(label.text, font="DejaVu Sans" + font, font_size=label.font_size)
    assert label.font == "DejaVu Sans" and label.size == expected.size
    assert face_files(label) == {needs_family("DejaVu Sans" + font).path}


@pytest.mark.pictures
@pytest.mark.parametrize("style", [{"underline": 1, "halign": "right"}, {"strikeout": 1, "halign": "center"}])
def test_lines_under_and_through_text(style, tmp_path, open_director):
    needs_family("DejaVu Sans")
    path = map_saying(tmp_path, "i   i   i\ni   i", fontfamily="DejaVu Sans", **style)

    def rules(pixels):
        rows = (pixels[..., 0] > 60).sum(axis=1) > 18
        return [(y, *pixels[y, :, 0].nonzero()[0][[0, -1]]) for y in (rows & ~np.roll(rows, 1)).nonzero()[0]]

    ours, theirs = rules(drawn(open_director, path)), rules(rasterised(path, tmp_path))
    assert len(ours) == len(theirs) == 2 and np.abs(np.subtract(ours, theirs)).max() <= 2


@pytest.mark.pictures
@pytest.mark.parametrize(
    ("words", "style"),
    [
        ("I am a long line of words", {"wrap": 1, "halign": "justify"}),
        ("AVAVAV", {"kerning": 0}),
        ("H\tH", {"pixelsize": -1}),
        ("HHHHHHHHHHHH\nH\nH\nH\nH", {"halign": "center", "valign": "bottom", "bold": 1}),
    ],
)
def test_justified_unkerned_and_overflowing_text_reaches_as_far_as_in_tiled(words, style, tmp_path, open_director):
    needs_family("DejaVu Sans")
    text = element("text", words, color="#ffffff", fontfamily="DejaVu Sans", **style)
    box = element("object", text, id=1, x=16, y=16, width=96, height=60)
    path = save_map(tmp_path, (16, 12), element("objectgroup", box))

    def reach(pixels):
        rows, columns = (pixels[..., 0] > 60).nonzero()
        return rows.min(), rows.max(), columns.min(), columns.max(), columns[rows < rows.min() + 12].max()

    assert np.abs(np.subtract(reach(drawn(open_director, path)), reach(rasterised(path, tmp_path)))).max() <= 2


def test_a_texts_box_has_a_limit(tmp_path):
    text = element("objectgroup", element("object", element("text", "Hi"), width=1e99))
    with pytest.raises(AssetError, match="limit of 8,388,608 pixels"):
        TileMap.load(save_map(tmp_path, (1, 1), text))


def test_a_generic_family_is_an_installed_one(tmp_path):
    needs_family("DejaVu Sans Mono")
    assert TileMap.load(map_saying(tmp_path, "Hi", fontfamily="Monospace")).object(1).node.font == "DejaVu Sans Mono"


@pytest.mark.pictures
def test_tints_pass_over_text_and_a_box_of_no_size_shows_none(tmp_path, open_director):
    text = element("text", "H", pixelsize=30, color="#ffffff", bold=1)
    objects = element("object", text, x=16, width=30, height=40), element("object", text, x=48)
    inner = element("objectgroup", element("object", gid=1, x=8, y=8), *objects, tintcolor="#ff80ff")
    group = element("group", layer([[2]]), inner, tintcolor="#80ff00")
    path = save_map(tmp_path, (10, 5), tileset(tmp_path), group)
    ours, theirs = drawn(open_director, path), rasterised(path, tmp_path)
    assert ours[:8, 8:16].any() and np.abs(ours[:, :16].astype(int) - theirs[:, :16]).max() <= 2
    for pixels in ours, theirs:
        assert (pixels[:, 16:48] == 255).all(axis=2).any() and not pixels[:, 48:].any()


@pytest.mark.pictures
def test_an_svg_is_a_tilesets_image(tmp_path, open_director):
    halves = '<rect width="8" height="8" fill="red"/><rect x="8" width="8" height="8" fill="blue"/>'
    (tmp_path / "px.svg").write_text(f'<svg width="16" height="8">{halves}</svg>')
    (tmp_path / "mm.svg").write_text(f'<svg width="9mm" height="4.5mm" viewBox="0 0 16 8">{halves}</svg>')
    images = element("image", source="px.svg", trans="ff0000"), element("image", source="mm.svg", width=16, height=8)
    sets = [element("tileset", each, firstgid=1 + 2 * n, tilewidth=8, tileheight=8) for n, each in enumerate(images)]
    expected = np.repeat([[(0, 0, 0), (0, 0, 255), (255, 0, 0), (0, 0, 255)]] * 8, 8, axis=1)
    assert np.array_equal(drawn(open_director, save_map(tmp_path, (4, 1), *sets, layer([[1, 2, 3, 4]]))), expected)


@pytest.mark.pictures
def test_plain_shapes_are_drawn_as_in_tiled_only_on_request(tmp_path, open_director):
    shapes = [
        element("object", id=1, x=10, y=8, width=30, height=20, rotation=10),
        element("object", element("ellipse"), id=2, x=50, y=8, width=40, height=24),
        element("object", element("point"), id=3, x=110, y=40),
        element("object", element("polygon", points="0,0 30,4 10,30"), id=4, x=10, y=50),
        element("object", element("polyline", points="0,0 30,4 10,30"), id=5, x=54, y=50),
        element("object", id=6, x=110, y=70),
        element("object", id=7, x=0, y=0, width=90, height=90, visible=0),
    ]
    path = save_map(tmp_path, (16, 12), element("objectgroup", *shapes, color="#ff8000"), **{"class": "cave"})
    assert not drawn(open_director, path).any() and TileMap.load(path).type == "cave"
    ours, theirs = drawn(open_director, TileMap.load(path, show_shapes=True)), rasterised(path, tmp_path, "-a")
    assert np.abs(ours.astype(int) - theirs).sum() < 0.1 * theirs.sum()


def test_json_with_a_layer_in_one_piece_and_old_property_types(tmp_path):
    art(tmp_path / "a.png", (8, 8))
    size = {"tilewidth": 8, "tileheight": 8}
    typed = {"tileproperties": {"0": {"glow": "#ff102030"}}, "tilepropertytypes": {"0": {"glow": "color"}}}
    cells = {"type": "tilelayer", "name": "a", "startx": -3, "starty": 2, "width": 2, "height": 1, "data": [0, 1]}
    content = {"infinite": True, "width": 9, "height": 9, "layers": [cells], **size}
    (tmp_path / "a.tmj").write_text(
        json.dumps(content | {"tilesets": [{"firstgid": 1, "image": "a.png", **size, **typed}]})
    )
    level = TileMap.load(tmp_path / "a.tmj")
    assert (level.columns, level.rows, level.layers["a"][-2, 2]) == (range(-3, -1), range(2, 3), 1)
    assert level.tiles[1].properties == {"glow": (16, 32, 48, 255)}
