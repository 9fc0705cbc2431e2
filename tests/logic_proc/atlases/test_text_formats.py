"""Starling XML, libGDX atlases, grid sheets, and telling formats apart."""

import gzip

import numpy as np
import pytest
from PIL import Image

from shm.assets import image_files
from tandem2d import AssetError, Atlas, NineSlice, Texture, TileMap
from tests.logic_proc.atlases.test_atlases import PICTURE, assert_shows_picture, save_sheet
from tests.support.picture_files import fuzz, pixels_of

TRIM = 'frameX="-1" frameY="-2" frameWidth="12" frameHeight="10"'
XML = '<TextureAtlas imagePath="art/sheet.png">\n<SubTexture name="hero" x="3" y="5" {} {}/>\n</TextureAtlas>'
STARLING = XML.format('width="7" height="4"', TRIM), XML.format('width="4" height="7" rotated="true"', TRIM)
OLD = """
art/sheet.png
size: 20,16
format: RGBA8888
filter: Nearest,Nearest
repeat: none
hero
  rotate: {}
  xy: 3, 5
  size: 7, 4
  orig: 12, 10
  offset: 1, 4
  index: -1
"""
NEW = "art/sheet.png\nsize:20,16\nhero\nbounds:3,5,7,4\noffsets:1,4,12,10\nrotate:{}\n"
TEXTS = [(STARLING[0], 0), (STARLING[1], -1), (OLD.format("false"), 0), (OLD.format("true"), 1)]
TEXTS += [(NEW.format(0), 0), (NEW.format(90), 1)]


@pytest.fixture
def load(tmp_path):
    def load_text(text, turns=0, encoding="utf-8"):
        sheet = np.full((16, 20, 4), 255, np.uint8)
        stored = np.rot90(PICTURE[2:6, 1:8], turns)
        sheet[5 : 5 + stored.shape[0], 3 : 3 + stored.shape[1]] = stored
        (tmp_path / "art").mkdir(exist_ok=True)
        Image.fromarray(sheet).save(tmp_path / "art" / "sheet.png")
        (tmp_path / "pack.txt").write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return Atlas.load(tmp_path / "pack.txt")

    return load_text


@pytest.mark.parametrize(("text", "turns"), TEXTS, ids=range(6))
def test_trimmed_and_turned_frames_give_back_the_picture_as_any_system_saves_them(director, load, text, turns):
    windows = text.replace("\n", "\r\n").replace("art/sheet.png", "Art\\SHEET.png")
    for saved, encoding in (text, "utf-8"), (windows, "utf-8-sig"), (windows, "utf-16"):
        atlas = load(saved, turns, encoding)
        assert (list(atlas), atlas["hero"].size) == (["hero"], (12, 10))
        assert_shows_picture(director, atlas["hero"])


def test_starling_pivots_carry_on_and_a_stale_image_name_is_passed_over(load, tmp_path):
    save_sheet(tmp_path / "pack.png")
    entries = [("run01", 'pivotX="2" pivotY="1"'), ("run02", ""), ("jump01", "")]
    frames = "".join(f'<SubTexture name="{name}" x="0" y="0" width="8" height="4" {more}/>' for name, more in entries)
    atlas = load(f'<?xml version="1.0"?><!-- <b> --><TextureAtlas imagePath="gone.png">{frames}</TextureAtlas>')
    assert list(atlas.anchors.values()) == [(0.25, 0.75), (0.25, 0.75), (0.5, 0.5)]


def test_libgdx_pages_indices_and_nine_patches(load, tmp_path):
    Image.new("RGBA", (9, 9), (64, 0, 0, 128)).save(tmp_path / "second.png")
    atlas = load(
        "art/sheet.png\nrun\nindex:10\nbounds:0,0,1,1\nbox\nbounds:0,0,12,12\nsplit:1,2,3,4\npad:4,3,2,1\nbar\nbounds:0,0,12,12\nsplit:1,2,3,4\npad:5,0,-1,-1\n"
        "\nsecond.png\npma:true\nrun\nindex:2\nbounds:0,0,2,2\n"
    )
    assert atlas.animations["run"].textures == (atlas["run_2"], atlas["run_10"])
    assert (atlas.borders["box"], atlas.paddings["box"]) == ((1, 3, 2, 4), (4, 2, 3, 1))
    assert atlas.paddings["bar"] == (5, 3, 0, 4)
    assert NineSlice(atlas["box"], (30, 30), atlas.borders["box"]).border == (1, 3, 2, 4)
    assert np.allclose(pixels_of(atlas["run_2"]), (128, 0, 0, 128), atol=1)


def test_pages_cannot_copy_one_image_without_end(load, monkeypatch):
    pages = [f"art/sheet.png\nrun{x}\nbounds:{x},0,2,1\nrotate:90\n\n" for x in range(9)]
    monkeypatch.setattr(image_files, "MAX_PIXELS", 1000)
    assert len(load("".join(pages[:2]))) == 2
    with pytest.raises(AssetError, match="repeat images up to the limit of 1,000 pixels"):
        load("".join(pages))


LAUGHS = "".join(f'<!ENTITY e{each + 1} "{f"&e{each};" * 10}">' for each in range(10))
REFUSED = [
    (STARLING[0][:-5], "not valid XML"),
    (STARLING[0].replace(' x="3"', ""), "frame 'hero' has no 'x'"),
    (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><TextureAtlas>&e10;</TextureAtlas>', "could multiply"),
    ("<TextureAtlas>" + "<a/>" * 210_000, "limit of 201,000 elements"),
    ("a.png\nsize:1,1" + "\n" * 2_000_001, "limit of 2,000,000 lines"),
    (NEW.format(270), "polygon packing"),
    (NEW.format(90) + "other\nbounds:4,6,2,2", "polygon packing"),
    (NEW.format(0).replace("3,5,7,4", "3,5,7"), "bounds must hold 4 numbers"),
    (NEW.format(90).replace("3,5", "30,5"), "outside the image"),
    ("a.png\nsize:1,1\n\n" * 1025, "limit"),
    ('<TextureAtlas><sprite n="a"/></TextureAtlas>', "generic XML.*export as"),
    ('<map version="1"/>', "a Tiled map"),
    ('{"skeleton": {"spine": "4.1"}, "bones": []}', "Spine.*export"),
    (b"12345678\x074.1.24\0\0\0", "Spine.*export"),
    ('{"jsonVersion": "1.5.3", "levels": []}', "LDtk.*export"),
    ("some words", "not a sprite atlas"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_what_cannot_be_read_is_called_by_its_name(load, text, cause):
    with pytest.raises(AssetError, match=rf"pack\.txt.*{cause}"):
        load(text)


@pytest.mark.parametrize("loader", [Atlas.load, Texture.load, TileMap.load])
@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"PVR\x03", "PVR"),
        (b"CCZ!", "PVR"),
        (gzip.compress(b"PVR\x03"), "PVR"),
        (b"\xabKTX 20\xbb", "KTX"),
        (b"PKM 10", "PKM"),
        (b"\x13\xab\xa1\x5c", "ASTC"),
        (b"sB\x13\0\x4d\0", "Basis"),
        (b"size\xe0\xa5".ljust(132, b"\0") + b"\xfa\xf1", "Aseprite"),
    ],
    ids=range(8),
)
def test_an_unsupported_image_is_told_by_its_content(tmp_path, loader, start, name):
    (tmp_path / "a.png").write_bytes(start + bytes(200))
    with pytest.raises(AssetError, match=rf"a\.png: {name}.*not supported;.*[Ee]xport"):
        loader(tmp_path / "a.png")


@pytest.mark.parametrize(("text", "turns"), TEXTS[1::2], ids=range(3))
def test_fuzzed_files_load_or_are_refused(load, tmp_path, text, turns):
    load(text, turns)
    assert fuzz(tmp_path / "pack.txt", text.encode(), Atlas.load) > 50


def test_a_grid_has_the_whole_cells_between_margin_and_spacing():
    sheet = np.random.default_rng(0).integers(0, 256, (11, 16, 4), np.uint8)
    cells = Texture.from_array(sheet).grid(3, 4, margin=1, spacing=(2, 1))
    assert np.array_equal([*map(pixels_of, cells)], [sheet[y : y + 4, x : x + 3] for y in (1, 6) for x in (1, 6, 11)])


@pytest.mark.parametrize(
    ("side", "options", "cause"),
    [(0, {}, "no cell"), (500, {"margin": 1}, "no cell"), (4, {"spacing": -1}, "whole pixels"), (1, {}, "limit")],
)
def test_a_grid_that_cannot_be_cut_says_why(side, options, cause):
    with pytest.raises(ValueError, match=cause):
        Texture.from_array(np.zeros((500, 500), np.uint8)).grid(side, side, **options)
