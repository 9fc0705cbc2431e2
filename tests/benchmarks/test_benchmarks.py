"""The benchmark harness tells right from wrong. Nothing here asserts a timing."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

# The suite is not an installed package.
from benchmarks import gauges, measure
from benchmarks.docs import BEGIN, CHART, END, write_docs
from benchmarks.libraries import MULTIPROCESSING, ROOT, Library
from benchmarks.measure import Bench
from benchmarks.picture import find_fault, paint
from benchmarks.plan import Mode, Row, Versus
from benchmarks.report import describe_row, describe_setting, merged
from benchmarks.scenarios.arrays import Messages
from benchmarks.scenarios.crowds import Crowd
from benchmarks.scenarios.objects import Drift
from benchmarks.sides.base import Side
from benchmarks.verdicts import Result, judge, unsettled
from benchmarks.workloads import WORKLOADS, ours, peer

DRAWN = {
    type(row.ours.scenario).__name__: row.ours.scenario
    for rows in reversed(WORKLOADS.values())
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


@pytest.mark.parametrize("trait", ["scaled", "rotated", "acting", "off_screen"])
def test_the_check_rejects_a_crowd_that_was_left_as_placed(trait):
    assert "wrong picture" in find_fault(Crowd(5_000, **{trait: 1}), paint(Crowd(5_000).stamps()), {})


@pytest.mark.parametrize(("theirs", "is_repeated"), [(2, False), (3.5, True), (4.5, True), (8, False)])
def test_a_ratio_on_either_side_of_its_target_is_repeated(theirs, is_repeated):
    other = replace(PIPE, label="other")
    results = {PIPE: Result(Mode.PIXELS, [{"ms": 1}]), other: Result(Mode.PIXELS, [{"ms": theirs}])}
    assert unsettled(Row("", Mode.PIXELS, PIPE, [Versus(other, 4)]), results) == [PIPE, other] * is_repeated


@pytest.mark.parametrize("start", [100, 10_000_000])
def test_the_most_at_60_fps_is_a_count_that_held(start, monkeypatch):
    def cost(count):
        return 2 + count / 1000

    def open_side(count):
        side = Side()
        side.count = count
        return side

    monkeypatch.setattr(gauges, "frame_time", lambda side, *_: {"ms": cost(side.count)})
    most = gauges.most_at_60_fps(open_side, start, cost(start), 0)["sprites"]
    assert 0.92 * 1000 / 60 <= cost(most) <= 1000 / 60


@pytest.mark.parametrize(("driver", "mode"), [("NOOP, 4.5", Mode.ENGINE), ("GeForce, 4.6", Mode.PIXELS)])
def test_engine_cost_is_claimed_only_where_the_driver_draws_nothing(driver, mode, monkeypatch):
    monkeypatch.setattr(measure, "our_driver", lambda _: driver)
    assert Bench(1, 0).mode_of(WORKLOADS["objects"][0]) is mode


def report_of(**ms_by_workload):
    mine = ours(Drift(1))
    row = Row("a < b", Mode.PIXELS, mine, [Versus(PIPE, 2)])
    rows = [
        describe_row(name, row, {mine: Result(row.mode, [{"ms": ms}]), PIPE: Result(row.mode, [{"ms": 8}])})
        for name, ms in ms_by_workload.items()
    ]
    bench = Bench(1, 0)
    bench.has_engine_cost = True
    return json.loads(json.dumps({"setting": describe_setting(bench), "rows": rows}))


def test_a_merged_run_rewrites_only_the_marked_part_of_the_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{BEGIN}\nstale\n{END}\nafter\n")
    write_docs(merged(report_of(tree=1, ring=2), report_of(tree=16, cpu=4), ["cpu", "tree", "ring"]), page)
    text = page.read_text()
    assert text.startswith(f"before\n{BEGIN}\n") and text.endswith(f"\n{END}\nafter\n") and "stale" not in text
    cells = [line.split(" | ") for line in text.splitlines() if "| a < b |" in line]
    assert [(line[0], line[3]) for line in cells] == [("| cpu", "4 ms"), ("| tree", "16 ms"), ("| ring", "2 ms")]
    assert "- tree, a < b (with pixels): Pipe, by 2.00x" in text
    words = [element.text for element in ElementTree.parse(tmp_path / CHART).iter()]
    assert {"2x", "0.5x", "4x"} <= set(words)
