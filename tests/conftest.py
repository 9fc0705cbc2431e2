"""Fixtures. Every test runs against a real render process, with GL held to 3.3 and all checks on."""

import os
import shutil
import signal
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from benchmarks import kernels
from logic_proc.director.lifetime import close_lost
from logic_proc.store.process import process
from tandem2d import Director
from tests.support import processes

ROOT = Path(__file__).parent.parent

os.environ.update(
    MESA_GL_VERSION_OVERRIDE="3.3",
    MESA_GLSL_VERSION_OVERRIDE="330",
    NUMBA_BOUNDSCHECK="1",
    TANDEM2D_GL_CHECKS="1",
    PYTHONPATH=str(ROOT),
)
for name in ("TANDEM2D_CONNECT", "TANDEM2D_BACKEND", "DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)
processes.adopt_orphans()
if sys.platform == "win32":
    signal.SIGKILL = 9  # there, `os.kill` ends a process at once, with this exit code


def pytest_generate_tests(metafunc):
    node = metafunc.definition
    if node.get_closest_marker("pictures") and not node.get_closest_marker("gl"):
        metafunc.parametrize("backend", ["cpu", "gl"], indirect=True)


@pytest.fixture(autouse=True)
def backend(request, monkeypatch):
    """The one that every Director of this test gets: as its marks say, or else as a user's would."""
    name = getattr(request, "param", "gl" if request.node.get_closest_marker("gl") else "auto")
    monkeypatch.setenv("TANDEM2D_BACKEND", name)
    return name


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
    if item.get_closest_marker("posix") and sys.platform == "win32":
        pytest.skip("needs Linux or macOS")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that itself reaches for what this system lacks, such as SIGSTOP, is skipped. Library code still fails."""
    try:
        return (yield)
    except AttributeError as error:
        where = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if (
            sys.platform != "linux"
            and (error.obj is os or error.obj is signal)
            and where.is_relative_to(ROOT / "tests")
        ):
            pytest.skip(str(error))
        raise


def pytest_sessionstart(session):
    """Compiles the kernels before any xdist worker starts. A renderer that had to would say so on stderr."""
    if not hasattr(session.config, "workerinput") and not session.config.option.collectonly:
        kernels.compile_all()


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

    @property
    def pid(self):
        return self._process and self._process.pid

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


@pytest.fixture(autouse=True)
def nothing_left_behind(shared_renderer):
    """Fails a test that leaves a process, a segment, or a word on the shared renderer's stderr."""
    children, segments = processes.children(), processes.segments()
    yield
    close_lost()  # the collector may have found one on another thread
    for each in process.directors:
        each.close()

    def strays():
        return processes.children() - children - {shared_renderer.pid}

    if not processes.eventually(lambda: not strays(), patience=10):
        left = {pid: Path(f"/proc/{pid}/cmdline").read_bytes() for pid in strays()}
        for pid in left:
            os.kill(pid, signal.SIGKILL)
        pytest.fail(f"processes were left behind: {left}")
    # Another program's segment is unlocked for a moment too.
    new_segments = processes.segments() - segments
    assert processes.eventually(lambda: not new_segments & processes.segments(), patience=10), new_segments
    assert not processes.mapped_segments()
    assert shared_renderer.take_stderr() == ""


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """As it does in a terminal. A shell has its background jobs ignore it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def xvfb(request):
    """The DISPLAY of a private X server, 1280x1024, with no window manager. A parameter gives it more words."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        pytest.skip("needs Linux and Xvfb")
    # Xvfb picks a free display, and prints its number once it is ready.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"]
    command += getattr(request, "param", "").split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            for each in process.directors:
                each.close()  # its window must go before the server does
            server.terminate()


@pytest.fixture
def open_director(shared_renderer):
    """Opens an uncapped, headless Director that draws every frame, closing the one before.

    With `own_process=True` it starts a renderer of its own, which a test may stop or kill.
    """
    own = []

    def open_one(size=(64, 64), *, own_process=False, **options):
        for each in process.directors:
            each.close()
        defaults = {"headless": True, "fps": None, "skip_frames": False, "ring_size": 4 << 20}
        director = Director(size, connect=None if own_process else shared_renderer.start(), **defaults | options)
        if own_process:
            own.append(director.render_pid)
        return director

    yield open_one
    for each in process.directors:
        each.close()
    assert not any(map(processes.is_alive, own)), "a renderer outlived close()"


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
