"""Traces that an earlier release recorded."""

import contextlib

import numpy as np
import pytest

from logic_proc.connection.traces import layout
from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from tandem2d import Blur, ColorMatrix, Group, Polygon, Polyline, Rectangle
from tests.support.compositor import drawn
from tests.support.trace_scenes import FOLDER, SIZE, play_kinds


def test_the_glsl_of_version_1_effects_becomes_their_names(open_director):
    """The stored trace is one frame of this scene."""
    director = open_director((16, 16))
    group = director.scene.add(Group(material=[Blur(1.5), ColorMatrix.saturation(0)]))
    group.add(Rectangle((6, 6), position=(8, 8), color=(255, 0, 0)))
    director.step()
    with contextlib.closing(Trace(FOLDER / "version-1-effects.trace")) as trace:
        commands = trace.read(trace.entry_of(1)).frame.commands
        materials = [command.fields for command in commands if command.name == "material"]
        named = {(fields["effect"], fields["source"], fields["passes"]) for fields in materials}
        assert named == {("blur", "", 1), ("color_matrix", "", 1)}
        with contextlib.closing(Player(trace, True)) as player:
            player.seek(1)
            assert np.array_equal(player.screenshot(), director.screenshot())


@pytest.mark.pictures
def test_the_triangles_of_version_1_fills_become_edges(open_director):
    """The stored trace is these four frames."""
    director, points = open_director((64, 32)), [(0, 12), (11, -10), (0, -4), (-11, -10)]
    arrow = director.scene.add(Polygon(points, position=(14.3, 16), opacity=128))
    director.scene.add(Polyline([(52, 4), (60, 16), (52, 28)], 3))
    other = Polygon(points[::-1], position=(38, 16), rotation=30)
    expected = [drawn(director)]
    director.scene.add(other)
    expected.append(drawn(director))
    arrow.points = [(-9, -9), (9, -7), (3, 0), (9, 9), (-9, 7)]
    expected.append(drawn(director))
    other.stroke = 2
    expected.append(drawn(director))
    with (
        contextlib.closing(Trace(FOLDER / "version-1-polygons.trace")) as trace,
        contextlib.closing(Player(trace, True)) as player,
    ):
        for number in (1, 2, 3, 4, 2, 3):
            player.seek(number)
            assert np.abs(player.screenshot()[::-1] - expected[number - 1]).max() <= 1


@pytest.mark.pictures
@pytest.mark.parametrize("version", range(2, layout.VERSION + 1))
def test_what_version_2_added_keeps_its_meaning(open_director, version):
    director = open_director(SIZE)
    expected = [director.screenshot() for _ in play_kinds(director)]
    with (
        contextlib.closing(Trace(FOLDER / f"version-{version}-kinds.trace")) as trace,
        contextlib.closing(Player(trace, True)) as player,
    ):
        for number in (1, 2, 1):
            player.seek(number)
            assert np.abs(player.screenshot().astype(int) - expected[number - 1]).max() <= 1
