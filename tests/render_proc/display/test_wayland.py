"""A real window on Weston. It runs inside Xvfb, as its headless back end has no seat, which GLFW needs."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from tandem2d import CustomDraw, Rectangle
from tests.render_proc.display.test_window_input import RED, xdotool
from tests.support.processes import eventually

pytestmark = pytest.mark.skipif(
    not (shutil.which("weston") and shutil.which("xdotool")), reason="needs weston, xdotool"
)
BLUE = 0, 0, 200


@pytest.fixture
def find(xvfb, monkeypatch, request):
    """Starts the compositor, and gives the box in which its screen shows a colour. A parameter is its scale."""

    def box_of(color):
        rows, columns = (np.asarray(ImageGrab.grab(xdisplay=xvfb)) == color).all(axis=2).nonzero()
        return (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) if len(rows) else (0, 0, 0, 0)

    with tempfile.TemporaryDirectory() as folder:  # `tmp_path` is too long for a socket's address
        Path(folder, "weston.ini").write_text("[shell]\nstartup-animation=none\npanel-position=none\n")
        names = {"DISPLAY": xvfb, "XDG_RUNTIME_DIR": folder, "XDG_CONFIG_HOME": folder, "XDG_SESSION_TYPE": "wayland"}
        for name, value in names.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("PYGLFW_LIBRARY_VARIANT", raising=False)
        command = ["weston", "--backend=x11-backend.so", "--use-pixman", "--socket=wayland-0"]
        command += "--width=640", "--height=500", f"--scale={getattr(request, 'param', 1)}"
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, process_group=0) as weston:
            try:
                assert eventually(Path(folder, "wayland-0").exists)
                yield box_of
            finally:
                os.killpg(weston.pid, signal.SIGKILL)


@pytest.mark.pictures
@pytest.mark.parametrize(("find", "scale"), [(2, 2)], indirect=["find"])
def test_a_window_is_sharp_hears_keys_and_clicks_and_goes_fullscreen(open_director, find, scale):
    with open_director((200, 100), own_process=True, headless=False, background=BLUE) as director:

        def step_until(condition):
            assert eventually(lambda: (director.step(), condition())[1])

        hero = director.scene.add(Rectangle((10, 10), position=(20, 20), color=RED))
        director.input.on("key_down", lambda event: setattr(hero, "x", hero.x + 30), key="right")
        director.scene.on("click", lambda event: setattr(hero, "position", np.round(event.world_position)))
        step_until(lambda: find(BLUE)[2:] == (200 * scale, 100 * scale) and find(RED)[2:] == (10 * scale, 10 * scale))
        left, top = find(BLUE)[:2]
        xdotool("mousemove", 0, 1020)  # Weston's pointer follows X's only after that has entered from outside
        moves, places = [], itertools.cycle([9, 19])
        director.input.on("mouse_move", moves.append)
        # GLFW 3.4 learns where the pointer is only once it moves inside.
        step_until(lambda: (xdotool("mousemove", left + next(places), top + 9), moves)[1])
        xdotool("mousemove", left + 150 * scale, top + 20 * scale, "click", 1)
        step_until(lambda: hero.position != (20, 20))
        assert hero.position == (150, 80)
        xdotool("key", "Right")
        step_until(lambda: find(RED)[:2] == (left + 175 * scale, top + 15 * scale))
        director.fullscreen = True
        step_until(lambda: find(BLUE) == (0, 90 * scale, 640 * scale, 320 * scale))
        director.fullscreen = False
        step_until(lambda: find(BLUE)[2:] == (200 * scale, 100 * scale))


@pytest.mark.gl
def test_a_minimised_window_holds_nothing_up(open_director, find):
    with open_director((200, 100), own_process=True, headless=False, background=BLUE) as director:
        assert eventually(lambda: (director.step(), find(BLUE)[2])[1])
        minimise = director.scene.add(CustomDraw("tests.support.desktop_models:Minimise"))
        director.step()
        minimise.detach()
        assert eventually(lambda: not find(BLUE)[2])
        for level in range(10):
            director.background = level, 0, 0
            director.step()
            assert (director.screenshot() == (level, 0, 0, 255)).all()
