"""A real window under Xvfb, driven by real X events."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from render_proc.display.fit import fit
from tandem2d import Clip, Label, Rectangle, Sprite, Texture
from tests.support.processes import eventually, stopped

RED, GREY = (255, 0, 0), (40, 40, 40)


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], check=True, capture_output=True, text=True).stdout.strip()


class Desk:
    def __init__(self, director, display):
        self.director, self._display = director, display
        self.find_window()

    def find_window(self):
        self.window = xdotool("search", "--sync", "--onlyvisible", "--name", "^tandem2d$")
        xdotool("windowmove", "--sync", self.window, 0, 0, "windowfocus", "--sync", self.window)

    def step_until(self, condition):
        assert eventually(lambda: (self.director.step(), condition())[1])

    def resize(self, width, height):
        sizes = []
        listener = self.director.input.on("resize", sizes.append)
        self.director.step()
        sizes.clear()
        xdotool("windowsize", "--sync", self.window, width, height)
        self.step_until(lambda: sizes)
        listener.cancel()

    def grab(self, width, height):
        return np.asarray(ImageGrab.grab((0, 0, width, height), xdisplay=self._display))

    def is_showing(self, expected):
        return np.array_equal(self.grab(*expected.shape[1::-1]), expected)

    def shows(self, expected):
        self.step_until(lambda: self.is_showing(expected))


@pytest.fixture
def open_desk(open_director, xvfb, monkeypatch):
    if not shutil.which("xdotool"):
        pytest.skip("xdotool is not installed")
    monkeypatch.setenv("DISPLAY", xvfb)
    return lambda size=(200, 100), **options: Desk(
        open_director(size, own_process=True, headless=False, background=GREY, **options), xvfb
    )


def filled(width, height, *boxes):
    """Each box is a colour, then left, top, right and bottom."""
    picture = np.zeros((height, width, 3), np.uint8)
    for color, left, top, right, bottom in boxes:
        picture[top:bottom, left:right] = color
    return picture


def red_sprite(**attributes):
    return Sprite(Texture.from_array(np.full((10, 10, 3), RED)), **attributes)


def test_real_keys_and_clicks_move_a_sprite_also_when_letterboxed(open_desk):
    desk = open_desk()
    director = desk.director
    hero = director.scene.add(red_sprite(position=(20, 20)))
    director.input.on("key_down", lambda event: setattr(hero, "x", hero.x + 30), key="right")
    director.scene.on("click", lambda event: setattr(hero, "position", np.round(event.world_position)))
    xdotool("key", "Right")
    desk.shows(filled(200, 100, (GREY, 0, 0, 200, 100), (RED, 45, 75, 55, 85)))

    desk.resize(400, 400)
    xdotool("mousemove", 300, 140, "click", 1)
    desk.shows(filled(400, 400, (GREY, 0, 100, 400, 300), (RED, 290, 130, 310, 150)))
    assert hero.position == (150, 80)
    assert director.screenshot().shape == (100, 200, 4)
    assert director.screenshot()[20, 150].tolist() == [*RED, 255]

    director.fit = "integer"
    desk.resize(500, 260)
    desk.shows(filled(500, 260, (GREY, 50, 30, 450, 230), (RED, 340, 60, 360, 80)))

    director.fit = "expand"
    desk.shows(filled(500, 260, (GREY, 0, 0, 500, 260), (RED, 145, 175, 155, 185)))
    desk.step_until(lambda: director.size == (500, 260))
    assert director.screenshot().shape == (260, 500, 4)


@pytest.mark.linux
@pytest.mark.parametrize(("xvfb", "shares"), [("", True), ("-extension MIT-SHM", False)], indirect=["xvfb"])
def test_the_cpu_s_pixels_reach_the_x_server_through_shared_memory_or_else_through_gl(open_desk, shares):
    desk = open_desk(backend="cpu", vsync=False, resizable=True, fit="expand")
    desk.director.scene.overlay.add(red_sprite(anchor=(0, 0)))
    for width, height in (200, 100), (333, 211), (101, 50):
        if width != 200:
            desk.resize(width, height)
        desk.shows(filled(width, height, (GREY, 0, 0, width, height), (RED, 0, height - 10, 10, height)))
        assert Path(f"/proc/{desk.director.render_pid}/maps").read_text().count("memfd:tandem2d") == shares


def test_input_is_kept_in_order_across_a_stall_of_either_side(open_desk):
    desk = open_desk()
    director, typed, keys, wheel = desk.director, [], [], []
    director.input.on("text", lambda event: typed.append(event.text))
    director.input.on("key_up", lambda event: keys.append(event.key))
    director.input.on("wheel", lambda event: wheel.append(event.delta))
    director.step()
    director.sync()
    words = "abcdefghij0123456789" * 20
    xdotool("type", "--delay", 8, words)  # more messages than a link holds, while logic reads none
    assert director.step() == 0.1
    with stopped(director.render_pid):
        xdotool("mousemove", 50, 50, "click", 4, "click", 5, "type", "xyz")
    desk.step_until(lambda: len(keys) == len(words) + 3)
    assert "".join(typed) == "".join(keys) == words + "xyz"
    assert wheel == [(0, 1), (0, -1)]


def test_losing_real_focus_releases_keys_and_an_idle_window_rests(open_desk):
    desk = open_desk()
    keys = desk.director.input
    xdotool("keydown", "w")
    desk.step_until(lambda: keys.held("w"))
    xdotool("windowunmap", "--sync", desk.window)
    desk.step_until(lambda: not keys.focused)
    assert not keys.held("w")

    def times_asleep():
        status = Path(f"/proc/{desk.director.render_pid}/status").read_text()
        return int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0])

    desk.director.sync()
    drawn, naps = desk.director.stats.frames_drawn, times_asleep()
    assert eventually(lambda: times_asleep() > naps + 20)  # a spinning loop would never give up its core
    desk.director.sync()
    assert desk.director.stats.frames_drawn == drawn


def set_density(scale):
    if not shutil.which("xprop"):
        pytest.skip("xprop is not installed")
    setting = ["-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", f"Xft.dpi: {96 * scale:g}"]
    subprocess.run(["xprop", "-root", *setting], check=True)


@pytest.mark.parametrize("scale", [1.25, 2])
def test_on_a_dense_display_the_picture_is_sharp_and_mouse_and_clips_line_up(open_desk, scale):
    set_density(scale)
    desk = open_desk()
    clip = desk.director.scene.add(Clip((40, 20, 80, 40)))
    clip.add(Rectangle((400, 400), color=RED))
    desk.director.scene.add(Rectangle((1 / scale, 100), anchor=(0, 0), x=160))  # one real pixel wide
    left, top, right, bottom, line, width, height = (round(scale * n) for n in (40, 40, 120, 80, 160, 200, 100))
    boxes = (GREY, 0, 0, width, height), (RED, left, top, right, bottom), (255, line, 0, line + 1, height)
    desk.shows(filled(width, height, *boxes))

    hits = []
    desk.director.input.on("mouse_down", lambda event: hits.append(event.node is clip))
    clip.on("click", print)
    for x, y in (left - 1, top), (left, top), (left, top - 1), (right - 1, bottom - 1), (right - 1, bottom):
        xdotool("mousemove", x, y, "click", 3)
    desk.step_until(lambda: len(hits) == 5)
    assert hits == [False, True, False, True, False]


def test_a_label_is_sharp_on_a_dense_display_and_after_a_resize_and_a_restart(open_desk, open_director):
    def ink(picture):
        is_ink = (picture != GREY).any(axis=2)
        return picture[is_ink.any(axis=1)][:, is_ink.any(axis=0)]

    def label(font_size, position):
        return Label("Sharp glyphs, größer", font_size=font_size, anchor=(0, 0), position=position)

    expected = {}
    for scale in 1.25, 2:
        director = open_director((400, 100), background=GREY)
        director.scene.add(label(16 * scale, (10, 10)))
        director.step()
        expected[scale] = ink(director.screenshot()[..., :3]).astype(int)

    def is_sharp(scale):
        shown = ink(desk.grab(round(200 * scale), round(100 * scale)))
        return shown.shape == expected[scale].shape and abs(shown - expected[scale]).max() <= 1

    set_density(1.25)
    desk = open_desk()
    desk.director.scene.add(label(16, (11, 33.3)))  # between real pixels
    desk.step_until(lambda: is_sharp(1.25))
    desk.resize(400, 200)
    desk.step_until(lambda: is_sharp(2))
    os.kill(desk.director.render_pid, signal.SIGKILL)
    desk.step_until(lambda: desk.director.stats.restarts)
    desk.find_window()
    desk.step_until(lambda: is_sharp(2))


def test_title_icon_cursor_and_fullscreen(open_desk):
    desk = open_desk()
    director = desk.director
    director.title, director.icon = "图 $(title)", np.full((2, 2, 3), RED)
    director.set_cursor_image(np.full((8, 8, 4), 255), hotspot=(4, 4))
    desk.step_until(lambda: xdotool("getwindowname", desk.window) == "图 $(title)")
    read_icon = ["xprop", "-id", desk.window, "-f", "_NET_WM_ICON", "32c", "_NET_WM_ICON"]
    desk.step_until(lambda: f"= 2, 2, {0xFFFF0000}," in subprocess.check_output(read_icon, text=True))
    director.cursor, director.fullscreen = "hand", True
    desk.shows(filled(1280, 1024, (GREY, 0, 192, 1280, 832)))
    director.cursor, director.fullscreen = "hidden", False
    desk.step_until(lambda: "200x100" in xdotool("getwindowgeometry", desk.window))


@pytest.mark.parametrize(
    ("policy", "framebuffer", "expected"),
    [
        ("letterbox", (1000, 1000), ((320, 180), (0, 219), (1000, 562))),
        ("integer", (1000, 1000), ((320, 180), (20, 230), (960, 540))),
        ("integer", (160, 180), ((320, 180), (0, 45), (160, 90))),
        ("expand", (1000, 500), ((500, 250), (0, 0), (1000, 500))),
    ],
)
def test_fits(policy, framebuffer, expected):
    assert fit(policy, (320, 180), framebuffer, 2.0) == expected


@pytest.mark.parametrize("offset", [0.2, 0.5, 0.8])
def test_pixel_snapping_keeps_art_exact_at_any_position(open_director, offset):
    art = np.random.default_rng(0).integers(1, 256, (9, 9, 3), np.uint8)
    director = open_director(pixel_snap=True)
    director.scene.add(Sprite(Texture.from_array(art), position=(20 + offset, 30 - offset)))
    director.scene.camera.x += 0.3
    director.step()
    picture = director.screenshot()[..., :3]
    assert np.array_equal(picture[picture.any(axis=2)], art.reshape(-1, 3))


def test_bad_window_settings_raise(director):
    for name, value in ("fit", "stretch"), ("cursor", "finger"), ("icon", np.zeros((2000, 2, 4))):
        with pytest.raises(ValueError, match=name):
            setattr(director, name, value)


def test_the_window_resizes_pans_and_zooms_while_logic_is_away_and_logic_then_agrees(open_desk):
    desk = open_desk()
    scene = desk.director.scene
    scene.add(red_sprite(position=(20, 20)))
    scene.camera.pan_and_zoom(zoom_range=(1, 2))
    desk.director.step()
    desk.director.sync()
    xdotool("mousemove", 100, 50, "mousedown", 1, "mousemove", 130, 30, "mouseup", 1)
    assert eventually(lambda: desk.is_showing(filled(200, 100, (GREY, 0, 0, 200, 100), (RED, 45, 55, 55, 65))))
    xdotool("mousemove", 49, 59, "click", "--repeat", 6, "--delay", 1, 4, "windowsize", "--sync", desk.window, 400, 200)
    zoomed = filled(400, 200, (GREY, 0, 0, 400, 200), (RED, 81, 101, 121, 141))
    assert eventually(lambda: desk.is_showing(zoomed))
    desk.step_until(lambda: scene.camera.zoom == 2)
    assert scene.camera.world_to_screen((20, 20)) == pytest.approx((50.5, 39.5))
    desk.director.sync()
    assert desk.is_showing(zoomed)


def test_panning_while_logic_is_away_keeps_to_the_camera_s_bounds(open_desk):
    desk = open_desk()
    scene = desk.director.scene
    scene.add(red_sprite(position=(20, 20)))
    scene.camera.bounds = -10, 0, 400, 100
    scene.camera.pan_and_zoom()
    desk.director.step()
    desk.director.sync()
    xdotool("mousemove", 100, 50, "mousedown", 1, "mousemove", 150, 30, "mousemove", 146, 40, "mouseup", 1)
    held_back = filled(200, 100, (GREY, 0, 0, 200, 100), (RED, 21, 75, 31, 85))
    assert eventually(lambda: desk.is_showing(held_back))
    desk.step_until(lambda: scene.camera.position == (94, 50))
    desk.director.sync()
    assert desk.is_showing(held_back)


def test_a_restarted_renderers_window_has_the_old_place_and_size(open_desk):
    desk = open_desk(fit="expand")
    director = desk.director
    xdotool("windowmove", "--sync", desk.window, 90, 70)
    desk.resize(400, 220)
    director.step()
    director.sync()
    sizes = []
    director.input.on("resize", lambda event: sizes.append(event.size))
    os.kill(director.render_pid, signal.SIGKILL)
    desk.shows(filled(500, 300, (GREY, 90, 70, 490, 290)))
    desk.step_until(lambda: sizes)
    assert (director.stats.restarts, set(sizes)) == (1, {(400, 220)})


@pytest.mark.parametrize(
    ("layout", "code", "key", "printed"), [("de", 29, "y", "z"), ("fr", 25, "w", "z"), ("ru", 52, "z", "я")]
)
def test_control_z_is_the_key_that_bears_a_z(open_desk, layout, code, key, printed):
    if not shutil.which("setxkbmap"):
        pytest.skip("setxkbmap is not installed")
    xdotool("key", "shift")  # its keyboard comes into being, and can then be given a layout
    subprocess.run(["setxkbmap", layout], check=True)
    desk, undone, clicks = open_desk(), [], []
    desk.director.input.on("key_down", undone.append, printed="z", modifiers="control")
    desk.director.input.on("click", clicks.append)
    control, places_of_z = 37, (25, 29, 52)  # X key codes
    xdotool("key", code, "keydown", control, "key", *places_of_z, "mousemove", 9, 9, "click", 1, "keyup", control)
    desk.step_until(lambda: clicks)
    assert [(event.key, event.printed) for event in undone] == [(key, printed)]
    assert clicks[0].modifiers == {"control"}
