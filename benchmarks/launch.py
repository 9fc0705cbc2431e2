"""Run one job in a fresh process and a scratch folder, and say why if it fails."""

import os
import pickle
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.libraries import ROOT
from benchmarks.plan import Entry, Mode

JOB, OUTCOME = "job.pickle", "outcome.pickle"
TIMEOUT_SECONDS = 180
LOG_LINES = 12


class TrialError(Exception):
    """A side crashed, hung, or did not do the work."""


@dataclass(frozen=True)
class Job:
    entry: Entry
    mode: Mode
    check: bool
    #: The length of the timed span. Zero only checks.
    seconds: float


@dataclass
class Outcome:
    version: str
    driver: str
    picture: np.ndarray | None = None
    answers: dict[str, float] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)


def launch(job: Job, extra_environment: dict[str, str]) -> Outcome:
    environment = os.environ | extra_environment
    environment |= {"PYTHONPATH": str(ROOT), "GALLIUM_NOOP": str(job.mode is Mode.ENGINE).lower()}
    environment.pop("TANDEM2D_CONNECT", None)
    command = [job.entry.library.python, "-m", "benchmarks.trial"]
    # A file, not a pipe, which a hung side's own children would hold open.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as log:
        Path(folder, JOB).write_bytes(pickle.dumps(job))
        try:
            status = subprocess.call(
                command, cwd=folder, env=environment, stdout=log, stderr=log, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise TrialError(f"no result after {TIMEOUT_SECONDS} s") from None
        if status:
            log.seek(0)
            ending = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
            raise TrialError("\n".join([ending, *log.read().splitlines()[-LOG_LINES:]]))
        return pickle.loads(Path(folder, OUTCOME).read_bytes())
