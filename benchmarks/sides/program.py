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
from benchmarks.sides.base import Side

CACHE_VARIABLES = ("NUMBA_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME")


class Program(Side):
    script: str

    def __init__(self, scenario: programs.Launch) -> None:
        self.emptied = CACHE_VARIABLES if scenario.first_ever else ()
        Image.fromarray(scenario.image()).save("hello.png")

    def frame(self, index: int) -> None:
        environment = os.environ | {name: tempfile.mkdtemp(dir=Path.cwd()) for name in self.emptied}
        command = [sys.executable, Path(__file__).with_name("programs") / self.script]
        start = time.perf_counter()  # one clock for every process of the machine
        self.ms = 1000 * (float(subprocess.check_output(command, env=environment)) - start)

    def picture(self) -> np.ndarray:
        return np.fromfile("picture.bin", np.uint8).reshape(HEIGHT, WIDTH, 4)

    def counters(self) -> dict[str, float]:
        return {"ms": self.ms}
