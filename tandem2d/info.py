"""`tandem2d info`: what this machine can draw with, in words that can be pasted into a public bug report."""

import contextlib
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from logic_proc.connection import launch
from logic_proc.connection.traces.sanitizer import printable
from tandem2d.checkup.anonymity import anonymous
from tandem2d.terminal import say

_PACKAGES = ("tandem2d", "numpy", "numba", "PyOpenGL", "glfw", "Pillow", "msgpack")
_PATIENCE = 600  # seconds, which a first compile on a slow machine must fit
_MOST_LINES = 12  # of a failure's last words
_DIFFERENCE = "tandem2d-check.png"


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "MISSING"


def _report(label: str, text: str) -> None:
    lines = map(printable, anonymous(text).splitlines())
    print(f"{label:9}", ("\n" + " " * 10).join(lines), flush=True)


def _ask(module: str, *arguments: str) -> tuple[bool, str]:
    """Whether it worked, and what it said. A process each: PyOpenGL binds to one platform, and a driver may crash."""
    command, environment = [sys.executable, "-P", "-m", module, *arguments], launch.child_environment(is_renderer=True)
    environment.pop("TANDEM2D_CONNECT", None)
    environment["PYTHONIOENCODING"] = "utf-8"  # or a name might come back in a spelling that is not recognised
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, encoding="utf-8", errors="replace", timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        return False, f"there was no answer in {_PATIENCE} seconds"
    last_words = "\n".join(done.stderr.strip().splitlines()[-_MOST_LINES:])
    return not done.returncode, done.stdout.strip() or last_words or f"it {launch.fate(done.returncode)}"


def _draw(backend: str, folder: str) -> Path | None:
    picture = Path(folder, f"{backend}.png")
    succeeded, answer = _ask("tandem2d.checkup.trial", backend, str(picture))
    _report(backend, "FAILED: " * (not succeeded) + answer)
    return picture if succeeded else None


def _check(has_gl: bool) -> bool:
    from tandem2d.checkup.comparison import Comparison

    if sys.stderr.isatty():
        say("drawing; the first time, this waits for a compile")
    with tempfile.TemporaryDirectory() as folder:
        on_cpu = _draw("cpu", folder)
        if on_cpu and not has_gl:
            _report(
                "check", "nothing to compare, as there is no headless GL. Only your own GLSL and CustomDraw need GL"
            )
            return True
        on_gl = _draw("gl", folder) if has_gl else None
        if not (on_cpu and on_gl):
            return False
        comparison = Comparison(on_gl, on_cpu)
    _report("check", comparison.verdict)
    if comparison.disagreements:
        try:
            comparison.picture().save(_DIFFERENCE)
            _report("picture", f"{_DIFFERENCE}, in this folder: GL, then the CPU, then their difference")
        except OSError as error:
            _report("picture", f"cannot be saved in this folder: {error.strerror}")
    return not comparison.disagreements


def main(check: bool) -> int:
    """Returns 0 if there is any way to draw, and the check, if asked for, found no fault."""
    _report("python", f"{platform.python_version()} on {platform.platform()}")
    _report("packages", ", ".join(f"{name} {_version(name)}" for name in _PACKAGES))
    if sys.platform == "linux":
        free = 0
        with contextlib.suppress(OSError):
            free = shutil.disk_usage("/dev/shm").free
        _report("memory", f"{free >> 20:,} MB of shared memory free; the default ring takes 32")
    can_draw = False
    for mode in ("window", "headless"):
        succeeded, answer = _ask("render_proc.probe", mode)
        _report(mode, "MISSING: " * (not succeeded) + answer)
        can_draw |= succeeded
    try:
        return int(not (_check(has_gl="GL: none" not in answer) if check else can_draw))
    except (OSError, ImportError) as error:
        _report("check", f"FAILED: {error}")
        return 1
