"""Columns so large that their shadow leaves the last step's copy in the ring."""

import contextlib
import os
import random
import signal

import numpy as np
import pytest

from tandem2d import SpriteBatch, Texture
from tests.support.processes import stopped

COUNT = 140_000


class Dots:
    """A batch with one sprite on the screen, at a row that changes, and all the others far from it."""

    def __init__(self, scene, line):
        self.batch = scene.add(SpriteBatch(Texture.from_array(np.full((1, 1), 255)), COUNT, anchor=(0, 0)))
        self.line = line

    def move(self, chance, everything):
        positions = self.batch.positions
        positions[positions[:, 0] >= 0, 0] = -9
        if everything:
            positions[:] = -chance.uniform(10, 1000)
        self.x = chance.randrange(64)
        positions[chance.randrange(len(positions))] = self.x, self.line


@pytest.mark.parametrize(("skip_frames", "ring_size"), [(False, 8 << 20), (True, 8 << 20), (True, 1 << 20)])
def test_any_mix_of_changes_captures_and_stalls_gives_the_right_picture(open_director, skip_frames, ring_size):
    director, chance = open_director(own_process=True, skip_frames=skip_frames, ring_size=ring_size), random.Random(1)
    batches = [Dots(director.scene, line) for line in (0, 1)]
    for turn in range(40):
        with stopped(director.render_pid) if skip_frames and chance.random() < 0.2 else contextlib.nullcontext():
            for _ in range(chance.randint(1, 3)):
                for dots in batches:
                    if chance.random() < 0.1:
                        dots.batch.count = chance.choice([COUNT, COUNT + 9, 2 * COUNT])
                        dots.move(chance, True)
                    elif not turn or chance.random() < 0.7:
                        dots.move(chance, not turn or chance.random() < 0.7)
                director.step()
        director.sync()
        if turn == 20 and ring_size > 1 << 20:
            os.kill(director.render_pid, signal.SIGKILL)
        if chance.random() < 0.6:
            lines, xs = director.screenshot()[::-1, :, 0].nonzero()
            assert (lines.tolist(), xs.tolist()) == ([0, 1], [dots.x for dots in batches]), turn


@pytest.mark.parametrize("capture", [False, True])
def test_a_column_that_stops_changing_is_not_sent_again(director, capture):
    dots, chance = Dots(director.scene, 0), random.Random(0)
    held = dots.batch.positions
    for _ in range(3):
        dots.move(chance, True)
        director.step()
        director.screenshot() if capture else director.sync()
    assert director.stats.bytes_sent > held.nbytes
    director.step()
    assert director.stats.bytes_sent <= 256
