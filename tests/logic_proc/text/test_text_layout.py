"""Fonts, shaping, wrapping and direction, with no Director."""

import math
import shutil

import numpy as np
import pytest
import uharfbuzz as hb

from logic_proc.text import installed
from logic_proc.text.font import font_for
from logic_proc.text.layout import Style, lay_out, measure
from tandem2d import AssetError, Label

HEBREW = "אבג"


def needs(text):
    if not all(next(installed.covering(ord(character)), None) for character in "".join(text.split())):
        pytest.skip(f"no installed font has {text}")


def needs_family(name):
    try:
        return installed.named(name)
    except AssetError:
        pytest.skip(f"{name} is not installed")


def laid(text, font=None, **style):
    return lay_out([Style(font_for(font), **style)], [1], [text])


def face_files(label):
    return {label.t2d_style.font.locate(glyph)[0]._path for glyph in label.t2d_layout().glyphs}


def read_back(text, **style):
    """Each line's characters from left to right, told from the glyphs that they have when alone."""
    characters = {int(laid(each).glyphs[0]): each for each in {*text, "-"} - set("\n\xad\u2066\u2069\u200f")}
    layout = laid(text, **style)
    lines = [layout.glyphs[layout.lines == line].tolist() for line in range(len(layout.line_x))]
    return ["".join(characters[glyph] for glyph in line) for line in lines]


def harfbuzz(text, path=installed.BUNDLED):
    """The glyphs, where each goes, and the width, at 1000 pixels."""
    font, buffer = hb.Font(hb.Face(hb.Blob.from_file_path(path))), hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    buffer.script = buffer.script or "Latn"
    hb.shape(font, buffer)
    x, y, advances, _ = np.transpose([place.position for place in buffer.glyph_positions]) * 1000 / font.face.upem
    return [info.codepoint for info in buffer.glyph_infos], x + advances.cumsum() - advances, y, advances.sum()


@pytest.mark.parametrize("text", ["AVATAR To.", "office", "Größe", "Γειά σου, κόσμε", "Уголок, ГА.", "q\u0323\u0307x"])
def test_kerning_ligatures_and_marks_are_harfbuzzs(text):
    glyphs, x, y, width = harfbuzz(text)
    layout = laid(text, font_size=1000)
    assert layout.glyphs.tolist() == glyphs and np.allclose(layout.x, x) and np.allclose(layout.y, y)
    assert Label(text, font_size=1000).size == (math.ceil(width), 1362)


@pytest.mark.parametrize("family", ["Noto Sans", "DejaVu Serif", "Noto Sans CJK JP"])
@pytest.mark.parametrize("extra", ["", "1234⁄5678"])
def test_many_numbers_together_are_shaped_as_each_is_alone(family, extra):
    needs_family(family)
    random = np.random.default_rng(3)
    texts = ["".join(random.choice([*"0123456789" * 3, *" .,:/-AVTfi"], 12)) for _ in range(60)] + [extra, "", "7"]
    together = lay_out([Style(font_for(family))], [len(texts)], texts)
    apart = [laid(text, family) for text in texts]
    for name in ("glyphs", "x", "y", "widths", "line_y"):
        assert np.array_equal(getattr(together, name), np.concatenate([getattr(each, name) for each in apart]))


@pytest.mark.parametrize(
    ("odd", "clean"),
    [("a\r\nb\rc", "a\nb\nc"), ("\ufeffa\0b", "ab"), ("e\u0301", "é"), ("\udc80", "\ufffd")],
    ids=ascii,
)
def test_text_as_files_hold_it_is_laid_out_like_clean_text(odd, clean):
    assert all(map(np.array_equal, laid(odd), laid(clean)))


def test_a_very_long_text_is_laid_out_whole():
    layout = laid("minimum " * 70_000)
    assert np.array_equal(layout.glyphs, np.tile(laid("minimum ").glyphs, 70_000)) and (np.diff(layout.x) > 0).all()


def test_lines_are_spaced_and_aligned():
    assert [Label(text).size.y for text in ("", "a", "a\n", "a\n\nb")] == [22, 22, 44, 66]
    assert Label("a\nb", line_spacing=1.5).size.y == 22 + 33
    spare = Label("wide line", font_size=1000).size.x - Label("a", font_size=1000).size.x
    for align, share in {"start": 0, "left": 0, "center": 0.5, "right": 1}.items():
        assert laid("wide line\na", font_size=1000, align=align).line_x.tolist() == [0, spare * share]


@pytest.mark.parametrize(
    ("text", "fits", "lines"),
    [
        ("one two   three", "one two", ["one two", "three"]),
        ("  one two\n\nsix ten six", "  one two", ["  one two", "", "six ten", "six"]),
        ("well-known", "well-kno", ["well-", "known"]),
        ("aaaaaaa", "aaa", ["aaa", "aaa", "a"]),
        ("abc", "", ["a", "b", "c"]),
        ("go 10\xa0km", "go 10 k", ["go", "10\xa0km"]),
        ("hy\xadphen", "hyphe", ["hy-", "phen"]),
        ("😀😀 ab 😀😀😀", "😀😀", ["😀😀", "ab", "😀😀", "😀"]),
        ("你好世界。再见", "你好世界", ["你好世", "界。再见"]),
        (f"{HEBREW} דה וז", f"{HEBREW} דה", ["הד גבא", "זו"]),
    ],
)
def test_wrapping(text, fits, lines):
    needs(text)
    assert read_back(text, max_width=Label(fits).size.x) == lines


def test_wrapped_text_loses_no_letter_and_keeps_within_its_width():
    random = np.random.default_rng(1)
    for width in random.integers(20, 200, 30).tolist():
        text = "".join(random.choice([*"abcdeAVTo.,-   \n"], 150))
        assert "".join("".join(read_back(text, max_width=width)).split()) == "".join(text.split())
        assert Label(text, max_width=width).size.x <= width


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"ab {HEBREW} cd", "ab גבא cd"),
        (f"{HEBREW} 123 ab cd!", "!ab cd 123 גבא"),
        (f"{HEBREW} (דה)", "(הד) גבא"),
        (f"{HEBREW} ab (cd)", "ab (cd) גבא"),
        (f"{HEBREW}!\nab!", "!גבא\nab!"),
    ],
)
def test_mixed_directions(text, shown):
    needs(HEBREW)
    assert read_back(text) == shown.split("\n")


def test_a_right_to_left_paragraph_starts_at_the_right():
    needs(HEBREW)
    _, hebrew, latin = laid(f"a wide first line\n{HEBREW}\nab").line_x
    assert latin == 0 and hebrew == pytest.approx(Label("a wide first line").size.x - Label(HEBREW).size.x, abs=1)


def test_arabic_joins_and_carries_its_marks():
    text, path = "السَّلَامُ عليكم", needs_family("DejaVu Sans").path
    glyphs, x, y, _ = harfbuzz(text, path)
    layout = laid(text, path, font_size=1000)
    assert layout.glyphs.tolist() == glyphs and np.allclose([layout.x, layout.y], [x, y], atol=0.01)


@pytest.mark.parametrize("text", ["汉字", "かな", "한글", "عرب", HEBREW])
def test_other_scripts_fall_back_to_installed_fonts(text):
    needs(text)
    glyphs = laid(text).glyphs.tolist()
    assert len(set(glyphs)) == len(text) and not set(glyphs) & set(font_for(None).first_glyphs)


def test_a_character_that_no_font_has_shows_as_a_box():
    assert laid("\U000e0fff\U0010fffd").glyphs.tolist()[-1] == 0


def test_fonts_are_found_by_family_and_by_face():
    assert needs_family("DejaVu Sans").path.name == "DejaVuSans.ttf"
    assert installed.named("dejavu-sans BOLD").path.name == "DejaVuSans-Bold.ttf"
    with pytest.raises(AssetError, match=r"'DejaVu Snas'.*nearest is 'dejavusans'"):
        Label(font="DejaVu Snas")


def test_a_collection_gives_the_face_that_is_asked_for():
    japanese, chinese = needs_family("Noto Sans CJK JP"), needs_family("Noto Sans CJK SC")
    by_number = [laid("骨", f"{face.path}#{face.number}").glyphs[0] for face in (japanese, chinese)]
    assert by_number[0] != by_number[1] == laid("骨", "Noto Sans CJK SC").glyphs[0]


def test_a_list_of_fonts_is_tried_in_turn():
    needs_family("DejaVu Sans Bold")
    widths = [Label(text, font=[installed.BUNDLED, "DejaVu Sans Bold"]).size.x for text in ("mmm", HEBREW)]
    assert widths == [Label("mmm").size.x, Label(HEBREW, font="DejaVu Sans Bold").size.x]


def test_a_path_may_hold_spaces_and_chinese_and_survives_chdir(tmp_path, monkeypatch):
    shutil.copy(installed.BUNDLED, tmp_path / "我的 font.TTF")
    monkeypatch.chdir(tmp_path)
    label = Label(font="我的 font.TTF")
    monkeypatch.chdir("/")
    label.text = "Größe"
    assert label.size == Label("Größe").size


@pytest.mark.parametrize(
    ("length", "suffix", "cause"),
    [
        (None, "", "no such file"),
        (0, "", "not a TrueType"),
        (100, "", "cut short"),
        (400_000, "", "cut short"),
        (10**9, "#3", "no face #3"),
    ],
)
def test_a_bad_font_file_is_named_with_the_cause(tmp_path, length, suffix, cause):
    path = tmp_path / "bad.ttf"
    if length is not None:
        path.write_bytes(installed.BUNDLED.read_bytes()[:length])
    with pytest.raises(AssetError, match=rf"bad\.ttf.*{cause}"):
        Label("x", font=f"{path}{suffix}")


def places(text, character, **style):
    """Where each such character is in the box, in tab stops from the left."""
    layout = laid(text, font_size=1000, **style)
    found = layout.glyphs == laid(character).glyphs[0]
    return ((layout.x + layout.line_x[layout.lines])[found] / Label("0000", font_size=1000).size.x).round(3).tolist()


def test_tabs_go_to_stops_four_digits_apart():
    assert places("HP\t|\nLv\t|\n\t\t|\n0000\t|\nЖ\t|\t|", "|") == [1, 1, 2, 2, 1, 2]
    assert len(set(places("HP\t|\nLv\t|\na much longer line", "|", align="right"))) == 1


def test_tab_stops_count_from_the_start_of_a_wrapped_line():
    assert places("mmmmmm mmmm\t|", "|", max_width=6000) == [2]
    random = np.random.default_rng(2)
    for width in random.integers(20, 200, 30).tolist():
        assert Label("".join(random.choice([*"abAV!) \t\t"], 80)), max_width=width).size.x <= width


def test_tab_stops_count_from_the_right_in_right_to_left_text():
    needs(HEBREW)
    text = f"א\tד\n{HEBREW}\tד"
    width, letter, stop = (Label(each, font_size=1000).size.x for each in (text, "ד", "0000"))
    assert places(text, "ד") == pytest.approx([(width - letter) / stop - 1] * 2, abs=2e-3)


def test_texts_of_many_styles_are_laid_out_and_measured_as_each_is_alone():
    random = np.random.default_rng(4)
    alphabets = ["AVTo.fi 019", "AV Жук, 7\n", "ab \t\u0301汉"]
    texts = ["".join(random.choice([*alphabets[n % 3]], random.integers(20))) for n in range(90)]
    styles = [
        Style(font_for(None), [0.3, 11.5, 16, 40][n % 4], [None, 2, 90, 150, None][n % 5], "center", 1 + n % 7 / 9)
        for n in range(90)
    ]
    together = lay_out(styles, [1] * 90, texts)
    apart = [lay_out([style], [1], [text]) for style, text in zip(styles, texts, strict=True)]
    for name in ("glyphs", "x", "y", "widths", "heights", "line_x", "line_y"):
        assert np.allclose(getattr(together, name), np.concatenate([getattr(each, name) for each in apart]), 0, 1e-9)
    assert [*map(measure, styles, texts)] == [*zip(together.widths, together.heights, strict=True)]
