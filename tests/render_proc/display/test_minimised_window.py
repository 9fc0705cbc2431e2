"""A minimised window draws nothing, but `sync` and `screenshot` work as ever."""

import ctypes
import os
import shutil

import numpy as np
import pytest
from PIL import Image

from tandem2d import AssetError, Sprite
from tests.render_proc.display.test_window_input import GREY, RED, Desk, filled, red_sprite
from tests.support.processes import eventually

NORMAL, ICONIC = 1, 3


def set_state(display_name, window, state):
    """As a window manager does."""
    x11, long = ctypes.CDLL("libX11.so.6"), ctypes.c_long
    x11.XOpenDisplay.restype = long
    display = long(x11.XOpenDisplay(display_name.encode()))
    atom = long(x11.XInternAtom(display, b"WM_STATE", 0))
    x11.XChangeProperty(display, long(int(window)), atom, atom, 32, 0, (long * 2)(state, 0), 2)
    x11.XCloseDisplay(display)


@pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")
def test_screenshots_are_right_errors_are_raised_and_the_window_comes_back(open_director, xvfb, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", xvfb)
    director = open_director((200, 100), own_process=True, headless=False, background=GREY)
    desk, hero = Desk(director, xvfb), director.scene.add(red_sprite(position=(20, 20)))
    desk.step_until(lambda: director.stats.draw_calls)
    set_state(xvfb, desk.window, ICONIC)
    desk.step_until(lambda: not director.stats.draw_calls)
    hero.x = 50
    director.step()
    director.sync()
    expected = filled(200, 100, (GREY, 0, 0, 200, 100), (RED, 45, 75, 55, 85))
    assert np.array_equal(director.screenshot()[..., :3], expected)

    Image.new("RGB", (4, 4)).save(tmp_path / "gone.png")
    os.truncate(tmp_path / "gone.png", 45)
    director.scene.add(Sprite(tmp_path / "gone.png"))
    director.step()
    with pytest.raises(AssetError, match=r"gone\.png"):
        director.screenshot()
    set_state(xvfb, desk.window, NORMAL)
    assert eventually(lambda: desk.is_showing(expected))
