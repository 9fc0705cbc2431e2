"""Labels under zoom and scale: as sharp as at that font size, at a bounded cost."""

import copy
import random
import string

import numpy as np
import pytest

from logic_proc.text import glyph_sheets, inherited, rasters
from tandem2d import Group, Label, Node, RenderTexture, Scene, actions
from tests.logic_proc.text.test_labels import alone, ink, shot

TEXT = "Hg&8"


def sized(size, **more):
    return Label(TEXT, font_size=size, outline=size / 16, outline_color=(0, 0, 255), **more)


def same_ink(first, second):
    first, second = ink(first).astype(int), ink(second)
    return first.shape == second.shape and np.abs(first - second).max() <= 2


@pytest.mark.parametrize("size", [0.25, 12, 30, 192])
@pytest.mark.parametrize("way", ["zoom", "scale", "ancestor", "undone"])
def test_one_step_after_a_change_it_is_as_sharp_as_that_font_size(wide, way, size):
    expected = alone(wide, sized(48, position=(128, 48)))
    camera, outer = wide.scene.camera, wide.scene.add(Node())
    label = outer.add(Node()).add(sized(size))
    camera.position, box = (0, 0), label.size
    wide.step()
    if way == "undone":
        outer.scale, label.scale = (4800 / size, 48 / size), (0.01, 1)
    else:
        setattr(*{"zoom": (camera, "zoom"), "scale": (label, "scale"), "ancestor": (outer, "scale")}[way], 48 / size)
    assert same_ink(shot(wide), expected) and label.size == box


def test_each_of_a_series_of_zooms_is_sharp_and_so_is_a_move_to_another_parent(wide):
    expected = {zoom: alone(wide, sized(16 * zoom, position=(128, 48))) for zoom in (1, 2, 3, 4)}
    label, wide.scene.camera.position = wide.scene.add(sized(16)), (0, 0)
    for zoom in (2, 3, 4, 1):
        wide.scene.camera.zoom = zoom
        assert same_ink(shot(wide), expected[zoom])
    wide.scene.add(Node(scale=3)).add(label)
    assert same_ink(shot(wide), expected[3])


def test_a_stretched_label_is_sharp_both_ways(wide):
    def grey_share(label):
        picture = alone(wide, label)[..., 0]
        return ((picture > 25) & (picture < 230)).sum() / (picture > 25).sum(), ink(picture[..., None]).shape

    share, (height, width, _) = grey_share(Label("HILT", font_size=16, scale=(4, 1), position=(128, 48)))
    assert height == grey_share(Label("HILT", font_size=16, position=(128, 48)))[1][0]
    assert abs(width - grey_share(Label("HILT", font_size=64, position=(128, 48)))[1][1]) <= 1 and share < 0.45


def test_a_render_texture_counts_only_the_scales_inside_it(wide):
    wide.scene.camera.zoom = 5
    first, second = wide.scene.add(RenderTexture((256, 96), scale=7)), RenderTexture((256, 96))
    first.add(Node(scale=4, position=(128, 48))).add(sized(12))
    second.add(sized(48, position=(128, 48)))
    wide.step()
    assert same_ink(first.read(), second.read())


def test_a_tiny_font_is_laid_out_in_proportion():
    tiny, large = (Label("one two\nthree", font_size=size, max_width=3 * size).size for size in (0.01, 1000))
    assert np.allclose(np.multiply(tiny, 100_000), large, rtol=2e-3)


def test_a_tween_rasterises_a_few_times_and_ends_sharp(wide, rasterised):
    expected = alone(wide, Label("H", font_size=60, position=(128, 48)))
    wide.scene.add(Label("H", font_size=10, position=(128, 48))).run(actions.Tween("scale", 6, 1))
    for _ in range(60):
        wide.step(1 / 60)
    wide.step(1 / 60)
    assert same_ink(shot(wide), expected) and len(rasterised) <= 6


def test_moving_turning_and_tinting_work_out_no_size(wide, monkeypatch):
    parent = wide.scene.add(Node(scale=2))
    label = parent.add(sized(16))
    wide.step()
    monkeypatch.delattr(inherited.Family, "densities")
    label.x, label.z, parent.rotation, parent.color, wide.scene.camera.x = 5, 2, 30, (255, 0, 0), 9
    wide.step()
    assert wide.stats.bytes_sent < 800


@pytest.mark.parametrize("scale", [0, -2, 1e-30, 1e30, (0, 9), np.inf, np.nan], ids=str)
def test_any_scale_is_survived(wide, scale):
    expected, label = alone(wide, sized(16, x=128, y=48, opacity=99)), sized(16, x=128, y=48, opacity=99, scale=scale)
    alone(wide, label)
    label.scale = 1
    assert same_ink(alone(wide, label), expected)


def test_a_deep_zoom_rasterises_what_is_near_and_the_rest_as_it_comes(wide, rasterised):
    expected = {size: alone(wide, Label("H&", font_size=size * 8, position=(128, 48))) for size in (8, 9)}
    for size in range(8, 40):
        wide.scene.add(Label("H&" if size < 10 else string.ascii_letters[:26], font_size=size, y=1000 * size))
    wide.scene.camera.zoom = 8
    for size in (8, 9):
        wide.scene.camera.position = 0, 1000 * size
        assert same_ink(shot(wide), expected[size])
    assert max(size for _, _, size, *_ in rasterised) == 72


def test_glyphs_on_the_screen_keep_within_their_memory(wide, rasterised, monkeypatch):
    monkeypatch.setattr(rasters, "MAX_GLYPH_BYTES", 1 << 20)
    wide.scene = Scene()
    wide.scene.add(Label(string.ascii_letters, scale=1000, position=(128, 48)))
    wide.step()
    assert 1 << 16 < glyph_sheets.bytes_held() <= 1 << 20


def test_a_label_made_earlier_follows_the_parent_that_it_is_given(wide):
    expected, label, parent = alone(wide, sized(48, position=(128, 48))), sized(16), Node(scale=3, position=(128, 48))
    wide.scene.add(parent)
    wide.step()
    parent.add(label)
    assert same_ink(shot(wide), expected)


def test_turning_under_a_stretched_parent_changes_which_way_it_is_stretched(wide):
    expected = alone(wide, Label("Hi", scale=(1, 4), rotation=90, position=(128, 48)))
    label = wide.scene.add(Node(scale=(4, 1), position=(128, 48))).add(Label("Hi"))
    wide.step()
    label.rotation = 90
    assert same_ink(shot(wide), expected)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_labels_look_like_copies_made_afresh(wide, seed):
    pick = random.Random(seed).choice
    changes = {
        "scale": [1, 1, 0.5, 2, 2.1, 2.2, (3, 1), -1],
        "opacity": [255, 255, 120],
        "rotation": [0, 0, 90],
        "text": ["", " ", "Hi", "a\tb\nWAV", "o\u0338"],
        "font_size": [9, 20],
        "outline": [0, 0, 2],
        "shadow": [None, None, (2, -2)],
        "text_color": [(255, 255, 255), (255, 0, 0, 99)],
    }
    root = wide.scene.add(Node(position=(128, 48)))
    parents = [root, root.add(Node()), root.add(Group()), root.add(Node()).add(Node())]
    labels = [pick(parents).add(Label("Hi", x=20 * n - 60)) for n in range(6)]
    for _ in range(15):
        for _ in range(12):
            name = pick([*changes])
            setattr(pick([each for each in labels + parents if hasattr(each, name)]), name, pick(changes[name]))
            if pick(range(6)) == 0:
                labels.pop(pick(range(6))).detach()
                labels.append(pick(parents).add(Label("new", x=pick(range(-60, 60)))))
            pick(parents).add(pick(labels))
            if pick([True, False]):
                wide.step()
        wide.step()
        followed = shot(wide).astype(int)
        twin, root.visible = copy.deepcopy(root), False
        assert np.abs(alone(wide, twin) - followed).max() <= 2
        root.visible = True
