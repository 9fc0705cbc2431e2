"""Atlases in every format, packed here from known pictures."""

import json
import plistlib

import numpy as np
import pytest
from PIL import Image

from tandem2d import AssetError, Atlas, Material, Mesh, NineSlice, Sprite, SpriteBatch, Texture, TiledSprite

# A picture 12 wide and 10 high, of which a 7x4 part at (1, 2) from the top left is not clear.
PICTURE = np.zeros((10, 12, 4), np.uint8)
PICTURE[2:6, 1:8] = np.random.default_rng(0).integers((40, 40, 40, 255), 256, (4, 7, 4))
FORMS = [(0, False), (1, False)] + [(form, turned) for form in (2, 3, "map", "list", "phaser") for turned in (0, 1)]


def save_sheet(path, turned=False):
    sheet = np.full((16, 20, 4), 255, np.uint8)  # white, to show any bleeding
    stored = np.rot90(PICTURE[2:6, 1:8], -1 if turned else 0)
    sheet[5 : 5 + stored.shape[0], 3 : 3 + stored.shape[1]] = stored
    Image.fromarray(sheet).save(path, "PNG")


def json_frame(turned=False, **more):
    return {
        "frame": {"x": 3, "y": 5, "w": 7, "h": 4},
        "rotated": bool(turned),
        "trimmed": True,
        "spriteSourceSize": {"x": 1, "y": 2, "w": 7, "h": 4},
        "sourceSize": {"w": 12, "h": 10},
    } | more


def plist_frame(version, turned=False):
    if version == 0:
        place = {"x": 3, "y": 5, "width": 7, "height": 4, "offsetX": -1.5, "offsetY": 1.0}
        return place | {"originalWidth": 12, "originalHeight": -10}
    if version == 3:
        rect = {"textureRect": "{{3, 5}, {4, 7}}" if turned else "{{3,5},{7,4}}", "textureRotated": bool(turned)}
        return rect | {"spriteSize": "{7,4}", "spriteOffset": "{-1.5,1}", "spriteSourceSize": "{12,10}"}
    frame = {"frame": "{{3,5},{7,4}}", "offset": "{-1.5,1}", "sourceSize": "{12,10}"}
    return frame | ({"rotated": bool(turned)} if version == 2 else {})


@pytest.fixture
def write(tmp_path):
    def write_atlas(document, name="sheet.json", turned=False):
        save_sheet(tmp_path / "sheet.png", turned)
        path = tmp_path / name
        path.write_bytes(plistlib.dumps(document) if name.endswith("plist") else json.dumps(document).encode())
        return path

    return write_atlas


def packed(write, form, turned):
    if isinstance(form, int):
        metadata = {"metadata": {"format": form}} if form else {}
        return write({"frames": {"hero": plist_frame(form, turned)}} | metadata, "sheet.plist", turned)
    frames = {"hero": json_frame(turned)} if form == "map" else [json_frame(turned, filename="hero")]
    page = {"image": "sheet.png", "frames": frames}
    return write({"textures": [page]} if form == "phaser" else {"frames": frames}, turned=turned)


def drawn(director, node):
    director.scene.add(node).position = (32, 32)
    director.step(0)
    node.detach()
    return director.screenshot()[..., :3].astype(int)


def assert_shows_picture(director, texture):
    expected = np.zeros((64, 64, 3))
    expected[27:37, 26:38] = PICTURE[..., :3]
    assert (drawn(director, Sprite(texture)) == expected).all()


@pytest.mark.parametrize(("form", "turned"), FORMS)
def test_every_format_gives_back_the_picture(director, write, form, turned):
    atlas = Atlas.load(packed(write, form, turned))
    assert (list(atlas), atlas["hero"].size) == (["hero"], (12, 10))
    assert_shows_picture(director, atlas["hero"])


def in_batch(texture):
    batch = SpriteBatch(texture, 2, anchor=(0.25, 1))
    batch.positions, batch.rotations, batch.scales = [(-10, 0), (10, 5)], [0, 90], [(1, 2), (-2, 1)]
    return batch


def with_material(texture):
    return Sprite(
        texture,
        scale=2,
        material=Material("vec4 effect(vec2 uv) { return sample_texture(picture, uv) * vec4(uv, 1, 1); }"),
    )


def with_shadow(node):
    """It falls where the picture was trimmed away."""
    node.material = Material("vec4 effect(vec2 uv) { return sample_texture(picture, uv + vec2(-0.25, 0.2)); }")
    return node


def as_material_input(texture):
    material = Material("vec4 effect(vec2 uv) { return sample_texture(other, uv); }", textures={"other": texture})
    return Sprite(Texture.from_array(np.zeros((20, 24))), material=material)


CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
USES = {
    "anchor": lambda texture: Sprite(texture, anchor=(0, 1), scale=2),
    "flip_x": lambda texture: Sprite(texture, anchor=(0.25, 0), flip_x=True),
    "flip_y": lambda texture: Sprite(texture, anchor=(1, 0.2), flip_y=True, rotation=90),
    "batch": in_batch,
    "mesh": lambda texture: Mesh(texture, CORNERS * (24, 20), CORNERS, [(0, 1, 2), (2, 1, 3)]),
    "nine_slice": lambda texture: NineSlice(texture, (26, 22), (2, 3, 3, 3)),
    "nine_slice_of_clear_borders": lambda texture: NineSlice(texture, (22, 18), 1),
    "tiled": lambda texture: TiledSprite(texture, (40, 30), offset=(3, 2)),
    "material": with_material,
    "material_in_the_margin": lambda texture: with_shadow(Sprite(texture, anchor=(0.25, 0), flip_x=True)),
    "material_in_the_margin_of_a_batch": lambda texture: with_shadow(in_batch(texture)),
    "material_input": as_material_input,
    "region": lambda texture: Sprite(texture.region(4, 0, 6, 4), scale=2),
    "region_of_region": lambda texture: Sprite(texture.region(2, 1, 9, 8).region(1, 2, 6, 4), flip_x=True),
}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("use", USES)
def test_a_packed_frame_draws_like_the_picture_on_its_own(director, write, use, turned):
    frame = Atlas.load(packed(write, "map", turned), filter="nearest")["hero"]
    expected = drawn(director, USES[use](Texture.from_array(PICTURE, filter="nearest")))
    assert expected.any()
    assert np.abs(drawn(director, USES[use](frame)) - expected).max() <= 1


def test_a_material_shows_in_a_margin_that_alone_is_on_the_screen(director, write):
    frame = Atlas.load(packed(write, "map", False))["hero"]
    white = Material("vec4 effect(vec2 uv) { return vec4(1); }")
    for node in Sprite(frame, anchor=(0, 1)), SpriteBatch(frame, 1, anchor=(0, 1)):
        director.scene.add(node).position = (-11, 73)
        director.step()
        node.material = white
        director.step()
        assert np.argwhere(director.screenshot()[..., 0]).tolist() == [[0, 0]]
        node.detach()


def test_a_region_of_what_was_trimmed_away_is_clear(director, write):
    frame = Atlas.load(packed(write, "map", True))["hero"]
    assert not drawn(director, Sprite(frame.region(9, 7, 3, 3), scale=8)).any()
    assert not drawn(director, TiledSprite(frame.region(0, 0, 1, 1), (64, 64), offset=(0.5, 0.5))).any()


def test_files_from_windows_load_like_clean_ones(director, tmp_path):
    folder = tmp_path / "图 集"
    (folder / "Art").mkdir(parents=True)
    save_sheet(folder / "Art" / "Sheet.PNG")
    as_json = json.dumps({"frames": {"英雄": json_frame()}, "meta": {"image": "art\\sheet.png"}}, indent=1)
    metadata = {"format": 2, "textureFileName": "art\\sheet.png"}
    as_plist = plistlib.dumps({"frames": {"英雄": plist_frame(2)}, "metadata": metadata}).decode()
    for name, text in (("a.JSON", as_json), ("a.PLIST", as_plist)):
        (folder / name).write_text(text, "utf-8-sig", newline="\r\n")
        assert_shows_picture(director, Atlas.load(folder / name)["英雄"])


def test_aliases_are_the_same_texture(write):
    frames = {"hero": plist_frame(3) | {"aliases": ["idle"], "anchor": "{0.5,0}"}}
    atlas = Atlas.load(write({"frames": frames, "metadata": {"format": 3}}, "sheet.plist"))
    assert atlas["idle"] is atlas["hero"]
    assert atlas.anchors["idle"] == (0.5, 0)


def test_a_premultiplied_sheet_is_not_darkened_twice(director, write, tmp_path):
    path = write({"frames": {"a": plist_frame(2)}, "metadata": {"format": 2, "premultiplyAlpha": True}}, "sheet.plist")
    Image.new("RGBA", (20, 16), (100, 50, 0, 128)).save(tmp_path / "sheet.png")
    assert drawn(director, Sprite(Atlas.load(path)["a"]))[30, 30] == pytest.approx((100, 50, 0), abs=1)


def test_multi_packs_load_each_other_with_scale_and_pivots(director, write, tmp_path):
    save_sheet(tmp_path / "two.png", turned=True)
    one = {"frames": {"a": json_frame(pivot={"x": 0.25, "y": 1})}, "animations": {"both": ["b", "a", "b"]}}
    paths = [
        write(one | {"meta": {"scale": "0.5", "related_multi_packs": ["two.json"]}}),
        write(
            {"frames": {"b": json_frame(True)}, "meta": {"scale": 0.5, "related_multi_packs": ["Sheet.json"]}},
            "two.json",
        ),
    ]
    for path in paths:
        atlas = Atlas.load(path, fps=10)
        assert (atlas.scale, dict(atlas.anchors)) == (0.5, {"a": (0.25, 0), "b": (0.5, 0.5)})
        assert_shows_picture(director, atlas["b"])
        assert played(director, atlas, "both", 5) == "babbb"


def played(director, atlas, animation, steps):
    """The frame that shows in the middle of each tenth of a second."""
    sprite = director.scene.add(Sprite(next(iter(atlas.values()))))
    sprite.run(atlas.animations[animation])
    names, shown = {texture: name for name, texture in atlas.items()}, ""
    for dt in [0.05] + [0.1] * (steps - 1):
        director.step(dt)
        shown += names[sprite.texture]
    sprite.detach()
    return shown


def aseprite(*tags):
    frames = {name: json_frame(duration=200 if name == "c" else 100) for name in "abcde"}
    return {"frames": frames, "meta": {"frameTags": [{"name": "tag", "from": 1, "to": 3} | tag for tag in tags]}}


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ({"direction": "forward"}, "bccd"),
        ({"direction": "reverse", "repeat": "2"}, "dccbdccb"),
        ({"direction": "pingpong"}, "bccdcc"),
        ({"direction": "pingpong", "repeat": "1"}, "bccd"),
        ({"direction": "pingpong", "repeat": "2"}, "bccdccb"),
        ({"direction": "pingpong_reverse", "repeat": "3"}, "dccbccdccb"),
        ({"direction": "pingpong", "from": 3, "to": 4, "repeat": 4}, "deded"),
        ({"direction": "pingpong_reverse", "from": 4, "to": 4, "repeat": "2"}, "ee"),
    ],
)
def test_tags_play_as_in_aseprite(director, write, tag, expected):
    atlas = Atlas.load(write(aseprite(tag)))
    assert played(director, atlas, "tag", len(expected) + 3) == expected + 3 * expected[-1]


def test_an_untagged_sprite_is_one_animation(director, write):
    assert played(director, Atlas.load(write(aseprite())), "all", 6) == "abccde"


def test_tags_survive_a_formatter_that_sorts_keys(write):
    names = [f"hero {index}.ase" for index in range(12)]
    atlas = Atlas.load(write(aseprite({}) | {"frames": {name: json_frame(duration=50) for name in sorted(names)}}))
    assert atlas.animations["tag"].textures == tuple(atlas[name] for name in names[1:4])


def test_names_count_in_order_and_a_slip_gets_a_suggestion(write):
    atlas = Atlas.load(write({"frames": {name: json_frame() for name in ("run10.png", "jump.png", "run2.png")}}))
    assert atlas.sequence("run") == [atlas["run2.png"], atlas["run10.png"]]
    assert atlas.get("swim") is None
    with pytest.raises(KeyError, match=r"sheet\.json has no frame 'jmup'; did you mean 'jump\.png'"):
        atlas["jmup"]
    with pytest.raises(KeyError, match="'walk'"):
        atlas.sequence("walk")


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a sprite atlas"),
        ({"frames": {}}, "0 frames"),
        ({"frames": {"a": {}}}, "frame 'a' has no 'frame'"),
        ({"frames": {"a": json_frame(frame={"x": 15, "y": 0, "w": 7, "h": 4})}}, "frame 'a'.*outside the image"),
        ({"frames": {"a": json_frame(frame={"x": 0.5, "y": 0, "w": 7, "h": 4})}}, "whole pixels"),
        ({"frames": {"a": json_frame(sourceSize={"w": float("nan"), "h": 1})}}, "out of range"),
        ({"frames": {"a": json_frame(triangles=[[0, 1, 2]])}}, "polygon packing"),
        ({"frames": {"a": json_frame(duration=-5)}}, "duration"),
        ({"frames": [json_frame(filename="a"), json_frame(True, filename="a")]}, "two different frames"),
        ({"frames": {"a": json_frame()}, "meta": {"image": "gone.png"}}, r"gone\.png: no such file"),
        ({"frames": {"a": json_frame()}, "meta": {"image": "sheet.pvr.ccz"}}, "PVR textures"),
        ({"frames": {"a": json_frame()}, "meta": {"related_multi_packs": ["gone.json"]}}, r"gone\.json"),
        ({"frames": {"a": json_frame()}, "animations": {"run": ["b"]}}, "animation 'run' has no 'b'"),
        (aseprite({"to": 5}), "frames 0 to 4"),
        (aseprite({"direction": "sideways"}), "sideways"),
        (aseprite({"repeat": 10**9}), "limit"),
        (aseprite({}, {"to": 2}), "two tags"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(write, document, cause):
    with pytest.raises(AssetError, match=rf"sheet\.json.*{cause}"):
        Atlas.load(write(document))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b'{"frames": {"a": ', "not valid JSON"),
        ("a.json", b'{"frames": {"a": {}, "a": {}}}', "'a' is used twice"),
        ("a.plist", b"<plist><dict>", "not a valid property list"),
        ("a.plist", plistlib.dumps({"frames": {}, "metadata": {"format": 4}}), "format 4"),
        ("a.plist", plistlib.dumps({"frames": {"a": {"frame": "{1,2}"}}, "metadata": {"format": 1}}), "4 numbers"),
    ],
)
def test_damaged_text_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AssetError, match=f"{name}.*{cause}"):
        Atlas.load(tmp_path / name)


def test_real_files_load_or_say_why_not(samples):
    refused = {"grossini.plist": "PVR", "animations.plist": "not a sprite", "animations-2.plist": "not a sprite"}
    paths = [path for path in samples.glob("atlases/**/*") if path.suffix in (".plist", ".json")]
    assert paths
    for path in paths:
        if path.parent.name == "animations" and path.name in refused:
            with pytest.raises(AssetError, match=f"{path.name}.*{refused[path.name]}"):
                Atlas.load(path)
        else:
            assert len(Atlas.load(path)) > 0


def test_real_formats_two_and_three_agree(open_director, samples):
    director = open_director((128, 128))
    two, three = (Atlas.load(samples / f"atlases/cocos2d-objc/zwoptex/grossini{end}.plist") for end in ("", "-generic"))
    for first, second in zip(two.sequence(), three.sequence(), strict=True):
        expected = drawn(director, Sprite(first, anchor=(0.2, 0.25)))
        assert expected.any()
        assert (drawn(director, Sprite(second, anchor=(0.2, 0.25))) == expected).all()
