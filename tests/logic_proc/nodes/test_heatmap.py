import contextlib
import copy
import sys
import types

import cmap
import numpy as np
import pytest

import tandem2d as t2d
from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace

RED, BLUE, GREEN = (255, 0, 0), (0, 0, 255), (0, 255, 0)


@pytest.mark.pictures
def test_a_heatmap_shows_its_values_and_follows_writes(open_director):
    director = open_director((40, 20), background=GREEN)
    heatmap = t2d.Heatmap([[2, 6], [np.nan, 6]], colormap=[RED, BLUE], size=(40, 20), anchor=(0, 0))

    def cells():
        director.step()
        return [tuple(cell) for cell in director.screenshot()[5::10, 10::20, :3].reshape(4, 3).tolist()]

    director.scene.add(heatmap)
    assert cells() == [RED, BLUE, GREEN, BLUE]
    twin, row = copy.copy(heatmap), heatmap.values[1]
    assert cells() == [RED, BLUE, GREEN, BLUE]
    row[:] = 2, np.nan
    assert cells() == [RED, BLUE, RED, GREEN]
    del row
    heatmap.values, heatmap.range, heatmap.colormap = [0, 9], (1, 3), [BLUE, RED]
    assert cells() == [BLUE, RED, BLUE, RED]
    heatmap.detach()
    director.scene.add(twin)
    assert cells() == [RED, BLUE, GREEN, BLUE]


@pytest.mark.pictures
def test_a_large_field_is_drawn_picked_patched_and_traced_as_its_colours(open_director, tmp_path):
    director = open_director((41, 33), trace=tmp_path / "field.trace")
    values = np.random.default_rng(0).uniform(-1, 2, (33, 41))
    values[32, 0] = np.nan
    style = {"colormap": [RED, GREEN, BLUE], "range": (0, 1)}
    heatmap = director.scene.add(t2d.Heatmap(values * 0, anchor=(0, 0), hit_pixels=True, **style))
    director.step()
    heatmap.values, expected = values, t2d.map_colors(values, **style)[..., :3]
    director.step()
    assert np.array_equal(director.screenshot()[..., :3], expected)
    assert [t2d.nodes_at(heatmap, (x, 0.5)) for x in (0.5, 1.5)] == [[], [heatmap]]
    heatmap.texture.region(1, 1, 2, 2).update(np.full((2, 2), 9))
    expected[1:3, 1:3] = 9
    director.step()
    director.close()
    with (
        contextlib.closing(Trace(tmp_path / "field.trace")) as trace,
        contextlib.closing(Player(trace, True)) as player,
    ):
        player.seek(len(trace))
        assert np.array_equal(player.screenshot()[..., :3], expected)


def test_values_map_to_a_batchs_colours():
    greys = t2d.map_colors([-np.inf, 1.8e9, 1.8e9 + 1, 1.8e9 + 4, np.inf, np.nan])
    assert greys.tolist() == [[level] * 3 + [255] for level in (0, 0, 64, 255, 255)] + [[0] * 4]
    called = t2d.map_colors([0, 10], lambda at: np.column_stack([at, 1 - at, at * 0]), range=(10, 0))
    assert called.tolist() == [[*RED, 255], [*GREEN, 255]]
    assert t2d.map_colors([5, 5])[:, 0].tolist() == [0, 0]
    assert t2d.map_colors(np.ma.masked_equal([1, -99, 3], -99)).tolist() == [[0, 0, 0, 255], [0] * 4, [255] * 4]
    for unit in 1e-300, 1e-6, 1e300:
        assert t2d.map_colors(np.array([0, 0.3, 1]) * unit)[:, 0].tolist() == [0, 76, 255]
    assert t2d.map_colors([]).shape == (0, 4)


def test_a_name_is_looked_up_in_the_programs_matplotlib_or_else_in_cmap(monkeypatch):
    values = np.arange(150_000) % 256  # more than are looked up at once
    expected = (cmap.Colormap("magma_r")(np.linspace(0, 1, 256)) * 255).round()[values]
    assert np.array_equal(t2d.map_colors(values, "magma_r", (0, 256)), expected)
    registered = {"mine": lambda at: np.outer(at, (1, 0, 0))}
    monkeypatch.setitem(sys.modules, "matplotlib", types.SimpleNamespace(colormaps=registered))
    assert t2d.map_colors([0, 1], "mine")[1].tolist() == [*RED, 255]
    for name in "matplotlib", "cmap":
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ValueError, match=r"pip install .tandem2d\[colormaps\]"):
        t2d.map_colors([0, 1], "plasma")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colormap": "virdis"}, "no colormap .virdis.*matplotlib"),
        ({"range": (1, 1)}, "range"),
        ({"values": [1, 2]}, "shape"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        t2d.Heatmap(**{"values": [[1]]} | options)
