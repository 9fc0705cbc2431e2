"""What desktops do to a window. Where Xvfb cannot do it, a model of the documented behaviour stands in."""

import ctypes
import math
import multiprocessing
import os
import runpy
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import glfw
import pytest
from PIL import ImageGrab

from render_proc.display import devices, egl, monitors, opening, vsync
from shm.transport import link
from tandem2d import CircleBatch, CustomDraw, Node, Rectangle, RendererError, RenderTexture
from tests.render_proc.display.test_window_input import GREY, Desk, set_density, xdotool
from tests.support.processes import eventually, stopped
from tests.support.programs import finish, start

PERIOD = 1 / 60
MODELS = "tests.support.desktop_models"


class QueueingDriver:
    """Time, and a driver that holds up to three swaps. One is shown at each refresh, once the GPU has drawn it."""

    def __init__(self, is_synced=True):
        self.now = self.drawn_at = 0.0
        self.shown_at, self._is_synced = [0.0] * 3, is_synced

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def draw_and_swap(self, cpu, gpu, before_swap):
        self.now += cpu
        self.drawn_before, self.drawn_at = self.drawn_at, max(self.drawn_at, self.now) + gpu
        before_swap()
        self.now = max(self.now, self.shown_at[-3])
        refresh = math.floor(max(self.drawn_at, self.shown_at[-1]) / PERIOD + 1e-6) + 1
        self.shown_at.append(refresh * PERIOD if self._is_synced else self.drawn_at)

    def finish(self):
        self.now = max(self.now, self.drawn_at)

    def await_back_buffer(self):
        self.now = max(self.now, self.shown_at[-1])

    def wait(self, frames_left):
        self.now = max(self.now, self.drawn_before)


@pytest.mark.parametrize(
    ("cpu", "gpu", "by_timer", "least_fps", "longest_delay"),
    [
        (0.002, 0.002, False, 60, PERIOD),
        (0.002, 0.002, True, 60, PERIOD),
        (0.012, 0.012, False, 57, 4 * PERIOD),
        (0.02, 0, False, 48, 3 * PERIOD),
    ],
)
def test_quick_frames_do_not_queue_and_slow_ones_keep_their_rate(
    monkeypatch, cpu, gpu, by_timer, least_fps, longest_delay
):
    driver = QueueingDriver(is_synced=not by_timer)
    monkeypatch.setattr(vsync, "time", driver)
    pace, delays = vsync.Vsync(driver, by_timer), []
    for _ in range(600):
        began = driver.now
        pace.begin_frame()
        driver.draw_and_swap(cpu, gpu, lambda: pace.finish_drawing(PERIOD))
        pace.await_screen(PERIOD, driver)
        delays.append(driver.shown_at[-1] - began)
    assert least_fps <= round(600 / driver.now) <= 60
    assert max(delays) <= longest_delay + 1e-6


def test_each_end_of_a_link_keeps_windows_timers_sharp_while_it_is_open(monkeypatch):
    asked, ends = [], multiprocessing.Pipe()
    winmm = SimpleNamespace(timeBeginPeriod=asked.append, timeEndPeriod=asked.remove)
    with monkeypatch.context() as windows:
        windows.setattr(ctypes, "WinDLL", {"winmm": winmm}.get, raising=False)
        windows.setattr(sys, "platform", "win32")
        link_class = runpy.run_path(link.__file__)["Link"]
        closed, dropped = (link_class(end, {}) for end in ends)
        assert asked == [1, 1]
        closed.close()
        closed.close()
        assert asked == [1]
        del dropped
        assert asked == []


@pytest.mark.gl
@pytest.mark.parametrize("rows", [10, 20_000], ids=["whole", "in parts"])
def test_no_table_is_written_in_place(open_director, rows):
    director = open_director(own_process=True)
    director.scene.add(CustomDraw(f"{MODELS}:AppleDriver"))
    batch = director.scene.add(CircleBatch(rows, 3, positions=(-9, -9), colors=GREY))
    for x in 10, 30, 50:
        batch.positions[5], batch.y = (x, 32 - x), x
        director.step()
        assert tuple(director.screenshot()[32, x, :3]) == GREY


@pytest.mark.gl
@pytest.mark.linux
def test_softpipe_sees_each_upload_of_frames_that_are_skipped(open_director, monkeypatch):
    monkeypatch.setenv("GALLIUM_DRIVER", "softpipe")
    director, canvas = open_director(own_process=True, skip_frames=True), RenderTexture((8, 1), clear=False)
    brush = canvas.add(Rectangle((1, 1), anchor=(0, 0), color=GREY, blend="add"))
    with stopped(director.render_pid):
        director.scene.add(canvas)
        for brush.x in range(8):
            director.step()
    assert canvas.read()[0, :, 0].tolist() == [GREY[0]] * 8


@pytest.fixture
def sixty_hertz(xvfb, monkeypatch):
    if not (shutil.which("xdotool") and shutil.which("xrandr")):
        pytest.skip("needs xdotool and xrandr")
    monkeypatch.setenv("DISPLAY", xvfb)
    for words in "--newmode sixty 78.6432 1280 1280 1280 1280 1024 1024 1024 1024", "--addmode screen sixty":
        subprocess.run(["xrandr", *words.split()], check=True)
    subprocess.run(["xrandr", "--output", "screen", "--mode", "sixty"], check=True)


@pytest.mark.gl
def test_input_is_read_after_the_wait_for_the_display(open_director, xvfb, sixty_hertz):
    director = open_director(own_process=True, headless=False, skip_frames=True)
    desk = Desk(director, xvfb)
    desk.step_until(lambda: director.stats.refresh_rate)
    director.scene.add(CustomDraw(f"{MODELS}:KeyDuringSwap"))
    desk.step_until(lambda: director.input.pressed("k"))
    os.kill(director.render_pid, signal.SIGKILL)


@pytest.mark.gl
@pytest.mark.parametrize(("count", "makes_way"), [(1, 1), (2, 0)])
def test_fullscreen_makes_way_only_on_a_lone_monitor(open_director, xvfb, sixty_hertz, count, makes_way):
    director = open_director(own_process=True, headless=False)
    desk = Desk(director, xvfb)
    director.scene.add(CustomDraw(f"{MODELS}:Monitors", {"count": count}))
    director.step()
    director.sync()
    director.fullscreen = True
    desk.step_until(lambda: xdotool("getwindowname", desk.window) == f"makes way: {makes_way}")


def test_a_large_window_fits_its_monitor_and_outlasts_it(open_director, xvfb, sixty_hertz):
    set_density(1.5)
    director = open_director((1280, 720), own_process=True, headless=False, background=GREY)
    window = xdotool("search", "--sync", "--onlyvisible", "--name", "^tandem2d$")
    assert "X=0\nY=152\nWIDTH=1280\nHEIGHT=720" in xdotool("getwindowgeometry", "--shell", window)
    desk = Desk(director, xvfb)
    desk.step_until(lambda: director.stats.refresh_rate == 60 and (desk.grab(1280, 720) == GREY).all())

    subprocess.run(["xrandr", "--output", "screen", "--off", "--fb", "1280x1024"], check=True)
    xdotool("windowmove", "--sync", window, 10, 10)
    director.fullscreen = True
    desk.step_until(lambda: not director.stats.refresh_rate)
    assert not director.stats.restarts


def test_a_window_keeps_clear_of_the_task_bar_of_its_own_monitor(monkeypatch):
    modes = {"laptop": (1920, 1080), "unplugged": (0, 0), "desk": (2560, 1440)}
    areas = {"laptop": (0, 0, 1920, 1008), "desk": (1920, 0, 2560, 1400)}
    desktop = SimpleNamespace(
        get_monitors=lambda: list(modes),
        get_video_mode=lambda name: SimpleNamespace(size=modes[name], refresh_rate=60),
        get_monitor_pos=lambda name: areas[name][:2],
        get_monitor_workarea=areas.get,
        get_window_pos=lambda corner: corner,
        get_window_size=lambda _: (100, 100),
        get_window_frame_size=lambda _: (10, 44, 10, 10),
    )
    monkeypatch.setattr(monitors, "glfw", desktop)
    assert monitors.place_for((0, 0), (1920, 1080), None) == (112, 44, 1696, 954)
    assert monitors.place_for((4000, 60), (1920, 1080), (4000, 60)) == (2550, 60, 1920, 1080)


def test_a_window_shows_that_it_is_preparing_while_kernels_compile(xvfb, tmp_path):
    game = start("-c", "import tandem2d; tandem2d.Director((200, 100))", DISPLAY=xvfb, TANDEM2D_CACHE_DIR=str(tmp_path))
    pictures = set()

    def has_moved():
        picture = ImageGrab.grab((540, 462, 740, 562), xdisplay=xvfb)
        pictures.update([picture.tobytes()] if picture.getbbox() == (20, 48, 180, 52) else [])
        return len(pictures) > 1

    try:
        assert eventually(has_moved)
    finally:
        os.killpg(game.pid, 9)
        finish(game)


@pytest.mark.gl
@pytest.mark.linux
def test_a_gpu_reset_restarts_the_renderer(open_director, tmp_path):
    director = open_director(own_process=True)
    director.scene.add(Rectangle((200, 200), color=GREY))
    director.scene.add(CustomDraw("tests.support.custom_classes:GpuReset", {"marker": str(tmp_path / "reset")}))
    director.step()
    assert (director.screenshot()[..., :3] == GREY).all()
    assert director.stats.restarts == 1


@pytest.mark.parametrize(
    ("session", "x11", "name", "is_wayland"),
    [
        ("wayland", ":0", "wayland-1", True),
        ("wayland", ":0", "elsewhere", False),
        ("wayland", ":0", None, False),
        ("x11", ":0", "wayland-1", False),
        ("tty", None, "wayland-1", True),
        ("tty", None, None, False),
    ],
)
def test_wayland_is_used_only_where_it_can_be_reached(monkeypatch, tmp_path, session, x11, name, is_wayland):
    (tmp_path / "wayland-1").touch()
    given = {"XDG_RUNTIME_DIR": str(tmp_path), "XDG_SESSION_TYPE": session, "DISPLAY": x11, "WAYLAND_DISPLAY": name}
    monkeypatch.setattr(os, "environ", {key: value for key, value in given.items() if value})
    assert opening._has_wayland() == is_wayland


def test_a_headless_renderer_takes_the_gpu_that_it_is_given(monkeypatch):
    gpus, cuda_numbers = ["a", "b", "c"], {"b": 1, "c": 0}
    monkeypatch.setattr(os, "environ", {})
    assert egl.gpus_to_try(gpus, cuda_numbers.get) == gpus
    os.environ["CUDA_VISIBLE_DEVICES"] = "2,1"
    assert egl.gpus_to_try(gpus, cuda_numbers.get)[0] == "c"
    os.environ["TANDEM2D_GPU"] = "1"
    assert egl.gpus_to_try(gpus, cuda_numbers.get) == ["b"]
    with pytest.raises(RendererError, match="TANDEM2D_GPU is '1', but EGL lists 1 GPUs"):
        egl.gpus_to_try(gpus[:1], cuda_numbers.get)


def test_gamepads_are_learnt_from_sdl_s_variables_and_an_unknown_one_is_logged_once(monkeypatch, tmp_path, caplog):
    known, pads = set(), {0: (b"aa", b"Old", 6), 1: (b"bb", b"New", 6), 2: (b"cc", b"Odd", 6), 3: (b"dd", b"Keys", 0)}
    model = {name: lambda *_: None for name in vars(glfw) if name.startswith(("set_", "get_"))} | {
        "update_gamepad_mappings": lambda lines: known.update(line[:2].encode() for line in lines.splitlines()),
        "joystick_present": pads.__contains__,
        "joystick_is_gamepad": lambda number: pads[number][0] in known,
        "get_joystick_guid": lambda number: pads[number][0],
        "get_joystick_name": lambda number: pads[number][1],
        "get_joystick_axes": lambda number: (None, pads[number][2]),
        "get_joystick_buttons": lambda number: (None, 12),
        "get_gamepad_name": lambda number: pads[number][1].decode(),
    }
    monkeypatch.setattr(devices, "glfw", SimpleNamespace(**vars(glfw) | model))
    (tmp_path / "pads.txt").write_text("aa,Old,a:b0\n")
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG_FILE", str(tmp_path / "pads.txt"))
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", "bb,New,a:b0")
    found = devices.Devices(None, None)
    for _ in range(2):
        found.start_over()
        assert found.take_events() == [["gamepad_added", 0, "Old"], ["gamepad_added", 1, "New"]]
    (message,) = caplog.messages
    assert "'Odd'" in message and "for cc" in message


def test_an_input_method_is_wanted_only_while_something_would_hear_the_text(director):
    def wants_text(steps=1):
        for _ in range(steps):
            director.step()
        return director._t2d_dispatcher.wants_text

    field = Node()
    field.on("text", print)
    director.input.held("w")
    assert not wants_text()
    director.scene.add(field)
    assert wants_text()
    field.detach()
    listener = director.input.on("text", print)
    assert wants_text()
    listener.cancel()
    assert not wants_text()
    assert director.input.text == ""
    assert wants_text(100) and not wants_text(20)


@pytest.mark.gl
@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_a_window_has_an_input_method_only_while_typing(open_director):
    director = open_director(own_process=True, headless=False)
    director.scene.add(CustomDraw(f"{MODELS}:InputContext"))
    for is_typing in False, True, False:
        director.input.typing = is_typing
        director.step()
        assert director.screenshot()[0, 0, 0] == 255 * is_typing
