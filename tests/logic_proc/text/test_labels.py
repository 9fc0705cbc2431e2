"""Labels on the screen."""

import copy
import gc
import weakref

import freetype
import numpy as np
import pytest

from logic_proc.text import glyph_sheets
from logic_proc.text.installed import BUNDLED
from tandem2d import AssetError, Label, Node, Rectangle, RenderTexture, Scene, Sprite, StatsOverlay, Texture, actions

pytestmark = pytest.mark.pictures


def shot(director):
    director.step()
    return director.screenshot()[..., :3]


def alone(director, label):
    director.scene.add(label)
    picture = shot(director)
    label.detach()
    return picture


def ink(picture):
    rows, columns = picture.any(axis=2).nonzero()
    return picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def freetype_glyph(character, size):
    face = freetype.Face(str(BUNDLED))
    face.set_pixel_sizes(0, size)
    face.load_char(character, freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_RENDER)
    glyph = face.glyph
    return np.reshape(glyph.bitmap.buffer, (glyph.bitmap.rows, -1)), glyph.bitmap_left, glyph.bitmap_top


@pytest.mark.parametrize("character", "gßΩЖ")
def test_a_glyph_is_freetypes_own_pixels_on_the_baseline(director, character):
    coverage, left, top = freetype_glyph(character, 32)
    baseline = 4 + round(32 * 1.069)
    expected = np.zeros((64, 64))
    expected[baseline - top :, 10 + left :][: coverage.shape[0], : coverage.shape[1]] = coverage
    picture = alone(director, Label(character, font_size=32, anchor=(0, 1), position=(10, 60)))
    assert np.abs(picture[..., 0] - expected).max() <= 1


def test_every_anchor_keeps_glyphs_on_the_pixel_grid(wide):
    anchors = [(0, 0), (0.5, 0.5), (1, 1), (0.33, 0.71)]
    labels = [Label("Odd width\nab", font_size=15, align="center", anchor=each, x=128, y=48) for each in anchors]
    pictures = [alone(wide, label) for label in labels]
    for label, picture in zip(labels, pictures, strict=True):
        assert np.array_equal(ink(picture), ink(pictures[0]))
        left, _, width, _ = label.world_bounds
        columns = picture.any(axis=(0, 2)).nonzero()[0]
        assert abs(columns.min() - left) < 2 and abs(columns.max() + 1 - left - width) < 2


def test_labels_changed_together_look_like_each_made_alone(wide):
    random = np.random.default_rng(5)
    words = ["", " ", "Score: 10", "AV fi", "x\ny", "Жук 7", "a much longer text", "שלום 12"]
    settings = [{}, {"outline": 1, "outline_color": (0, 0, 255)}, {"shadow": (1, -1), "max_width": 50}]
    labels = [wide.scene.add(Label(x=40 + 58 * (n % 4), y=24 + 48 * (n // 4))) for n in range(8)]
    for _ in range(6):
        for label in labels:
            label.text, label.text_color = str(random.choice(words)), random.integers(99, 256, 3)
            for name, value in settings[random.integers(3)].items():
                setattr(label, name, value)
        together, clones = shot(wide), []
        for label in labels:
            label.visible = False
            clones.append(wide.scene.add(copy.deepcopy(label)))
            clones[-1].visible = True
            wide.step()
        assert together.any() and np.array_equal(shot(wide), together)
        for label, clone in zip(labels, clones, strict=True):
            label.visible = True
            clone.detach()


def test_a_changing_label_rasterises_no_glyph_twice(wide, rasterised):
    label = wide.scene.add(Label(position=(128, 48)))
    for score in range(0, 3000, 37):
        label.text = f"Score: {score}"
        wide.step()
    assert len(rasterised) == len(set("Score: 0123456789"))


def test_an_unchanged_or_moved_label_is_not_sent_again(wide):
    label = wide.scene.add(Label("x" * 100))
    wide.step()
    assert wide.stats.bytes_sent > 2800
    label.text, label.font_size, label.x, label.opacity = "x" * 100, None, 5, 100
    wide.step()
    assert wide.stats.bytes_sent < 400


def test_labels_share_a_draw_call_with_sprites(wide):
    texture = Texture.from_array(np.full((8, 8), 255))
    for n in range(10):
        wide.scene.add(Sprite(texture, position=(100 + n, 48)))
        wide.scene.add(Label(f"n {n}", font_size=12 + n, outline=1, position=(100 + n, 48)))
    shot(wide)
    assert (wide.stats.draw_calls, wide.stats.quads_drawn) == (1, 10 * (1 + 2 * 2))


def test_outline_and_shadow_lie_behind_all_the_glyphs(wide):
    place = {"font_size": 48, "position": (128, 48), "text_color": (255, 0, 0)}
    plain = alone(wide, Label("HIH", **place))
    outlined = alone(wide, Label("HIH", outline=6, outline_color=(0, 255, 0), **place))
    assert np.array_equal(outlined[..., 0], plain[..., 0])
    assert np.subtract(ink(outlined).shape, ink(plain).shape).tolist() == [12, 12, 0]
    shadowed = alone(wide, Label("HIH", shadow=(5, -3), shadow_color=(0, 0, 255), **place))
    expected = np.roll(plain[..., 0], (3, 5), (0, 1)) * (1 - plain[..., 0] / 255)
    assert np.array_equal(shadowed[..., 0], plain[..., 0]) and np.abs(shadowed[..., 2] - expected).max() <= 2


def test_a_new_pixel_ratio_rasterises_live_labels_again(director, monkeypatch):
    label = director.scene.add(Label("g", scale=2, position=(32, 32)))
    monkeypatch.setattr(director.t2d_state, "pixel_ratio", 0.5)  # the renderer's own stays at 1
    blurred, size = ink(shot(director)), label.size
    monkeypatch.setattr(director.t2d_state, "pixel_ratio", 1.0)
    sharp, expected = ink(shot(director))[..., 0], ink(freetype_glyph("g", 32)[0][..., None])[..., 0]
    assert np.abs(sharp - expected).max() <= 1 and blurred.shape[:2] != sharp.shape
    assert Label("g").size == size


def test_a_label_in_a_render_texture_keeps_to_that_ones_pixels(director, monkeypatch):
    target = RenderTexture((64, 64))
    target.add(Node()).add(Label("Thin", position=(32, 32)))
    director.step()
    expected = target.read()
    monkeypatch.setattr(director.t2d_state, "pixel_ratio", 4.0)
    director.step()
    assert expected.any() and np.array_equal(target.read(), expected)


def test_a_labels_colours_tween_as_a_nodes_does(director):
    label = director.scene.add(Label(text_color=(9, 9, 9)))
    label.run(actions.Tween("text_color", (255, 0, 0, 100), 1, ease="out_back"))
    for _ in range(10):
        director.step(0.1)
    assert label.text_color == (255, 0, 0, 100)


def test_glyph_memory_stays_bounded_while_sizes_change(director, monkeypatch):
    still = director.scene.add(Label("kept", position=(32, 32)))
    before = shot(director)
    growing = director.scene.add(Label("o", y=-500))
    monkeypatch.setattr(glyph_sheets, "MAX_SPARE_SHEETS", 8)
    gc.collect()
    shot(director)
    held = director.stats.textures
    for step in range(100):
        growing.font_size = 20 + step / 2
        director.step()
    assert np.array_equal(shot(director), before) and still.parent
    assert director.stats.textures <= held + 8


def test_a_huge_size_is_magnified_from_a_bounded_raster(wide, rasterised):
    picture = alone(wide, Label("l", font_size=5000, position=(128, 48)))
    assert picture.min() == 255 and [size for _, _, size, *_ in rasterised] == [512]


def test_a_label_outlives_its_director_and_is_freed_when_dropped(open_director):
    label = Label("Hi", position=(32, 32))
    first = alone(open_director(), label)
    director = open_director()
    assert first.any() and np.array_equal(alone(director, label), first)
    label.text = "changed, and never drawn"
    reference = weakref.ref(label)
    del label
    assert reference() is None and not shot(director).any()


def test_a_damaged_glyph_is_reported_once_and_other_labels_still_change(wide, tmp_path):
    import uharfbuzz as hb

    data = BUNDLED.read_bytes()
    face = hb.Face(data)
    start = np.frombuffer(face.reference_table("loca").data, ">u4")[hb.Font(face).get_nominal_glyph(ord("Q"))]
    at = data.index(face.reference_table("glyf").data) + int(start)
    (tmp_path / "hurt.ttf").write_bytes(data[:at] + b"\x7f\xff" + data[at + 2 :])
    expected = alone(wide, Label("fine", position=(128, 48)))
    for text in ("Q", "fine"):
        wide.scene.add(Label(text, font=tmp_path / "hurt.ttf", position=(128, 48)))
    with pytest.raises(AssetError, match=r"hurt\.ttf"):
        wide.step()
    assert np.array_equal(shot(wide), expected)


def test_a_subclass_can_set_defaults():
    class Heading(Label):
        font_size = 40
        text = "Title"

    assert Heading().size == Label("Title", font_size=40).size
    assert Heading("x", font_size=9).size == Label("x", font_size=9).size


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("text", 5, TypeError),
        ("text", "x" * 1_000_001, ValueError),
        ("font", 5, TypeError),
        ("font_size", -1, ValueError),
        ("font_size", float("nan"), ValueError),
        ("font_size", 1e9, ValueError),
        ("align", "middle", ValueError),
        ("max_width", -1, ValueError),
        ("shadow", 2, TypeError),
        ("shadow", (np.inf, 0), ValueError),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_value_is_named_and_changes_nothing(name, value, error):
    label = Label("ok")
    with pytest.raises(error, match=name):
        setattr(label, name, value)
    assert label.size == Label("ok").size


def test_the_overlay_shows_the_directors_figures(open_director):
    director = open_director((256, 160))
    for _ in range(7):
        director.scene.add(Sprite(Texture.from_array(np.full((2, 2), 255)), x=-99))
    overlay = director.scene.overlay.add(StatsOverlay(interval=0))
    for _ in range(3):
        shot(director)
    stats = director.stats
    assert shot(director).max() == 255
    shown = dict(line.split(": ") for line in overlay.text.splitlines())
    assert (shown["quads culled"], shown["quads drawn"]) == ("7", str(stats.quads_drawn))
    assert (shown["draw calls"], shown["ring use"]) == (str(stats.draw_calls), f"{stats.ring_use:.1%}")
    assert shown["logic"] == f"{sum(stats.logic_ms.values()) - stats.logic_ms['wait']:.2f} ms"
    assert shown["frame rate"].endswith(" fps")


def test_the_stats_panel_follows_its_global_z(director):
    class OnTop(StatsOverlay):
        global_z = 1

    for panel in (StatsOverlay(global_z=1), OnTop()):
        director.scene = Scene()
        director.scene.overlay.add(panel)
        director.scene.overlay.add(Rectangle((500, 500)))
        director.step()
        assert director.screenshot()[-2, 1, 0] == 255 - 170


def test_translucent_glyphs_do_not_show_their_outline_through(wide):
    place = {"font_size": 48, "position": (128, 48)}
    glyphs = alone(wide, Label("Hg8", **place))[..., 0].astype(int)
    solid = alone(wide, Label("Hg8", outline=3, outline_color=(255, 255, 255), **place))[..., 0]
    hollow = alone(wide, Label("Hg8", outline=3, outline_color=(255, 255, 255), text_color=(9, 9, 9, 0), **place))
    assert glyphs.max() == 255 and np.abs(solid - glyphs - hollow[..., 0]).max() <= 1
