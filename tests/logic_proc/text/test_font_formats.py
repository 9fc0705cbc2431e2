"""Web fonts and colour fonts. All but the installed emoji font are built here."""

import io
import json
import os
import signal

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.sbixGlyph import Glyph
from fontTools.ttLib.tables.sbixStrike import Strike
from PIL import Image

from logic_proc.text import web_fonts
from logic_proc.text.font import font_for
from tandem2d import AssetError, Label, TileWorld
from tests.logic_proc.connection.traces.test_traces import replayed
from tests.logic_proc.maps.test_map_features import map_of_images
from tests.logic_proc.text.test_labels import alone, ink
from tests.logic_proc.text.test_text_layout import laid, needs_family
from tests.support.fuzzing import refusals
from tests.support.processes import eventually

ROCKET, RED, BLUE = "\U0001f680", (255, 0, 0), (0, 0, 255)


def box(bottom, top):
    pen = TTGlyphPen(None)
    pen.moveTo((0, bottom))
    for corner in [(0, top), (1000, top), (1000, bottom)]:
        pen.lineTo(corner)
    pen.closePath()
    return pen.glyph()


def save_font(path, kind="plain", flavor=None):
    """The letter A is a plain square of one em. The rocket is as large, and in colour red above blue."""
    glyphs = {
        ".notdef": box(0, 10),
        "A": box(0, 1000),
        "rocket": box(0, 1000),
        "up": box(500, 1000),
        "low": box(0, 500),
    }
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([*glyphs])
    builder.setupCharacterMap({ord("A"): "A", ord(ROCKET): "rocket"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1500, 0)))
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular"})
    builder.setupPost()
    if kind == "sbix":
        png, strike = io.BytesIO(), Strike(ppem=40)
        Image.fromarray(np.uint8([[RED] * 40] * 20 + [[BLUE] * 40] * 20)).save(png, "PNG")
        strike.glyphs["rocket"] = Glyph(glyphName="rocket", graphicType="png ", imageData=png.getvalue())
        builder.font["sbix"] = newTable("sbix")
        builder.font["sbix"].strikes[40] = strike
    elif kind != "plain":
        layers = [("up", 0), ("low", 1)]
        paints = [{"Format": 10, "Glyph": name, "Paint": (2, index, 1.0)} for name, index in layers]
        builder.setupCOLR({"rocket": layers if kind == "COLRv0" else (1, paints)})
        builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
    builder.font.flavor, builder.font.recalcTimestamp = flavor, False
    builder.updateHead(created=0, modified=0)
    builder.save(path)
    return path


def label(font, text="A" + ROCKET, **options):
    return Label(text, font=font, font_size=20, position=(128, 48), **options)


@pytest.mark.pictures
@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_a_web_font_looks_like_the_plain_one(flavor, wide, tmp_path):
    plain, packed = (
        save_font(tmp_path / "a.ttf", "COLRv1"),
        save_font(tmp_path / f"A.{flavor.upper()}", "COLRv1", flavor),
    )
    expected = alone(wide, label(plain))
    assert expected.any() and (alone(wide, label(str(packed))) == expected).all()


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_bad_web_fonts(flavor, tmp_path, monkeypatch):
    path = save_font(tmp_path / f"a.{flavor}", flavor=flavor)
    assert 30 < refusals(path, lambda copy: label(copy).size, 120) < 120
    data = path.read_bytes()
    monkeypatch.setattr(web_fonts, "MAX_UNPACKED_BYTES", 100)
    for content, cause in [(data[:-9], "cut short"), (data[:4] + b"ttcf" + data[8:], "collections"), (data, "limit")]:
        path.write_bytes(content)
        with pytest.raises(AssetError, match=rf"a\.{flavor}.*{cause}"):
            label(path)


@pytest.mark.pictures
@pytest.mark.parametrize("kind", ["COLRv0", "COLRv1", "sbix"])
@pytest.mark.parametrize("alpha", [255, 102])
def test_colour_glyphs_keep_their_colours_and_cast_plain_shadows(kind, alpha, wide, tmp_path):
    font = save_font(tmp_path / "a.ttf", kind)
    shown = ink(alone(wide, label(font, text_color=(0, 255, 0, alpha), shadow=(0, -22), shadow_color="yellow")))
    assert shown.shape[:2] == (42, 50)
    expected = np.array([(0, 255, 0), RED, BLUE]) * alpha / 255
    assert np.abs(shown[[10, 4, 15], [10, 40, 40]] - expected).max() <= 1
    assert (shown[24:40, 32:48] == (255, 255, 0)).all()


@pytest.mark.pictures
def test_an_outline_goes_round_a_colour_glyph(wide, tmp_path):
    shown = ink(alone(wide, label(save_font(tmp_path / "a.ttf", "COLRv1"), ROCKET, outline=3, outline_color="lime")))
    assert shown.shape[:2] == (26, 26) and not shown[0, 0].any() and tuple(shown[5, 13]) == RED
    assert (shown[[0, 13, 13, 25], [13, 0, 25, 13]] == (0, 255, 0)).all()


@pytest.mark.posix
def test_a_colour_web_font_and_a_world_outlive_their_files_in_a_restart_and_a_trace(open_director, tmp_path):
    director = open_director((256, 96), own_process=True, trace=tmp_path / "a.trace")
    (tmp_path / "a.world").write_text('{"maps": [{"fileName": "map.tmx"}]}')
    sources = map_of_images(tmp_path), save_font(tmp_path / "a.woff2", "COLRv1", "woff2")
    director.scene.add(TileWorld.load(tmp_path / "a.world"))
    director.scene.add(label(sources[1]))
    for path in sources:
        path.unlink()
    director.step()
    live = director.screenshot()
    assert live[60:, :48, :3].any() and (live[..., :3] == BLUE).all(axis=2).any()
    os.kill(director.render_pid, signal.SIGKILL)
    assert eventually(lambda: (director.sync(), director.screenshot(), director.stats.restarts)[-1])
    director.step()
    assert (director.screenshot() == live).all()
    director.close()
    assert (replayed(tmp_path / "a.trace", [1])[0] == live).all()


def in_color(text, font=None):
    return [font_for(font).locate(glyph)[0].t2d_has_color for glyph in laid(text, font=font).glyphs.tolist()]


@pytest.mark.parametrize(
    "sequence",
    [
        "\U0001f600",  # which DejaVu Sans has too
        "\U0001f468\u200d\U0001f469\u200d\U0001f467",
        "\U0001f44d\U0001f3fd",
        "\u261d\U0001f3fd",
        "\U0001f1ef\U0001f1f5",
        "1\ufe0f\u20e3",
        "\u2764\ufe0f",
        "\U0001f3f3\ufe0f\u200d\U0001f308",
        "\U0001f3c3\u200d\u2640\ufe0f",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
    ids=ascii,
)
def test_an_emoji_sequence_is_one_glyph_of_the_installed_font(sequence):
    needs_family("Noto Color Emoji")
    assert in_color(f"a{sequence}1") == [False, True, False]
    assert Label(sequence).size == Label(ROCKET).size


def test_symbols_are_text_unless_they_ask_otherwise():
    needs_family("Noto Color Emoji"), needs_family("DejaVu Sans")
    assert not any(in_color("\u2764 1 \u00a9 \u2614\ufe0e a\ufe0f"))
    assert in_color("\U0001f600", ["DejaVu Sans", "Noto Color Emoji"]) == [True]
    assert in_color("\U0001f600", "DejaVu Sans") == [False]


@pytest.mark.pictures
def test_installed_emoji_ignore_the_text_colour(wide):
    needs_family("Noto Color Emoji")
    white, red = (alone(wide, label(None, ROCKET, text_color=color)) for color in ("white", "red"))
    assert (np.ptp(white, axis=2) > 40).sum() > 50 and (white == red).all()


@pytest.mark.parametrize("content", [{"distanceField": {"fieldType": "msdf"}}, {"atlas": {"distanceRange": 2}}])
def test_distance_field_fonts_are_refused_by_name(content, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text(json.dumps(content), "utf-8-sig")
    with pytest.raises(AssetError, match=r"a\.json: distance-field fonts.*export a plain bitmap"):
        Label(font="a.json")
