"""Tiled's .world files."""

import copy
import json

import numpy as np
import pytest

from logic_proc.maps import tile_layer
from tandem2d import AssetError, TileMap, TileWorld
from tests.support.fuzzing import refusals
from tests.support.tiled_files import infinite_layer, layer, picture, random_ids, rasterised, save_map, tileset

PATTERN = {"regexp": r"m_(-?\d+)_(-?\d+)\.tmx", "multiplierX": 32, "multiplierY": 24, "offsetX": 5, "offsetY": -7}


@pytest.fixture
def save(tmp_path):
    sheet = tileset(tmp_path)
    for seed, name in enumerate(["m_0_0", "m_-1_0", "m_0_1", "cave"]):
        save_map(tmp_path, (4, 3), sheet, layer(random_ids(4, 3, seed=seed)), name=f"{name}.tmx")

    def save_world(encoding="utf-8", **content):
        (tmp_path / "w.world").write_text(json.dumps(content, indent=1), encoding, newline="\r\n")
        return tmp_path / "w.world"

    return save_world


@pytest.mark.pictures
def test_listed_and_matched_maps_lie_as_in_tiled(save, tmp_path, open_director):
    path = save(type="world", maps=[{"fileName": "cave.tmx", "x": 20, "y": 3}], patterns=[PATTERN])
    world = TileWorld.load(path, filter="nearest")
    director = open_director(world.world_bounds[2:])
    director.scene.add(world)
    np.testing.assert_array_equal(picture(director), rasterised(path, tmp_path))


def test_an_infinite_map_lies_with_its_zero_at_its_place(save, tmp_path):
    save_map(tmp_path, (4, 4), tileset(tmp_path), infinite_layer({(-16, 16): random_ids(16, 16)}), infinite=1)
    cave, endless = TileWorld.load(save(maps=[{"fileName": "cave.tmx"}, {"fileName": "map.tmx"}])).maps
    assert endless.to_world(endless.cell_rect((0, 0)).center) == cave.to_world(cave.cell_rect((0, 0)).center)


def test_finding_maps(save):
    world = TileMap.load(save(patterns=[PATTERN]), name="all")
    assert (world.name, world.world_bounds) == ("all", (0, 0, 64, 48))
    assert [world.map_at(point).name for point in [(1, 30), (40, 30), (40, 1)]] == ["m_-1_0", "m_0_0", "m_0_1"]
    assert world.map_at((1, 1)) is None
    twin = copy.copy(world)
    assert twin.maps == list(twin.children) and twin.maps[0] is not world.maps[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_world_as_windows_saves_it(encoding, save):
    assert TileWorld.load(save(encoding, maps=[{"fileName": ".\\CAVE.tmx", "x": 8.0}])).maps[0].size == (32, 24)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"maps": []}, "lists no map"),
        ({"maps": [{"fileName": "gone.tmx"}]}, "gone.tmx"),
        ({"maps": [{"fileName": "w.world"}]}, "not a Tiled map, but a 'world'"),
        ({"maps": [{"fileName": "cave.tmx", "x": 1e12}]}, "past the limit"),
        ({"maps": [{"fileName": "cave.tmx"}] * 4097}, "limit of 4,096"),
        ({"maps": [{"fileName": "cave.tmx"}] * 9}, "108 cells are past the limit"),
        ({"patterns": [{"regexp": r"m_(\d+)"}]}, "two numbers"),
        ({"patterns": [{"regexp": r"(c)(a)"}]}, "not two whole numbers"),
        ({"patterns": [{"regexp": r"(("}]}, "no regular expression"),
        ({"patterns": [{"regexp": r"(.*)*(x)"}]}, "too long"),
        ({"patterns": [{"regexp": r".*.*.*(.*)(.*)x"}]}, "too long"),
        ({"type": "map"}, "not a Tiled world"),
        ({"__header__": {"app": "LDtk"}, "levels": []}, "LDtk.*Export as Tiled"),
    ],
)
def test_a_fault_names_the_world_and_the_cause(content, cause, save, monkeypatch):
    monkeypatch.setattr(tile_layer, "MAX_CELLS", 100)
    with pytest.raises(AssetError, match=rf"w\.world.*{cause}"):
        TileWorld.load(save(**content))


def test_damage_raises_only_asset_errors(save):
    assert 50 < refusals(save(maps=[{"fileName": "cave.tmx", "x": 20}], patterns=[PATTERN]), TileWorld.load, 150) < 150


def test_a_subclass_of_tile_map_is_never_given_a_world(save):
    with pytest.raises(AssetError, match=r"cannot be one Level; TileWorld\.load"):
        type("Level", (TileMap,), {}).load(save(patterns=[PATTERN]))
