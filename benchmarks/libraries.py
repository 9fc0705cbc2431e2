"""Where each library runs, and whether it is installed."""

import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from benchmarks.revisions import ROOT, checkout_of


@dataclass(frozen=True)
class Library:
    name: str
    #: The module under `benchmarks.sides` that holds its sides.
    sides: str
    packages: tuple[str, ...] = ()
    program: str | None = None
    venv: str | None = None
    #: A commit of tandem2d, to run in place of this checkout.
    revision: str | None = None
    needs_display: bool = False
    #: Without GL there is no rasteriser to switch off, so every figure includes pixels.
    draws_on_cpu: bool = False
    #: It writes parts of buffers, which crashes the thread of Mesa 22's no-op driver. Engine cost is measured
    #: without that thread, which also spares the library a copy.
    needs_unthreaded_noop: bool = False

    @property
    def python(self) -> str:
        if self.venv is None:
            return sys.executable
        return str(ROOT / self.venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))

    def why_missing(self) -> str | None:
        if absent := [name for name in self.packages if find_spec(name) is None]:
            return f"{absent[0]} is not installed"
        if self.revision and checkout_of(self.revision) is None:
            return f"git finds no commit {self.revision} in this checkout's history"
        if self.program and shutil.which(self.program) is None:
            return f"`{self.program}` is not on the PATH"
        if self.venv and not Path(self.python).exists():
            return f"there is no {self.venv} with {self.name} in it"
        return None


TANDEM2D = Library("tandem2d", "ours")
ARCADE = Library("arcade", "arcade", packages=("arcade",))
ARCADE_GUI = Library("arcade.gui", "arcade_gui", packages=("arcade",))
PYGLET = Library("pyglet", "pyglet", packages=("pyglet",), needs_unthreaded_noop=True)
PYGAME = Library("pygame-ce", "pygame", packages=("pygame",), draws_on_cpu=True)
PYGAME_GUI = Library("pygame_gui", "pygame_gui", packages=("pygame_gui",), draws_on_cpu=True)
MODERNGL = Library("moderngl", "moderngl", packages=("moderngl",))
# cocos2d needs pyglet 1.5, and arcade pyglet 2.
COCOS2D = Library("cocos2d", "cocos", venv=".venv-cocos", needs_unthreaded_noop=True)
LOVE = Library("LÖVE", "love", program="love", needs_display=True)
MATPLOTLIB = Library("matplotlib Agg", "matplotlib", packages=("matplotlib", "pygame"), draws_on_cpu=True)


def older_tandem2d(revision: str) -> Library:
    return Library(f"tandem2d at {revision}", TANDEM2D.sides, revision=revision)
