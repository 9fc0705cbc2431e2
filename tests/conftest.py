"""Fixtures. Every test runs against a real render process, with GL held to 3.3 and all checks on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from logic_proc import stage
from tandem2d import Director

ROOT = Path(__file__).parent.parent

os.environ.update(
    MESA_GL_VERSION_OVERRIDE="3.3",
    MESA_GLSL_VERSION_OVERRIDE="330",
    NUMBA_BOUNDSCHECK="1",
    TANDEM2D_GL_CHECKS="1",
    PYTHONPATH=str(ROOT),
)
for name in ("TANDEM2D_CONNECT", "DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)


class SharedRenderer:
    """One listening renderer serves most tests, as joining it is twenty times quicker than starting one."""

    def __init__(self, log):
        self.name, self._log, self._process = f"tests-{os.getpid()}", log, None

    def start(self):
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-m", "tandem2d", "render", "--headless", "--listen", self.name]
            with self._log.open("a") as log:
                self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        return self.name

    def take_stderr(self):
        text = self._log.read_text() if self._process else ""
        self._log.write_text("")
        return text

    def stop(self):
        if self._process is not None:
            self._process.terminate()
            self._process.wait(20)


@pytest.fixture(scope="session")
def shared_renderer(tmp_path_factory):
    renderer = SharedRenderer(tmp_path_factory.mktemp("renderer") / "stderr")
    yield renderer
    renderer.stop()


@pytest.fixture
def open_director(shared_renderer):
    """Opens an uncapped, headless Director that draws every frame, closing the one before.

    With `own_process=True` it starts a renderer of its own, which a test may stop or kill.
    """
    own = []

    def open_one(size=(64, 64), *, own_process=False, **options):
        if stage.director is not None:
            stage.director.close()
        defaults = {"headless": True, "fps": None, "skip_frames": False, "ring_size": 4 << 20}
        director = Director(size, connect=None if own_process else shared_renderer.start(), **defaults | options)
        if own_process:
            own.append(director.render_pid)
        return director

    yield open_one
    if stage.director is not None:
        stage.director.close()
    for pid in own:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
    assert "/dev/shm/tandem2d-" not in Path("/proc/self/maps").read_text() if sys.platform == "linux" else True
    assert shared_renderer.take_stderr() == ""


@pytest.fixture
def director(open_director):
    """A 64x64 Director on black."""
    return open_director()


@pytest.fixture(scope="session")
def samples():
    """Real files by other people, which are not part of the project. Tests that read them skip without them."""
    folder = Path(os.environ.get("TANDEM2D_SAMPLES", ROOT.parent / "shared" / "samples"))
    if not folder.is_dir():
        pytest.skip("no sample files; set TANDEM2D_SAMPLES")
    return folder
