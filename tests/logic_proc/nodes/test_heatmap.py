import copy
import sys
import types

import cmap
import numpy as np
import pytest

import tandem2d as t2d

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


def test_values_map_to_a_batchs_colours():
    greys = t2d.map_colors([-np.inf, 1.8e9, 1.8e9 + 1, 1.8e9 + 4, np.inf, np.nan])
    assert greys.tolist() == [[level] * 3 + [255] for level in (0, 0, 64, 255, 255)] + [[0] * 4]
    called = t2d.map_colors([0, 10], lambda at: np.column_stack([at, 1 - at, at * 0]), range=(10, 0))
    assert called.tolist() == [[*RED, 255], [*GREEN, 255]]
    assert t2d.map_colors([5, 5])[:, 0].tolist() == [0, 0]
    assert t2d.map_colors([]).shape == (0, 4)


def test_a_name_is_looked_up_in_the_programs_matplotlib_or_else_in_cmap(monkeypatch):
    values = np.arange(100_000) % 256  # more than are looked up at once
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
