"""The benchmark harness tells right from wrong. Nothing here asserts a timing."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

# The suite is not an installed package.
sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.libraries import MULTIPROCESSING, ROOT, Library
from benchmarks.measure import Bench, Result
from benchmarks.picture import find_fault, paint
from benchmarks.plan import Mode, Row, Versus
from benchmarks.scenarios.arrays import Messages
from benchmarks.scenarios.objects import Drift
from benchmarks.verdicts import judge
from benchmarks.workloads import WORKLOADS, peer

DRAWN = {
    type(row.ours.scenario).__name__: row.ours.scenario
    for rows in WORKLOADS.values()
    for row in rows
    if row.mode is not Mode.NO_DRAWING
}
PIPE = peer(MULTIPROCESSING, Messages(64), "Pipe", "Pipe")


@pytest.mark.parametrize("name", DRAWN)
def test_the_check_rejects_a_blank_or_displaced_picture(name):
    scenario = replace(DRAWN[name], count=min(DRAWN[name].count, 20_000))
    right, answers = paint(scenario.stamps()), scenario.answers()
    assert find_fault(scenario, right, answers) is None
    assert "wrong picture" in find_fault(scenario, np.zeros_like(right), answers)
    assert "wrong picture" in find_fault(scenario, np.roll(right, 3, axis=1), answers)


def test_the_check_rejects_an_unsorted_picture():
    assert "wrong picture" in find_fault(Drift(20_000, y_sort=True), paint(Drift(20_000).stamps()), {})


def test_a_missing_peer_and_a_crash_are_told_apart():
    absent = peer(Library("absent", "absent", package="no_such_package"), PIPE.scenario)
    broken = replace(PIPE, label="broken", options=(("colour", "red"),))
    row = Row("", Mode.NO_DRAWING, PIPE, [Versus(absent, 2), Versus(broken, 2)])
    with closing(Bench(repeats=1, seconds=0.01)) as bench:
        results = bench.measure(row)
    assert [verdict.status for verdict in judge(row, results)] == ["missing", "failed"]
    assert "TypeError" in results[broken].failure


@pytest.mark.parametrize(
    ("target", "status"),
    [
        ({"better": 4}, "met"),
        ({"better": 5}, "missed"),
        ({"at_most": 0.25}, "met"),
        ({"at_most": 0.2}, "missed"),
    ],
)
def test_targets_are_judged_on_medians(target, status):
    other = replace(PIPE, label="other")
    row = Row("", Mode.NO_DRAWING, PIPE, [Versus(other, **target)])
    results = {
        PIPE: Result(row.mode, [{"ms": 1}, {"ms": 2}, {"ms": 90}]),
        other: Result(row.mode, [{"ms": 8}]),
    }
    assert judge(row, results)[0].status == status


def test_the_command_prints_json():
    command = [sys.executable, "-m", "benchmarks", "ring", "--quick", "--json"]
    report = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    assert [verdict["peer"] for verdict in report["rows"][0]["verdicts"]] == ["Pipe", "Queue"]
