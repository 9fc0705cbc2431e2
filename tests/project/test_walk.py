"""The random walk. `make walk` sets WALK_SECONDS and WALK_SEED, to take longer and other ones."""

import contextlib
import os
import time
from unittest import mock

import numpy as np
import pytest

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from logic_proc.store.process import table
from logic_proc.text import glyph_sheets
from tandem2d import Texture
from tests.support.walk.walker import SIZE, Walk

SECONDS, SEED = float(os.environ.get("WALK_SECONDS", 0)), int(os.environ.get("WALK_SEED", 0))
STRETCHES, STEPS, EMPTYING_STEPS = 2, 40, 4
WALKS = [(seed, way, ("cpu", "gl")[seed % 2]) for seed, way in enumerate(["plain", "small ring", "traced"], SEED)]


def resources(director):
    with mock.patch.object(glyph_sheets, "MAX_SPARE_SHEETS", 0):  # a cache, with a bound of its own
        glyph_sheets.trim()
    for _ in range(EMPTYING_STEPS - 1):
        director.step(0)
        Texture.purge_unused()
    director.step(0)
    director.sync()
    return {
        "textures": director.stats.textures,
        "drawing nodes": np.count_nonzero(table.rows["kind"]),
        "elements": table.rows["count"].sum(),
    }


@pytest.mark.linux
@pytest.mark.parametrize(("seed", "way", "backend"), WALKS, indirect=["backend"])
def test_a_random_walk_with_mishaps_shows_the_right_picture_and_leaves_nothing(
    open_director, tmp_path, seed, way, backend
):
    options = {"small ring": {"ring_size": 1 << 16}, "traced": {"trace": tmp_path / "walk.trace"}}.get(way, {})
    director = open_director(SIZE, own_process=True, skip_frames=True, **options)
    before = resources(director)
    walk, pictures, deadline = Walk(director, seed, tmp_path, backend), [], time.monotonic() + SECONDS
    while len(pictures) < STRETCHES or time.monotonic() < deadline:
        walk.stretch(STEPS)
        pictures.append(walk.check())
    assert walk.interruptions > 10
    assert any(picture[..., :3].any() for picture in pictures)
    walk.drop_everything()
    after = resources(director)
    assert all(after[name] <= before[name] for name in before), (before, after)
    director.close()
    if way == "traced":
        with contextlib.closing(Trace(options["trace"])) as trace, contextlib.closing(Player(trace, True)) as player:
            player.seek(len(trace) - EMPTYING_STEPS)
            assert np.abs(player.screenshot().astype(int) - pictures[-1]).max() <= 2
