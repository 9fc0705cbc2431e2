"""SVG files as textures."""

import base64
import gzip
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from logic_proc.resources import svg as svg_module
from tandem2d import AssetError, Atlas, Sprite, Texture, freezing
from tests.logic_proc.connection.traces.test_traces import replayed
from tests.support.picture_files import BLUE, CLEAR, GREEN, RED, animation, fuzz, pixels_of

RECT = '<rect width="8" height="4" fill="red"/>'


def svg(body=RECT, size='width="8" height="4"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" {size}>\n{body}\n</svg>'


def image(link):
    return svg(f'<image width="8" height="4" xlink:href="{link}"/>')


def multiplied(tag, reference):
    """Nine levels, each of which refers ten times to the one before."""
    return svg("".join(f'<{tag} id="n{n}">{reference.format(f"#n{n - 1}") * 10}</{tag}>' for n in range(9)))


def data(text):
    return "data:image/svg+xml;base64," + base64.b64encode(text.encode()).decode()


@pytest.fixture
def load(tmp_path):
    (tmp_path / "art" / "parts").mkdir(parents=True)
    Image.new("RGBA", (8, 4), GREEN).save(tmp_path / "art" / "parts" / "a b.bmp")
    Image.new("RGBA", (8, 4), BLUE).save(tmp_path / "outside.png")

    def load_content(content, **options):
        (tmp_path / "art" / "a.svg").write_bytes(content.encode() if isinstance(content, str) else content)
        return pixels_of(Texture.load(tmp_path / "art" / "a.svg", **options))

    return load_content


@pytest.mark.parametrize(
    "content",
    [
        svg(),
        svg(size='viewBox="0 0 8 4"'),
        svg(size='width="6pt" height="3pt"'),
        svg().replace("\n", "\r\n").encode("utf-8-sig"),
        svg().encode("utf-16"),
        gzip.compress(svg().encode()),
        f'<svg width="8" height="4">{RECT}</svg>',
        '<!DOCTYPE svg [<!ENTITY paint "red">]>' + svg().replace("red", "&paint;"),
        image(data(svg())),
    ],
    ids=range(9),
)
def test_it_has_its_own_size_however_it_was_saved(load, content):
    assert np.array_equal(load(content), np.full((4, 8, 4), RED))


def test_it_is_drawn_in_the_middle_of_a_given_size_with_straight_alpha(load, tmp_path):
    expected = np.full((32, 32, 4), CLEAR)
    expected[8:24] = 255, 0, 0, 128
    assert np.array_equal(load(svg(RECT.replace("/>", ' opacity="0.5"/>')), size=(32, 32)), expected)
    with pytest.raises(ValueError, match="only an SVG"):
        Texture.load(tmp_path / "outside.png", size=(2, 2))


def test_text_in_a_missing_font_still_shows(load):
    assert load(svg('<text y="30" font-size="30" font-family="None Such">H</text>', 'width="40" height="40"')).any()


def test_an_image_in_its_folder_is_found_as_windows_names_it(load):
    assert (load(image("Parts\\A%20b.BMP")) == GREEN).all()


@pytest.mark.parametrize("link", ["../outside.png", "parts/../../outside.png", "{}", "file://{}", "scheme:outside.png"])
def test_nothing_outside_its_folder_is_read(load, tmp_path, link):
    link = link.format(tmp_path / "outside.png")
    for content in image(link), image(data(image(link))), svg(f'<filter id="f"><feImage href="{link}"/></filter>'):
        with pytest.raises(AssetError, match=r"a\.svg.*outside its own folder"):
            load(content)


@pytest.mark.posix
def test_a_symbolic_link_does_not_lead_outside(load, tmp_path):
    (tmp_path / "art" / "link.png").symlink_to(tmp_path / "outside.png")
    with pytest.raises(AssetError, match="outside its own folder"):
        load(image("link.png"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (svg()[:-3], "as an SVG: not valid XML"),
        ("<html/>", "root is <html>"),
        (svg(size='width="99999" height="99999"'), "too large"),
        (svg(size='width="-1" height="4"'), "invalid size"),
        (svg("<g>" * 300 + "</g>" * 300), "limit of 256"),
        (image("a.svg"), "limit of 4"),
        (multiplied("g", '<use href="{}"/>'), "limit of 1,000,000 elements"),
        (multiplied("pattern", '<rect style="fill: url({})"/>'), "limit of 1,000,000 elements"),
        (image("gone.png"), r"no such file.*gone\.png"),
        (svg('<use href="b.svg#a"/>'), "<use> of another file"),
        (gzip.compress(b"<svg>" + bytes(33 << 20), 1), "limit"),
        (gzip.compress(b"<svg>" + b"<g/>" * 1_000_000, 1), "limit of 1,000,000 elements"),
        (f'<!DOCTYPE svg [<!ENTITY a "{"a" * 9000}">]><svg>{"&a;" * 9000}</svg>', "'a' could multiply"),
        pytest.param(svg(size='width="900in" height="900in"'), "limit of 10 seconds or 1,536", marks=pytest.mark.linux),
    ],
    ids=range(14),
)
def test_a_bomb_or_a_damaged_file_is_refused(load, content, cause):
    with pytest.raises(AssetError, match=rf"a\.svg.*{cause}"):
        load(content)


def test_entities_as_illustrator_writes_them(load):
    start = '<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg"><!ENTITY side "5">]>'
    assert load(start + '<svg xmlns="&ns;" width="&side;" height="3"/>').shape == (3, 5, 4)


@pytest.mark.posix
def test_a_small_picture_gets_little_time(load, monkeypatch):
    monkeypatch.setattr(svg_module, "LEAST_SECONDS", 1)
    noise = '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="9999999"/></filter>'
    with pytest.raises(AssetError, match="limit of 1 seconds"):
        load(svg(noise + '<rect width="99" height="99" filter="url(#f)"/>', 'viewBox="0 0 99 99"'))


def test_as_an_icon_and_a_cursor(director, tmp_path):
    (tmp_path / "a.svg").write_text(svg())
    director.icon = tmp_path / "a.svg"
    director.set_cursor_image(tmp_path / "a.svg", hotspot=(7, 3))
    director.step()
    assert director._t2d_window["cursor"] == [8, 4, bytes(RED) * 32]
    assert director._t2d_window["icon"] == [256, 256, bytes(256 * 256) + bytes(RED) * 256 * 128 + bytes(256 * 256)]
    director.icon, director.cursor = None, "arrow"


@pytest.mark.posix
def test_a_frozen_game_draws_it_through_the_start_up_hook(load, tmp_path, monkeypatch):
    hook = Path(freezing.__file__).with_name("rthooks") / "become_renderer.py"
    (game := tmp_path / "game").write_text(
        f'#!/bin/sh\nPYTHONPATH="{hook.parents[3]}" exec "{sys.executable}" "{hook}" "$@"'
    )
    game.chmod(0o700)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(game))
    with pytest.raises(AssetError, match="freeze it with PyInstaller"):
        load(svg())
    monkeypatch.setattr(sys, "tandem2d_svg_flag", "--tandem2d-svg", raising=False)
    assert (load(svg()) == RED).all()


def test_fuzzed_files_load_or_are_refused(tmp_path):
    assert fuzz(tmp_path / "a.svg", image(data(svg())).encode(), Texture.load, rounds=60) > 20


@pytest.mark.posix
def test_what_logic_decoded_outlives_its_file_and_its_renderer_and_replays(open_director, tmp_path):
    director = open_director(own_process=True, trace=tmp_path / "a.trace")
    (tmp_path / "a.svg").write_text(svg())
    (tmp_path / "a.gif").write_bytes(animation("GIF", [GREEN, BLUE], 50))
    director.scene.add(Sprite(tmp_path / "a.svg", position=(10, 32)))
    director.scene.add(Sprite(Atlas.load(tmp_path / "a.gif")["1"], position=(30, 32)))
    (tmp_path / "a.svg").unlink()
    (tmp_path / "a.gif").unlink()
    director.step()
    before = director.screenshot()
    assert np.array_equal(before[32, [10, 30]], [RED, BLUE])
    os.kill(director.render_pid, signal.SIGKILL)
    assert np.array_equal(director.screenshot(), before)
    director.close()
    assert np.array_equal(replayed(tmp_path / "a.trace")[0], before)
