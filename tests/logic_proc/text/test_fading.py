"""A faded label is its opaque picture, blended once."""

import gc

import numpy as np
import pytest
from PIL import Image

from logic_proc.text import flattening
from tandem2d import BitmapFont, Group, Label, Node
from tests.logic_proc.text.test_labels import alone, shot
from tests.logic_proc.text.test_text_layout import needs

PLACE = {"font_size": 48, "position": (128, 48)}
DRESSED = {"outline": 4, "outline_color": (255, 0, 0), "shadow": (4, -4), "shadow_color": (0, 255, 0, 160), **PLACE}


def fades_whole(director, label, fade):
    director.background = 40, 40, 200
    behind, parent = shot(director), director.scene.add(Node())
    parent.add(label)
    opaque = shot(director).astype(int)
    fade(label, parent)
    return (opaque != behind).any() and np.abs(shot(director) - (behind + (opaque - behind) * 0.4)).max() <= 8


FADES = {
    "own": lambda label, _: setattr(label, "opacity", 102),
    "inherited": lambda _, parent: setattr(parent, "opacity", 102),
    "tint": lambda _, parent: setattr(parent, "color", (255, 255, 255, 102)),
}


@pytest.mark.parametrize("fade", FADES)
@pytest.mark.parametrize("style", [DRESSED, DRESSED | {"font_size": 16, "scale": 2}, {"line_spacing": 0.2, **PLACE}])
def test_outline_shadow_and_crowded_lines(wide, style, fade):
    assert fades_whole(wide, Label("Hit!\nWAV", **style), FADES[fade])


@pytest.mark.parametrize("text", ["السلام عليكم", "a\u0336b\u0338"])
def test_glyphs_that_join_are_even_in_a_translucent_colour(wide, text):
    needs(text)
    assert fades_whole(wide, Label(text, **PLACE), lambda label, _: setattr(label, "text_color", (255, 255, 255, 102)))


@pytest.mark.parametrize("style", [{}, {"shadow": (1, -3), "font_size": 24}, {"scale": 3}])
def test_a_bitmap_font_whose_glyphs_overlap(wide, tmp_path, style):
    Image.fromarray(np.random.default_rng(0).integers(200, 256, (8, 8, 4), np.uint8)).save(tmp_path / "page.png")
    lines = (
        "common lineHeight=8 base=8",
        'page id=0 file="page.png"',
        "char id=65 x=0 y=0 width=8 height=8 xoffset=0 yoffset=0 xadvance=5",
    )
    (tmp_path / "font.fnt").write_text("\n".join(lines))
    font = BitmapFont.load(tmp_path / "font.fnt", filter="nearest")
    assert fades_whole(wide, Label("AAA", font=font, position=(128, 48), **style), FADES["own"])


def test_translucent_colours_show_only_what_is_behind_the_label(wide):
    letters = alone(wide, Label("Hit!", **PLACE))[..., 0] == 255
    picture = alone(wide, Label("Hit!", text_color=(0, 0, 255, 102), **DRESSED))
    assert letters.any() and np.abs(picture[letters] - (0, 0, 102)).max() <= 1
    assert (
        alone(wide, Label("Hit!", outline=6, outline_color=(255, 0, 0, 102), text_color=(0, 0, 0), **PLACE)).max()
        == 102
    )


def test_a_fade_is_painted_once_shares_a_draw_call_and_is_released(wide):
    gc.collect()
    held, labels = flattening.Flat.bytes_held, [wide.scene.add(Label(f"{n}", **DRESSED)) for n in range(5)]
    before = shot(wide)
    for wide.scene.opacity in (200, 100):
        shot(wide)
    assert (wide.stats.draw_calls, wide.stats.quads_drawn) == (1, len(labels)) and wide.stats.bytes_sent < 400
    wide.scene.opacity = 255
    assert np.array_equal(shot(wide), before) and flattening.Flat.bytes_held == held


def test_in_a_faded_group_or_past_the_memory_it_keeps_its_quads(wide, monkeypatch):
    label = wide.scene.add(Group(opacity=99)).add(Label("ab", **DRESSED))
    assert shot(wide).any() and label.t2d_sheets and not isinstance(label.t2d_sheets, flattening.Flat)
    monkeypatch.setattr(flattening, "MAX_BYTES", 0)
    label.opacity = 99
    assert alone(wide, label).any() and not isinstance(label.t2d_sheets, flattening.Flat)
