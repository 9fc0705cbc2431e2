"""Run one job in a fresh process and a scratch folder, and say why if it fails."""

import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.plan import Entry, Mode
from benchmarks.revisions import ROOT, checkout_of
from benchmarks.sides.base import WINDOW_VARIABLE

JOB, OUTCOMES = "job.pickle", "outcomes.pickle"
TIMEOUT_SECONDS, TIMEOUT_AN_ENTRY = 180, 10
LOG_LINES = 12


class TrialError(Exception):
    """A side crashed, hung, or did not do the work."""


@dataclass(frozen=True)
class Job:
    #: All of one library. They run one after another.
    entries: tuple[Entry, ...]
    mode: Mode
    check: bool
    #: The length of a timed span. Zero only checks.
    seconds: float
    #: Its window is alone on a private screen.
    owns_screen: bool = False


@dataclass
class Outcome:
    version: str
    driver: str
    backend: str = ""
    picture: np.ndarray | None = None
    #: What the X server shows, where the window has the screen to itself.
    shown: np.ndarray | None = None
    answers: dict[str, float] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)


def launch(job: Job, extra_environment: dict[str, str]) -> list[Outcome]:
    environment = environment_for(job.mode) | extra_environment
    library = job.entries[0].library
    if library.revision:
        environment["PYTHONPATH"] = os.pathsep.join(map(str, (checkout_of(library.revision), ROOT)))
    if job.mode is Mode.ENGINE and library.needs_unthreaded_noop:
        environment["GALLIUM_THREAD"] = "0"
    command = [library.python, "-m", "benchmarks.trial"]
    timeout = TIMEOUT_SECONDS + TIMEOUT_AN_ENTRY * len(job.entries)
    # A file, not a pipe, which a hung side's own children would hold open.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as log:
        Path(folder, JOB).write_bytes(pickle.dumps(job))
        try:
            status = subprocess.call(command, cwd=folder, env=environment, stdout=log, stderr=log, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise TrialError(f"no result after {timeout} s") from None
        if status:
            log.seek(0)
            ending = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
            raise TrialError("\n".join([ending, *log.read().splitlines()[-LOG_LINES:]]))
        return pickle.loads(Path(folder, OUTCOMES).read_bytes())


def our_driver(mode: Mode) -> str:
    """The GL driver that a headless render process gets, or nothing if it gets none."""
    command = [sys.executable, "-m", "render_proc.probe", "headless"]
    probe = subprocess.run(command, env=environment_for(mode), capture_output=True, text=True, check=False)
    return "" if probe.returncode else ", ".join(probe.stdout.strip().partition("GL: ")[2].split(", ")[:-1])


def environment_for(mode: Mode) -> dict[str, str]:
    # Byte code is cached as on a user's machine, or a checkout would start slower than an installed peer.
    unwanted = ("TANDEM2D_CONNECT", "TANDEM2D_BACKEND", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if name not in unwanted}
    return kept | {
        "PYTHONPATH": str(ROOT),
        "GALLIUM_NOOP": str(mode is Mode.ENGINE).lower(),
        WINDOW_VARIABLE: "1" * mode.in_window,
        **({"TANDEM2D_BACKEND": mode.backend} if mode.backend else {}),
    }
