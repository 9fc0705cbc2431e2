"""Rich and partly revealed labels on the screen."""

import copy

import numpy as np
import pytest

from logic_proc.text import layout
from tandem2d import Label, Texture, actions
from tests.logic_proc.text.test_labels import alone, ink, shot
from tests.logic_proc.text.test_markup import save_member

pytestmark = pytest.mark.pictures

ALL = "[b]A[/b][i]v[/i][u]g[color=red]o[/color][/u][size=150%][s]x[/s][/size][img=flag]"


def rich(text, **options):
    flag = Texture.from_array([[(0, 255, 0), (0, 0, 255)]], filter="nearest")
    return Label(text, **{"markup": True, "images": {"flag": flag}, "position": (128, 48), **options})


def test_each_tag_draws_what_it_says(wide, tmp_path):
    def drawn(text, **options):
        return ink(alone(wide, rich(text, **options)))

    expected = drawn("Wg", markup=False, font_size=40, text_color="red", outline=1, outline_color="blue")
    assert np.array_equal(drawn("[size=40][color=red]Wg[/color][/size]", outline=1, outline_color="blue"), expected)
    flag = drawn("[img=flag]", text_color="red")
    assert flag.shape == (16, 32, 3) and (flag[:, :16] == (0, 255, 0)).all() and (flag[:, 16:] == (0, 0, 255)).all()
    letter, under, through = (drawn(text, font_size=40)[..., 0] for text in ("I I", "[u]I I[/u]", "[s]I I[/s]"))
    assert len(under) > len(letter) == len(through) and (under[-1] == 255).all()
    assert 8 < (through == 255).all(axis=1).argmax() < len(letter) - 8

    blocks = {"font": save_member(tmp_path / "blocks.ttf"), "font_size": 40}
    assert [drawn(text, **blocks).shape[1] for text in ("A", "[b]A[/b]", "[i]A[/i]")] == [40, 42, 49]
    variable = save_member(tmp_path / "other.ttf", is_variable=True)
    assert drawn("[b]A[/b]", font=variable, font_size=40).shape[:2] == (40, 64)


def test_it_is_sharp_under_zoom_fades_as_one_and_shares_a_pass(wide):
    large = {"font_size": 36, "outline": 3, "outline_color": "blue", "shadow": (6, -6), "shadow_color": "gray"}
    expected = alone(wide, rich(ALL, **large))
    small = rich(ALL, **large | {"font_size": 12, "outline": 1, "shadow": (2, -2)}, scale=3)
    assert abs(int((alone(wide, small) == 255).sum()) / (expected == 255).sum() - 1) < 0.02
    assert np.abs(alone(wide, rich(ALL, **large, opacity=102)) - expected * 0.4).max() <= 3
    half = alone(wide, rich("[color=#ffffff80]H[/color]", font_size=40, outline=2, outline_color="blue"))
    plain = rich("H", markup=False, font_size=40, outline=2, outline_color="blue", text_color="#ffffff80")
    assert np.array_equal(half, alone(wide, plain))

    labels = [rich(ALL, x=50), rich("[size=9]a[/size][u]b[/u]", shadow=(1, 1)), rich(ALL, x=200, revealed=4)]
    apart = sum(alone(wide, label) for label in labels)
    for label in labels:
        wide.scene.add(copy.deepcopy(label))
    assert np.array_equal(shot(wide), apart)


@pytest.mark.parametrize(("text", "markup"), [("ab\r\ncd", False), ("[u]ab[/u]\n[color=white]cd[/color]", True)])
def test_revealing_shows_a_start_of_the_same_picture_with_one_layout(wide, monkeypatch, text, markup):
    label = wide.scene.add(rich(text, markup=markup, font_size=24))
    whole, size, length = shot(wide), label.size, len(label.plain_text)
    assert label.revealed == length
    label.revealed = 0
    assert not shot(wide).any()
    monkeypatch.setattr(layout, "to_codes", None)
    label.revealed = length - 1.01  # up to the line break
    assert np.array_equal(shot(wide)[:48], whole[:48]) and not shot(wide)[48:].any()
    label.revealed = length - 1
    assert np.array_equal(shot(wide)[:, :124], whole[:, :124]) and not shot(wide)[48:, 130:].any()
    label.run(actions.Tween("revealed", length, 1, start=0))
    wide.step(0.5)
    assert label.revealed == length / 2
    wide.step(0.5)
    assert np.array_equal(shot(wide), whole) and label.size == size
