"""Flow control: a stopped renderer, frames larger than the ring, and Ctrl-C part-way through."""

import os
import random
import signal
import sys
import threading
import tracemalloc

import numpy as np
import pytest

from logic_proc.base import interrupts
from logic_proc.connection import sender
from logic_proc.connection.host import Host
from logic_proc.store import changes
from tandem2d import RenderTexture, Sprite, SpriteBatch, Texture
from tests.support.processes import stopped


class Board:
    """Changes in every way at random, and knows the picture that it should make: its red channel, y up."""

    def __init__(self, scene, seed=0):
        self._scene, self._rng = scene, np.random.default_rng(seed)
        self._pixels, self._dots = np.zeros((32, 64), np.uint8), {}
        self._sheet = scene.add(Sprite(Texture.from_array(self._pixels), anchor=(0, 0), y=32))
        self._batch = scene.add(SpriteBatch(Texture.from_array([[255]]), 64, anchor=(0, 0)))
        self._batch.positions[:, 0] = np.arange(64)

    def change(self):
        column, row, grey = self._rng.integers([64, 16, 256]).tolist()
        match self._rng.integers(4):
            case 0:
                self._pixels[row, column] = grey
                self._sheet.texture.update(self._pixels)
            case 1:
                self._batch.positions[column, 1] = 16 + row
            case 2 if column in self._dots:
                self._dots[column].y = row
            case _:
                if column in self._dots:
                    self._dots[column].detach()
                self._dots[column] = self._scene.add(Sprite(Texture.from_array([[grey]]), anchor=(0, 0), x=column))
                self._dots[column].grey = grey

    def expected(self):
        picture = np.vstack([np.zeros((32, 64), np.uint8), self._pixels[::-1]])
        picture[self._batch.positions[:, 1].astype(int), np.arange(64)] = 255
        for column, dot in self._dots.items():
            picture[int(dot.y), column] = dot.grey
        return picture


def shown(director):
    return director.screenshot()[::-1, :, 0]


def play(director, board, steps):
    for _ in range(steps):
        board.change()
        director.step()


@pytest.mark.parametrize("ring_size", [1 << 10, 40_000, 4 << 20])
def test_a_stopped_renderer_stops_no_logic_and_loses_nothing(open_director, ring_size):
    director = open_director(skip_frames=True, ring_size=ring_size)
    board = Board(director.scene)
    play(director, board, 3)
    with stopped(director.render_pid):
        play(director, board, 400)  # more than a link holds messages
        expected = board.expected()
        for _ in range(20):
            board.change()  # after the last step, while its frame waits
    assert np.array_equal(shown(director), expected)
    stats = director.stats
    assert stats.frames_sent == stats.frames_drawn + stats.frames_skipped == 403
    assert stats.frames_skipped > 390
    director.step()
    assert np.array_equal(shown(director), board.expected())


def test_a_stopped_renderer_costs_bounded_memory(open_director):
    director = open_director(skip_frames=True)
    sprite = director.scene.add(Sprite(Texture.from_array([[0]])))
    with stopped(director.render_pid):
        tracemalloc.start()
        try:
            for _ in range(200):
                sprite.texture = Texture.from_array(np.zeros((256, 256, 4), np.uint8))
                director.step()
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 20 * 256 * 256 * 4


def test_strokes_on_an_uncleared_target_outlast_a_stopped_renderer(open_director):
    director = open_director(skip_frames=True)
    canvas = director.scene.add(RenderTexture((64, 1), clear=False))
    brush = canvas.add(Sprite(Texture.from_array([[255]]), anchor=(0, 0)))
    with stopped(director.render_pid):
        for brush.x in range(64):
            director.step()
    assert (canvas.read() == 255).all()


def test_without_skipping_logic_waits_two_frames_ahead_and_every_frame_is_drawn(director, monkeypatch):
    receive, sent_when_blocked = Host.receive, []

    def wake_renderer_when_blocked(self, timeout=0):
        if timeout is None:
            sent_when_blocked.append(director.stats.frames_sent)
            os.kill(director.render_pid, signal.SIGCONT)
        return receive(self, timeout)

    monkeypatch.setattr(Host, "receive", wake_renderer_when_blocked)
    with stopped(director.render_pid):
        for _ in range(50):
            director.step()
            assert director.stats.frames_sent - director.stats.frames_drawn <= 2
    director.sync()
    assert sent_when_blocked[0] == 2
    assert (director.stats.frames_drawn, director.stats.frames_skipped) == (50, 0)


@pytest.mark.parametrize("skip_frames", [False, True])
@pytest.mark.parametrize("ring_size", [1 << 10, 9001])
def test_frames_larger_than_the_ring_arrive_whole(open_director, skip_frames, ring_size):
    director = open_director(skip_frames=skip_frames, ring_size=ring_size)
    board = Board(director.scene, ring_size)
    director.step()
    assert director.stats.bytes_sent > ring_size
    for steps in range(1, 12):
        play(director, board, steps)
        assert np.array_equal(shown(director), board.expected())


def interrupt_at_line(number):
    """A tracer that sends SIGINT at the `number`th line that runs in the code that sends frames."""
    folders = os.path.dirname(sender.__file__), os.path.dirname(changes.__file__), interrupts.__file__

    def trace(frame, event, _):
        nonlocal number
        name = frame.f_code.co_filename
        # Python itself drops an exception that is raised in a finaliser.
        if frame.f_code.co_name == "__del__" or not (name.startswith(folders) or f"{os.sep}shm{os.sep}" in name):
            return None
        number -= event == "line"
        if number == 0:
            number = -1
            signal.raise_signal(signal.SIGINT)
        return trace

    return trace


@pytest.mark.parametrize(("skip_frames", "ring_size"), [(True, 1 << 20), (False, 1 << 12)])
def test_a_game_goes_on_after_ctrl_c_anywhere_in_a_step(open_director, skip_frames, ring_size):
    director = open_director(skip_frames=skip_frames, ring_size=ring_size)
    board, rng, interruptions = Board(director.scene), random.Random(0), 0
    for _ in range(120):
        board.change()
        try:
            sys.settrace(interrupt_at_line(rng.randint(1, rng.choice([40, 400, 900]))))
            director.step()
            director.screenshot()
        except KeyboardInterrupt:
            interruptions += 1
        finally:
            sys.settrace(None)
        play(director, board, 1)
        assert np.array_equal(shown(director), board.expected())
    assert interruptions > 60
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_ends_the_wait_for_a_stopped_renderer(director):
    board = Board(director.scene)
    ctrl_c = threading.Timer(0.05, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with stopped(director.render_pid):
        play(director, board, 1)
        with pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            director.screenshot()
    assert np.array_equal(shown(director), board.expected())
