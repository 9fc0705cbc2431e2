"""A whole program, from the start of its process."""

from benchmarks.sides.ours.base import Directed
from benchmarks.sides.program import Program


class Launch(Program):
    version = Directed.version
    script = "hello_tandem2d.py"
