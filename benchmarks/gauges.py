"""The ways to measure a side. Each takes it after its check, with the next frame's index, and returns figures."""

import ctypes
import gc
import os
import re
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.scenarios.base import DT
from benchmarks.sides.base import Side

LEAST_FRAMES = 3
FRAME_MS = 1000 * DT
MOST_TRIES = 6


def run_frames(side: Side, first: int, seconds: float, least: int) -> int:
    """Draw at least `least` frames for at least `seconds`, and return the index of the next."""
    index, deadline = first, time.perf_counter() + seconds
    while index < first + least or time.perf_counter() < deadline:
        side.frame(index)
        index += 1
    side.finish()
    return index


def frame_time(side: Side, first: int, seconds: float) -> dict[str, float]:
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


def most_at_60_fps(open_side: Callable[[int], Side], count: int, ms: float, seconds: float) -> dict[str, float]:
    """The largest count that was seen to average 60 fps, searching from one that took `ms`."""
    most = count if ms <= FRAME_MS else 0
    for _ in range(MOST_TRIES):
        if 0.92 * FRAME_MS <= ms <= FRAME_MS:
            break
        count = max(1, int(count * min(0.97 * FRAME_MS / ms, 30)))
        with closing(open_side(count)) as side:
            ms = frame_time(side, run_frames(side, 0, 0, 1), seconds)["ms"]
        del side
        if ms <= FRAME_MS:
            most = max(most, count)
    return {"sprites": most}


def cpu_time(side: Side, first: int, seconds: float) -> dict[str, float]:
    """Every thread of every process of the side, with frames held to 60 a second."""
    gc.collect()
    first = run_frames(side, first, seconds / 4, 1)
    frames = round(3 * seconds / DT)
    before, start = _cpu_seconds(side), time.perf_counter()
    for number in range(frames):
        side.frame(first + number)
        time.sleep(max(0, start + (number + 1) * DT - time.perf_counter()))
    side.finish()
    return {"ms_of_CPU": 1000 * (_cpu_seconds(side) - before) / frames, "fps": frames / (time.perf_counter() - start)}


def _cpu_seconds(side: Side) -> float:
    total = time.process_time()
    for pid in side.other_processes():
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        total += time.clock_gettime(clock.value)
    return total


def memory(side: Side, first: int, seconds: float) -> dict[str, float]:
    """The slope of the resident memory of the side's processes, as it adds sprites."""
    side.calibrate()
    first = run_frames(side, first, 0, LEAST_FRAMES)
    before, added = _resident_bytes(side), side.grow()
    run_frames(side, first, 0, LEAST_FRAMES)
    return {"bytes_a_sprite": (_resident_bytes(side) - before) / added}


def _resident_bytes(side: Side) -> int:
    """Anonymous pages only. The ring is shared and of one size, so it has no slope, though its pages fill up."""
    gc.collect()
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in (os.getpid(), *side.other_processes()))
    return sum(1024 * int(re.search(r"RssAnon:\s*(\d+)", status)[1]) for status in statuses)


def first_launch(side: Side, first: int, seconds: float) -> dict[str, float]:
    """The launch that was checked."""
    return side.counters()


def warm_launch(side: Side, first: int, seconds: float) -> dict[str, float]:
    """Launches after the one that was checked, which has warmed every cache."""
    times = []
    for index in range(first, first + 3):
        side.frame(index)
        times.append(side.counters()["ms"])
    return {"ms": median(times)}


def frame_gaps(side: Side, first: int, seconds: float) -> dict[str, float]:
    """The time from each drawn frame to the next, so a stall in either process shows."""
    collections = gc.get_stats()[-1]["collections"]
    gaps = 1000 * np.diff(side.frame_times(first, 8 * seconds))
    return {
        "ms_mean": gaps.mean(),
        "ms_99th_percentile": np.percentile(gaps, 99),
        "ms_worst": gaps.max(),
        "frames": len(gaps),
        "full_collections": gc.get_stats()[-1]["collections"] - collections,
    }


def input_delay(side: Side, first: int, seconds: float) -> dict[str, float]:
    frames = np.divide(side.input_delays(first, presses=round(75 * seconds)), DT)
    return {"frames_median": np.median(frames), "frames_worst": frames.max()}
