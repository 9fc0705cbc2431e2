"""A program of `programs/`, which stands alone so that it imports nothing that its library does not."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.scenarios import programs
from benchmarks.scenarios.base import HEIGHT, WIDTH
from benchmarks.sides.base import IN_WINDOW, Side

PROGRAMS = Path(__file__).with_name("programs")
CACHE_VARIABLES = ("TANDEM2D_CACHE_DIR", "NUMBA_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME")


class Program(Side):
    script: str
    keeps_window = False

    def __init__(self, scenario: programs.Launch) -> None:
        self.emptied = CACHE_VARIABLES if scenario.first_ever else ()
        Image.fromarray(scenario.image()).save("hello.png")

    def frame(self, index: int) -> None:
        environment = os.environ | {name: tempfile.mkdtemp(dir=Path.cwd()) for name in self.emptied}
        command = [sys.executable, PROGRAMS / self.script, "window" if IN_WINDOW else "headless"]
        start = time.perf_counter()  # one clock for every process of the machine
        drawn, *self.remarks = subprocess.check_output(command, env=environment, text=True).split()
        self.ms = 1000 * (float(drawn) - start)

    def picture(self) -> np.ndarray:
        return np.fromfile("picture.bin", np.uint8).reshape(HEIGHT, WIDTH, 4)

    def counters(self) -> dict[str, float]:
        return {"ms": self.ms}
