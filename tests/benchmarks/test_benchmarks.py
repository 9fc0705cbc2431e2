"""The benchmark harness tells right from wrong. Nothing here asserts a timing."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

# The suite is not an installed package.
from benchmarks import gauges, launch, measure, revisions
from benchmarks.display import Display
from benchmarks.docs import BEGIN, CHART, END, write_docs
from benchmarks.libraries import PYGAME, Library
from benchmarks.measure import Bench
from benchmarks.picture import find_fault, find_mismatch, paint
from benchmarks.plan import Mode, Row, Versus
from benchmarks.report import describe_row, describe_setting, merged
from benchmarks.revisions import ROOT
from benchmarks.scenarios.crowds import Crowd
from benchmarks.scenarios.games import Blurred, Faded, Layers, Turning
from benchmarks.scenarios.lights import Lights
from benchmarks.scenarios.objects import Drift
from benchmarks.sides.base import Side
from benchmarks.verdicts import Result, judge, unsettled
from benchmarks.workloads import against, matches, workloads
from benchmarks.workloads.terms import ours, peer

WORKLOADS = workloads()
DRAWN = {
    type(row.ours.scenario).__name__: row.ours.scenario
    for rows in reversed(WORKLOADS.values())
    for row in rows
    if row.ours.scenario.has_expected_picture
}
PEER = peer(PYGAME, Drift(50))


@pytest.mark.parametrize("name", DRAWN)
def test_the_check_rejects_a_blank_or_displaced_picture(name):
    scenario = replace(DRAWN[name], count=min(DRAWN[name].count, 20_000))
    right, answers = paint(scenario.stamps()), scenario.answers()
    assert find_fault(scenario, right, answers) is None
    assert "wrong picture" in find_fault(scenario, np.zeros_like(right), answers)
    assert "wrong picture" in find_fault(scenario, np.roll(right, 3, axis=1), answers)


def test_the_check_rejects_an_unsorted_picture():
    assert "wrong picture" in find_fault(Drift(20_000, y_sort=True), paint(Drift(20_000).stamps()), {})


@pytest.mark.parametrize("layer", range(4))
def test_the_check_rejects_a_missing_layer(layer):
    stamps = Layers(300).stamps()
    stamps.images[layer][:] = 0
    assert "wrong picture" in find_fault(Layers(300), paint(stamps), {})


def test_the_check_rejects_an_effect_or_a_turn_that_was_left_out():
    sharp, opaque, still = Blurred(5).stamps(), Faded(50).stamps(), Turning(2_000).stamps()
    sharp.images[0] = Blurred(5).image()
    opaque.images[0][..., 3] = 255
    still.which = (still.which - 20) % len(still.images)
    for scenario, stamps in (Blurred(5), sharp), (Faded(50), opaque), (Turning(2_000), still):
        assert "wrong picture" in find_fault(scenario, paint(stamps), {})


def test_the_check_rejects_lights_without_their_shadows():
    assert "wrong picture" in find_fault(Lights(50), paint(Lights(50, shadows=False).stamps()), {})


def test_an_example_must_show_something_like_the_other_version():
    first = paint(Drift(2_000).stamps())
    assert find_mismatch(first, first) is None
    assert "blank" in find_mismatch(0 * first, 0 * first)
    assert "wrong picture" in find_mismatch(first[::-1], first)


def test_a_word_chooses_a_table_a_workload_or_one_of_each():
    def chosen(word):
        return [name for name in WORKLOADS if matches(word, name)]

    assert chosen("real")[:2] == ["real.objects", "real.array"] and "gl.array" not in chosen("real")
    assert chosen("layers") == ["real.layers", "cores.layers", "gl.layers"]
    assert chosen("gl.layers") == ["gl.layers"]


@pytest.mark.parametrize(("mode", "backend"), [(Mode.REAL, None), (Mode.CPU, "cpu"), (Mode.ENGINE, "gl")])
def test_the_mode_alone_chooses_the_back_end(mode, backend, monkeypatch):
    monkeypatch.setenv("TANDEM2D_BACKEND", "the user's")
    assert launch.environment_for(mode).get("TANDEM2D_BACKEND") == backend


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_an_older_revision_runs_its_own_code_or_is_missing(tmp_path, monkeypatch):
    (tmp_path / "tandem2d.py").write_text("raise SystemExit('the older code ran')")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in ["init"], ["add", "."], ["commit", "-m", "Old"], ["branch", "older"]:
        subprocess.run(["git", *author, *words], cwd=tmp_path, capture_output=True, check=True)
    monkeypatch.setattr(revisions, "ROOT", tmp_path)
    monkeypatch.setattr(revisions, "UNPACKED", tmp_path / "unpacked")
    row = WORKLOADS["more.screenshot"][0]
    older, absent = (against(name, row).versus[0].peer for name in ("older", "no-such-commit"))
    with closing(Bench(repeats=1, seconds=0.01)) as bench:
        results = bench.measure(replace(row, ours=older, versus=[Versus(absent)]))
    assert "the older code ran" in results[older].failure
    assert "no commit no-such-commit" in results[absent].missing


def test_a_missing_peer_and_a_crash_are_told_apart():
    absent = peer(Library("absent", "absent", packages=("no_such_package",)), PEER.scenario)
    broken = replace(PEER, label="broken", options=(("colour", "red"),))
    row = Row("", Mode.HEADLESS, PEER, [Versus(absent, 2), Versus(broken, 2)])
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
    other = replace(PEER, label="other")
    row = Row("", Mode.HEADLESS, PEER, [Versus(other, **target)])
    results = {
        PEER: Result(row.mode, [{"ms": 1}, {"ms": 2}, {"ms": 90}]),
        other: Result(row.mode, [{"ms": 8}]),
    }
    assert judge(row, results)[0].status == status


@pytest.mark.skipif(bool(Display().why_missing()), reason="needs a display or Xvfb")
def test_the_command_prints_json_for_other_inputs():
    inputs = ["--count", "30", "--sprite-size", "21", "--picture", "soft"]
    command = [sys.executable, "-m", "benchmarks", "real.turning", *inputs, "--quick", "--json"]
    (row,) = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)["rows"]
    assert (row["title"], row["mode"]) == ("rotate 30 21x21 sprites (soft)", Mode.REAL)
    assert [verdict["peer"] for verdict in row["verdicts"] if verdict["lead"]] == ["pygame-ce"]


@pytest.mark.parametrize("trait", ["scaled", "rotated", "acting", "off_screen"])
def test_the_check_rejects_a_crowd_that_was_left_as_placed(trait):
    assert "wrong picture" in find_fault(Crowd(5_000, **{trait: 1}), paint(Crowd(5_000).stamps()), {})


@pytest.mark.parametrize(("theirs", "is_repeated"), [(2, False), (3.5, True), (4.5, True), (8, False)])
def test_a_ratio_on_either_side_of_its_target_is_repeated(theirs, is_repeated):
    other = replace(PEER, label="other")
    results = {PEER: Result(Mode.PIXELS, [{"ms": 1}]), other: Result(Mode.PIXELS, [{"ms": theirs}])}
    assert unsettled(Row("", Mode.PIXELS, PEER, [Versus(other, 4)]), results) == [PEER, other] * is_repeated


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
    assert Bench(1, 0).mode_of(WORKLOADS["engine.objects"][0]) is mode


def report_of(**ms_by_workload):
    mine = ours(Drift(1))
    row = Row("a < b", Mode.REAL, mine, [Versus(PEER, 2)])
    rows = [
        describe_row(
            name.replace("_", "."), row, {mine: Result(row.mode, [{"ms": ms}]), PEER: Result(row.mode, [{"ms": 8}])}
        )
        for name, ms in ms_by_workload.items()
    ]
    bench = Bench(1, 0)
    bench.has_engine_cost = True
    return json.loads(json.dumps({"setting": describe_setting(bench), "rows": rows}))


def test_a_merged_run_rewrites_only_the_marked_part_of_the_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{BEGIN}\nstale\n{END}\nafter\n")
    earlier, later = report_of(real_tree=1, real_dots=2, more_spawn=5), report_of(real_tree=16, real_cpu=4, gl_pan=1)
    write_docs(merged(earlier, later, ["gl.pan", "real.cpu", "real.tree", "real.dots", "more.spawn"]), page)
    text = page.read_text()
    assert text.startswith(f"before\n{BEGIN}\n") and text.endswith(f"\n{END}\nafter\n") and "stale" not in text
    cells = [line.split(" | ") for line in text.splitlines() if "| a < b |" in line]
    assert [(line[0], line[3]) for line in cells] == [
        ("| cpu", "4 ms"),
        ("| tree", "16 ms"),
        ("| dots", "2 ms"),
        ("| pan", "1 ms"),
    ]
    assert cells[1][6] == "0.50x as fast"
    words = [element.text for element in ElementTree.parse(tmp_path / CHART).iter()]
    assert {"2x", "0.5x", "4x"} <= set(words) and "8x" not in words
