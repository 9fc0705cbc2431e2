"""A whole program, from the start of its process."""

import json
import runpy
import subprocess
import sys

import numpy as np

from benchmarks.revisions import ROOT, checkout_of
from benchmarks.scenarios import programs
from benchmarks.sides.base import Side
from benchmarks.sides.ours.base import Directed
from benchmarks.sides.program import PROGRAMS, Program


class Launch(Program):
    version = Directed.version
    script = "hello_tandem2d.py"

    def backend(self) -> str:
        return self.remarks[0]


class Crypt(Directed):
    def __init__(self, scenario: programs.Crypt) -> None:
        super().__init__()
        game = self.director.scene = runpy.run_path(str(ROOT / "examples" / "crypt.py"))["Game"](self.director, "Ada")
        for place in game.cold[: scenario.count]:
            game.kindle(place)

    def update(self, index: int) -> None:
        if index % 30 == 0:
            keys = "up", "left", "down", "right"
            self.director.input.inject("key_up", key=keys[(index // 30 - 1) % 4])
            self.director.input.inject("key_down", key=keys[index // 30 % 4])


class Example(Side):
    version = Directed.version
    keeps_window = False

    def __init__(self, scenario: programs.Example) -> None:
        # Without the history there is no peer either, and today's script is timed alone.
        script = (checkout_of(scenario.revision) or ROOT) / "examples" / f"{scenario.name}.py"
        self.command = [sys.executable, PROGRAMS / "example.py", script, str(scenario.count), str(scenario.frames)]

    def frame(self, index: int) -> None:
        self.ms, self.drawn_by = json.loads(subprocess.check_output(self.command))

    def picture(self) -> np.ndarray:
        return np.load("picture.npy")

    def backend(self) -> str:
        return self.drawn_by

    def counters(self) -> dict[str, float]:
        return {"ms": self.ms}
