"""One job, in a process of its own: `python -m benchmarks.trial`, in a folder that holds the job."""

import gc
import os
import pickle
import pkgutil
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import gauges
from benchmarks.launch import JOB, OUTCOMES, Job, Outcome
from benchmarks.plan import Entry
from benchmarks.sides.base import Side


def open_side(entry: Entry, count: int) -> Side:
    gc.collect()  # the side before this one
    module, _, name = f"benchmarks.sides.{entry.library.sides}.{entry.side}".rpartition(".")
    return pkgutil.resolve_name(f"{module}:{name}")(replace(entry.scenario, count=count), **dict(entry.options))


def read_screen(side: Side) -> np.ndarray:
    from PIL import ImageGrab

    time.sleep(0.1)  # the X server takes the frame in its own time
    screen = np.asarray(ImageGrab.grab())
    return screen[::-1] if side.is_upside_down else screen


def run(entry: Entry, job: Job) -> Outcome:
    if entry.cores:  # the renderer inherits this
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: entry.cores])
    with closing(open_side(entry, entry.scenario.count)) as side:
        outcome = Outcome(side.version, side.driver)
        index = gauges.run_frames(side, 0, 0, entry.scenario.check_frames)
        outcome.backend = side.backend()
        if job.check and job.owns_screen and side.keeps_window:
            outcome.shown = read_screen(side)
        if job.check:
            outcome.picture, outcome.answers = side.picture(), side.counters()
        if job.seconds:
            outcome.figures = getattr(gauges, entry.gauge)(side, index, job.seconds)
    del side
    if job.seconds and entry.finds_most:
        outcome.figures = gauges.most_at_60_fps(
            lambda count: open_side(entry, count), entry.scenario.count, outcome.figures["ms"], job.seconds
        )
    return outcome


if __name__ == "__main__":
    job = pickle.loads(Path(JOB).read_bytes())
    Path(OUTCOMES).write_bytes(pickle.dumps([run(entry, job) for entry in job.entries]))
