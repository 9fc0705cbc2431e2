import os
import signal

import numpy as np
import pytest
from PIL import Image

from logic_proc.connection import journal
from tandem2d import Circle, CustomDraw, RenderTexture, Sprite, SpriteBatch, Texture

pytestmark = pytest.mark.posix


class Painting:
    """Translucent strokes, so that one that is painted twice shows as much as one that is lost."""

    def __init__(self):
        self.canvas = RenderTexture((64, 64), clear=False)
        self.ink = Texture.from_array(np.full((64, 64, 4), 60))
        self.brush = self.canvas.add(Circle(5, color=(255, 100, 0, 90)))
        self.stamps = self.canvas.add(SpriteBatch(self.ink.region(0, 0, 4, 4), 2))

    def paint(self, director, steps):
        for step in steps:
            if step % 5:
                self.brush.position = 2 * step % 64, 7 * step % 64
                self.stamps.positions[1] = 3 * step % 64, 20
                self.ink.region(0, 0, 2, 2).update(np.full((2, 2, 4), 5 * step % 256))
            director.step()
        return self.canvas.read()


@pytest.fixture(autouse=True)
def short_journals(monkeypatch):
    monkeypatch.setattr(journal, "MOST_FRAMES", 8)


def test_a_painting_survives_crashes_and_a_change_of_director(open_director):
    director = open_director(own_process=True)
    steady = Painting()
    expected = [steady.paint(director, range(start, start + 20)) for start in (0, 20, 40)]
    del steady
    painting = Painting()
    painting.paint(director, range(20))
    os.kill(director.render_pid, signal.SIGKILL)
    assert np.array_equal(painting.canvas.read(), expected[0])
    assert np.array_equal(painting.paint(director, range(20, 40)), expected[1])
    director.close()
    assert np.array_equal(painting.paint(open_director(), range(40, 60)), expected[2])


def test_a_frame_that_kills_the_renderer_loses_no_strokes(open_director):
    director = open_director(own_process=True)
    expected = Painting().paint(director, range(30))
    painting = Painting()
    painting.paint(director, range(20))
    deadly = director.scene.add(CustomDraw("tests.logic_proc.connection.test_recovery:Crash"))
    director.step()
    deadly.detach()
    os.waitid(os.P_PID, director.render_pid, os.WEXITED | os.WNOWAIT)
    assert np.array_equal(painting.paint(director, range(20, 30)), expected)
    assert director.stats.restarts == 1


def test_the_journal_is_bounded(director):
    painting, lengths = Painting(), []
    for step in range(150):
        painting.paint(director, [step])
        lengths.append(len(director._t2d_stream._journal.frames))
    assert min(lengths[75:]) < 75


def test_a_rewritten_file_and_a_patched_array_return_after_a_crash(open_director, tmp_path):
    director, art = open_director(own_process=True), np.random.default_rng(0).integers(0, 256, (512, 512, 3), np.uint8)
    Image.fromarray(art[:32, :32]).save(tmp_path / "a.png")
    big = Texture.from_array(art)
    director.scene.add(Sprite(big, anchor=(0, 1), y=64))
    director.scene.add(Sprite(tmp_path / "a.png", anchor=(0, 0)))
    expected = art[:64, :64].copy()
    expected[32:, :32] = art[:32, :32]
    director.step()
    director.sync()
    Image.new("RGB", (5, 5)).save(tmp_path / "a.png")
    for x, y in (3, 5), (6, 9), (40, 50):
        big.region(x, y, 8, 6).update(art[-6:, x : x + 8])
        expected[y : y + 6, x : x + 8] = art[-6:, x : x + 8]
    director.step()
    assert np.array_equal(director.screenshot()[..., :3], expected)
    assert director.stats.bytes_sent < 2000
    os.kill(director.render_pid, signal.SIGKILL)
    assert np.array_equal(director.screenshot()[..., :3], expected)
