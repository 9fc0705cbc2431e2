"""Traces that an earlier release recorded."""

import contextlib

import numpy as np

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from tandem2d import Blur, ColorMatrix, Group, Rectangle
from tests.support.trace_scenes import FOLDER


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
