"""`tandem2d run --watch`, from the editor's save to the pixels of a real window."""

import contextlib
import ctypes
import functools
import json
import os
import shlex
import shutil
import signal
import tempfile
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageGrab

from logic_proc.connection.traces.reader import Trace
from render_proc.compose.decoded_files import DecodedFiles
from shm.assets import image_files
from tests.logic_proc.text.test_font_formats import save_font
from tests.logic_proc.text.test_markup import save_member
from tests.render_proc.display.test_window_input import xdotool
from tests.support import processes
from tests.support.picture_files import animation
from tests.support.processes import eventually
from tests.support.programs import CLI, finish, run, start
from tests.support.tiled_files import element, layer, save_map

pytestmark = pytest.mark.linux

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
PATIENCE = 60  # the renderer may have kernels to compile

GAME = """
import os, sys
import look
from tandem2d import Director, Sprite

with open("runs", "a") as runs:
    print(*sys.argv[1:], file=runs)
with Director((320, 240), title="game", background=look.COLOR, fps=20, ring_size=1 << 20) as director:
    director.scene.add(Sprite("art.png", position=(0, 240), anchor=(0, 1)))
    director.step()
    director.sync()
    {}
"""


class Watched:
    def __init__(self, folder, display):
        self.folder, self._display = folder, display
        self.process = None

    def start(self, ending="director.run()", look=f"COLOR = {RED}"):
        self.save("game.py", GAME.format(ending))
        self.save("look.py", look)
        self.paint(WHITE, 8)
        self.process = start(*CLI, "run", "--watch", "game.py", "--", "x", cwd=self.folder, DISPLAY=self._display)

    def find_window(self):
        self.window = xdotool("search", "--sync", "--onlyvisible", "--name", "^game$")
        xdotool("windowmove", "--sync", self.window, 0, 0)

    def close_window(self):
        """Sends what a window manager does for a click on the close button."""
        x11, long = ctypes.CDLL("libX11.so.6"), ctypes.c_long
        x11.XOpenDisplay.restype = long
        display, window = long(x11.XOpenDisplay(self._display.encode())), int(self.window)
        protocols, delete = (x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = (long * 24)(33, 0, 0, 0, window, protocols, 32, delete)
        x11.XSendEvent(display, long(window), 0, long(0), client_message)
        x11.XCloseDisplay(display)

    def save(self, name, text):
        (self.folder / name).write_text(text)

    def paint(self, color, side):
        Image.new("RGB", (side, side), color).save(self.folder / "art.png")

    def grab(self, size=(320, 240)):
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self._display))

    def shows(self, background, art=WHITE, side=8, size=(320, 240)):
        expected = np.full((*size[::-1], 3), background)
        expected[:side, :side] = art
        return eventually(lambda: np.array_equal(self.grab(size), expected), patience=PATIENCE)

    def shows_error_over(self, background):
        """Light text on a dark panel at the bottom, and the picture above. Returns the panel's height."""

        def panel():
            picture = self.grab()
            is_plain = (picture[:, -1] == background).all(axis=1)
            has_text = (picture[~is_plain].min(axis=2) > 120).any()
            return (~is_plain).sum() * (is_plain[:100].all() and has_text and (picture[:8, :8] == WHITE).all())

        assert eventually(panel, patience=PATIENCE)
        return panel()

    def says(self, words):
        """All that it has printed, up to a line with these words."""
        lines = []
        while not lines or words not in lines[-1]:
            lines.append(self.process.stderr.readline())
            assert lines[-1], lines
        return "".join(lines)

    @property
    def runs(self):
        return (self.folder / "runs").read_text().splitlines()

    def child(self, module):
        children = processes.children(self.process.pid)
        (pid,) = [pid for pid in children if f"watch.{module}" in Path(f"/proc/{pid}/cmdline").read_text()]
        return pid


@pytest.fixture
def watched(tmp_path, xvfb, monkeypatch):
    if not shutil.which("xdotool"):
        pytest.skip("xdotool is not installed")
    with tempfile.TemporaryDirectory() as names:
        monkeypatch.setenv("TMPDIR", names)
        monkeypatch.setenv("DISPLAY", xvfb)
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        watched = Watched(tmp_path, xvfb)
        yield watched
        if not watched.process.stdout.closed:
            watched.process.kill()
            print(finish(watched.process).stderr)
        assert not list(Path(names).glob("tandem2d-*/*"))


def test_a_save_restarts_the_script_in_the_same_window_and_an_image_reloads_in_place(watched):
    watched.start()
    watched.find_window()
    assert watched.shows(RED)
    xdotool("windowsize", "--sync", watched.window, 400, 300)
    geometry = xdotool("getwindowgeometry", watched.window)

    # Through a rename, with the size and the second of the old file, which cached bytecode would take for it.
    before = (watched.folder / "look.py").stat()
    watched.save("look.new", f"COLOR = {GREEN}")
    os.utime(watched.folder / "look.new", ns=(before.st_atime_ns, before.st_mtime_ns))
    (watched.folder / "look.new").replace(watched.folder / "look.py")
    assert watched.shows(GREEN, side=10, size=(400, 300))
    assert xdotool("getwindowgeometry", watched.window) == geometry

    art = watched.folder / "art.png"
    art.write_bytes(art.read_bytes()[:45])
    watched.says("keeping the old picture")
    watched.paint(BLUE, 8)
    assert watched.shows(GREEN, BLUE, 10, (400, 300))
    assert watched.runs == ["x"] * 2
    watched.paint(RED, 16)
    assert watched.shows(GREEN, RED, 20, (400, 300))
    assert watched.runs == ["x"] * 3

    os.killpg(watched.process.pid, signal.SIGINT)
    result = finish(watched.process)
    assert (result.returncode, result.stderr) == (130, "")


def test_an_error_lies_over_the_last_picture_until_the_next_save(watched):
    watched.start("raise ValueError('one\\ntwo\\nthree\\nfour')")
    watched.find_window()
    traceback = watched.says("waiting for a save")
    assert traceback.startswith(f'Traceback (most recent call last):\n  File "{watched.folder}/game.py"')
    assert "ValueError: one" in traceback
    tall = watched.shows_error_over(RED)

    watched.save("game.py", GAME.format("os.kill(os.getpid(), 9)"))
    assert "The script was killed by SIGKILL" in watched.says("waiting for a save")
    assert watched.shows_error_over(RED) < tall
    one_line = watched.grab()

    watched.save("look.py", "COLOR = (")
    assert "SyntaxError" in watched.says("waiting for a save")
    watched.shows_error_over(RED)
    watched.save("look.py", "import sys; sys.exit('The script was killed by SIGKILL.')")
    assert eventually(lambda: np.array_equal(watched.grab(), one_line)), "an earlier error shows through"

    watched.save("look.py", "from palette import COLOR")
    watched.says("No module named 'palette'")
    watched.save("game.py", GAME.format("pass"))
    watched.says("No module named 'palette'")
    watched.save("palette.py", f"COLOR = {BLUE}")
    assert watched.shows(BLUE)
    watched.process.terminate()
    assert finish(watched.process).returncode == 0


def test_a_stuck_script_is_restarted_and_so_is_a_dead_renderer(watched):
    watched.start("sum(range(10**18))")  # holds the GIL, and hears no signal
    watched.find_window()
    assert watched.shows(RED)
    watched.save("game.py", GAME.replace("look.COLOR", str(GREEN)).format("director.run()"))
    assert watched.shows(GREEN)
    os.kill(watched.child("renderer"), signal.SIGKILL)
    watched.says("waiting for a save")
    watched.save("game.py", GAME.format("director.run()"))
    watched.find_window()
    assert watched.shows(RED)
    # The fixtures now kill the supervisor outright, and check that it all goes with it.


@pytest.mark.parametrize("ending", ["director.run()", "while True: pass", "1 / 0"])
def test_closing_the_window_ends_everything(watched, ending):
    watched.start(f"print('drawn', file=sys.stderr)\n    {ending}")
    watched.says("drawn")
    watched.find_window()
    if ending == "1 / 0":
        watched.shows_error_over(RED)
    watched.close_window()
    assert finish(watched.process).returncode == 0


def test_ending_leaves_a_whole_trace_and_a_video_however_slow_that_is_to_finish(tmp_path):
    slow = tmp_path / "ffmpeg"
    slow.write_text(f'#!/bin/sh\nsleep 1.5\nexec {shlex.quote(imageio_ffmpeg.get_ffmpeg_exe())} "$@"\n')
    slow.chmod(0o755)
    (tmp_path / "game.py").write_text(
        f"import tandem2d\ndirector = tandem2d.Director((8, 8), background={RED})\n"
        "for _ in range(20): director.step()\nprint(flush=True); input()"
    )
    options = "--headless", "--video", "a.gif", "--trace", "a.trace"
    watcher = start(*CLI, "run", "--watch", "game.py", *options, cwd=tmp_path, IMAGEIO_FFMPEG_EXE=str(slow))
    watcher.stdout.readline()
    watcher.terminate()
    watcher.wait()
    result = finish(watcher)
    assert (result.returncode, result.stderr) == (0, "20 frames, 0.3 s of video\n")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.convert("RGB").getpixel((0, 0)) == RED
    with contextlib.closing(Trace(tmp_path / "a.trace")) as trace:
        assert (len(trace), trace.is_cut_off) == (20, False)


@pytest.mark.linux
def test_without_a_display_it_ends_with_the_reason(tmp_path):
    (tmp_path / "game.py").write_text("")
    result = run(*CLI, "run", "--watch", tmp_path / "game.py")
    assert result.returncode == 1 and result.stderr.startswith("tandem2d: there is no display")


def test_decoded_files_are_kept_until_they_change_or_the_room_is_needed(tmp_path):
    def save(name, grey):
        Image.new("L", (4, 4), grey).save(path := tmp_path / f"{name}.bmp")
        return path.read_bytes()

    files = DecodedFiles()
    get = functools.partial(files.get, decode=image_files.decode)
    files.budget = 2 * 4 * 4 * 4
    first, second, third = (save(name, ord(name)) for name in "abc")
    kept, dropped = get(first), get(second)
    assert get(first) is kept
    get(third)
    assert get(first) is kept and get(second) is not dropped
    assert get(save("a", 2))[0, 0, 0] == 2
    assert get(save("a", 3))[0, 0, 0] == 3


def test_linked_and_keyed_images_reload_in_place_and_a_world_and_a_web_font_at_a_restart(watched):
    def paint(color):
        for name in "linked.png", "tile.png":
            Image.new("RGB", (8, 4), color).save(watched.folder / name)

    def save_world(count):
        watched.save("a.world", json.dumps({"maps": [{"fileName": level.name, "x": 0, "y": 0}] * count}))

    image = element("image", source="tile.png", trans="ff00ff")
    sheet = element("tileset", image, firstgid=1, tilewidth=8, tileheight=4)
    level = save_map(watched.folder, (1, 1), sheet, layer([[1]]))
    watched.save("a.svg", '<svg width="8" height="4"><image width="8" height="4" href="linked.png"/></svg>')
    paint(GREEN), save_world(1), save_font(watched.folder / "a.woff", flavor="woff")
    watched.start(
        "from tandem2d import Label, TileWorld; add = director.scene.add; add(Sprite('a.svg', x=4, y=238)); "
        "print(len(add(TileWorld.load('a.world', y=232)).maps), Label('A', font='a.woff').size.x, file=sys.stderr); "
        "director.run()"
    )
    watched.find_window()
    assert watched.says("1 24") and watched.shows(RED, GREEN)
    paint(BLUE)
    assert watched.shows(RED, BLUE) and len(watched.runs) == 1
    save_world(2), save_member(watched.folder / "a.woff", advance=2000)
    watched.save("look.py", f"COLOR = {GREEN}")
    assert watched.says("2 32") and watched.shows(GREEN, BLUE)


def test_an_svg_and_an_animation_reload_in_place_until_the_timing_changes(watched):
    def paint(color, milliseconds):
        watched.save("a.svg", f'<svg width="8" height="4"><rect width="8" height="4" fill="rgb{color}"/></svg>')
        (watched.folder / "a.gif").write_bytes(animation("GIF", [RED, color], milliseconds))

    paint(GREEN, 50)
    watched.start(
        "from tandem2d import Atlas; add = director.scene.add; add(Sprite('a.svg', x=4, y=238)); "
        "add(Sprite(Atlas.load('a.gif')['1'], x=4, y=234, scale=(2, 1))); director.run()"
    )
    watched.find_window()
    assert watched.shows(RED, GREEN)
    paint(BLUE, 50)
    assert watched.shows(RED, BLUE)
    assert len(watched.runs) == 1
    paint(GREEN, 90)
    assert watched.shows(RED, GREEN)
    assert eventually(lambda: len(watched.runs) == 2, patience=PATIENCE)
