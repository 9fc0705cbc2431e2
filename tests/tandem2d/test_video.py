"""Video files, read back with ffmpeg and Pillow."""

import os
import signal
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from tandem2d import Video, VideoError, cli
from tests.support.programs import CLI, finish, run, start
from tests.support.trace_scenes import FOLDER, FRAMES, expected

# The background counts the game's time.
GAME = """
import os, signal, sys, tandem2d
director, seconds = tandem2d.Director((33, 17), fps=10), 0
def tick(dt):
    global seconds
    seconds += dt
    director.background = round(seconds * 200) % 256, 40, 200
director.scene.schedule(tick)
"""


def read_mp4(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    about = next(reader)
    return np.array([np.frombuffer(frame, np.uint8).reshape(*about["size"][::-1], 3) for frame in reader]), about["fps"]


def read_gif(path):
    with Image.open(path) as gif:
        frames = [(np.asarray(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)]
    return np.array([frame for frame, _ in frames]), [delay for _, delay in frames]


def is_near(pixels, color):
    return np.abs(pixels.astype(int) - color).max() <= 4


@pytest.mark.parametrize("name", ["-y.mp4", "pipe:1 %03d 'a;b' 影片.MP4"])
def test_an_mp4_has_every_frame_in_its_colours_whatever_its_size_and_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    colors = [(255, 0, 0), (0, 200, 30), (20, 20, 250), (128, 128, 128)]
    with Video(name, fps=24) as video:
        for color in colors:
            video.write(np.full((35, 51, 3), color, np.uint8))
    assert os.listdir() == [name]
    frames, fps = read_mp4(tmp_path / name)
    assert (frames.shape, fps) == ((4, 36, 52, 3), 24)
    assert all(is_near(frame[:16, :32], color) for frame, color in zip(frames, colors, strict=True))


@pytest.mark.parametrize(("fps", "count"), [(30, 60), (60, 50)])
def test_a_gif_keeps_time_and_has_no_delay_that_viewers_would_stretch(tmp_path, fps, count):
    with Video(tmp_path / "-%d.gif", fps) as video:
        for number in range(60):
            video.write(np.full((3, 5, 3), (4 * number, 7, 99), np.uint8))
    frames, delays = read_gif(tmp_path / "-%d.gif")
    assert (len(frames), min(delays) >= 20) == (count, True)
    assert abs(sum(delays) - 60_000 / fps) <= 10


def test_alpha_goes_over_black_and_another_size_is_fitted(tmp_path):
    with Video(tmp_path / "a.gif", 10) as video:
        video.write(np.full((8, 16, 4), (200, 100, 0, 51), np.uint8))
        video.write(np.full((4, 4, 4), 255, np.uint8))
    (first, second), _ = read_gif(tmp_path / "a.gif")
    assert (first == (40, 20, 0)).all()
    assert second[0, :, 0].tolist() == [0] * 4 + [255] * 8 + [0] * 4


def test_mistakes_are_named_at_once(tmp_path, monkeypatch):
    for arguments, error in [(["a.avi"], ValueError), (["a.gif", 0], ValueError), (["absent/a.gif"], OSError)]:
        with pytest.raises(error):
            Video(tmp_path / arguments[0], *arguments[1:])
    with Video(tmp_path / "a.mp4") as video, pytest.raises(ValueError, match="uint8"):
        video.write(np.zeros((4, 4, 3)))
    with pytest.raises(ValueError, match="closed"):
        video.write(np.zeros((4, 4, 3), np.uint8))
    assert not os.listdir(tmp_path)
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(VideoError, match="pip install imageio-ffmpeg"):
        Video(tmp_path / "a.mp4")


def test_a_failure_of_ffmpeg_is_raised_with_its_reason(tmp_path):
    (tmp_path / "gone").mkdir()
    with pytest.raises(VideoError, match="No such file"), Video(tmp_path / "gone" / "a.mp4") as video:
        (tmp_path / "gone").rmdir()
        for _ in range(99):
            video.write(np.zeros((64, 64, 3), np.uint8))


@pytest.mark.parametrize(
    ("ending", "status"),
    [("director.run()", 0), ("for _ in range(5): director.step()\n1 / 0", 1)],
    ids=["frames", "exception"],
)
def test_run_films_every_frame_at_a_fixed_step(tmp_path, shared_renderer, ending, status):
    (tmp_path / "game.py").write_text(GAME + ending)
    words = ["run", "game.py", "--video=-a.mp4", "--frames", "5" if status == 0 else "9"]
    result = run(*CLI, *words, cwd=tmp_path, TANDEM2D_CONNECT=shared_renderer.start())
    assert (result.returncode, f"] 5/{words[-1]} frames, 0.5 s" in result.stderr) == (status, True)
    frames, fps = read_mp4(tmp_path / "-a.mp4")
    assert (len(frames), fps) == (5, 10)
    assert all(is_near(frame[:8, :16], (20 * number, 40, 200)) for number, frame in enumerate(frames, 1))


@pytest.mark.posix
def test_ctrl_c_leaves_a_whole_gif(tmp_path, shared_renderer):
    (tmp_path / "game.py").write_text(GAME + "for _ in range(3): director.step()\nprint(flush=True)\ndirector.run()")
    game = start(*CLI, "run", "game.py", "--video", "a.gif", cwd=tmp_path, TANDEM2D_CONNECT=shared_renderer.start())
    game.stdout.readline()
    os.killpg(game.pid, signal.SIGINT)
    result = finish(game)
    frames, delays = read_gif(tmp_path / "a.gif")
    assert (result.returncode, result.stderr.split()[0]) == (130, str(len(frames)))
    assert (frames[:3, 0, 0, 0].tolist(), set(delays)) == ([20, 40, 60], {100})


def test_replay_films_a_trace(tmp_path, shared_renderer, monkeypatch):
    monkeypatch.setenv("TANDEM2D_CONNECT", shared_renderer.start())
    words = ["replay", str(FOLDER / "version-1.trace"), "--video"]
    assert cli.main([*words, str(tmp_path / "a.mp4")]) == 0
    frames, fps = read_mp4(tmp_path / "a.mp4")
    assert (len(frames), fps) == (FRAMES, 60)
    assert cli.main([*words, str(tmp_path / "a.gif"), "--frame", str(FRAMES)]) == 0
    assert np.array_equal(read_gif(tmp_path / "a.gif")[0], [expected(FRAMES)[..., :3]])
