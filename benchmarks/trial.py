"""One measurement, in a process of its own: `python -m benchmarks.trial`, in a folder that holds the job."""

import gc
import pickle
import pkgutil
import time
from contextlib import closing
from pathlib import Path

from benchmarks.launch import JOB, OUTCOME, Job, Outcome
from benchmarks.sides.base import Side

LEAST_FRAMES = 5


def run_frames(side: Side, first: int, seconds: float, least: int) -> int:
    """Draw at least `least` frames for at least `seconds`, and return the index of the next."""
    index, deadline = first, time.perf_counter() + seconds
    while index < first + least or time.perf_counter() < deadline:
        side.frame(index)
        index += 1
    side.finish()
    return index


def time_frames(side: Side, first: int, seconds: float) -> dict[str, float]:
    """The side's counters, and "ms": wall time for each frame drawn."""
    # Else a full collection of the scene just built could land in the short timed span.
    gc.collect()
    side.calibrate()
    first = run_frames(side, first, seconds / 4, 1)
    drawn_before = side.counters().get("frames_drawn", first)
    start = time.perf_counter()
    end = run_frames(side, first, seconds, LEAST_FRAMES)
    elapsed = time.perf_counter() - start
    counters = side.counters()
    return counters | {"ms": 1000 * elapsed / (counters.get("frames_drawn", end) - drawn_before)}


def run(job: Job) -> Outcome:
    entry = job.entry
    module, _, name = f"benchmarks.sides.{entry.library.sides}.{entry.side}".rpartition(".")
    make = pkgutil.resolve_name(f"{module}:{name}")
    with closing(make(entry.scenario, **dict(entry.options))) as side:
        outcome = Outcome(side.version, side.driver)
        index = run_frames(side, 0, 0, entry.scenario.check_frames)
        if job.check:
            outcome.picture, outcome.answers = side.picture(), side.counters()
        if job.seconds:
            outcome.figures = time_frames(side, index, job.seconds)
    return outcome


if __name__ == "__main__":
    Path(OUTCOME).write_bytes(pickle.dumps(run(pickle.loads(Path(JOB).read_bytes()))))
