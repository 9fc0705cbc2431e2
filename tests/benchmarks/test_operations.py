"""The table of operations: each one does its work, and steep growth is named."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.operations.__main__ import FIXTURES
from benchmarks.operations.table import as_markdown, describe
from benchmarks.operations.timing import Cost

SEND_NOTHING = {"idle", "schedule", "schedule_once"}


@pytest.mark.parametrize("kind", FIXTURES)
def test_every_operation_changes_the_scene_in_each_frame(director, kind):
    def bytes_of_a_step():
        director.step(0.01)
        director.sync()
        return director.stats.bytes_sent

    fixture = kind(director, 100)
    for name in kind.operations():
        for frame in (1, 2, 3):
            bytes_of_a_step()
            idle = bytes_of_a_step()
            undo = getattr(fixture, name)(frame)
            assert (bytes_of_a_step() > idle) == (kind.sends and name not in SEND_NOTHING), name
            if undo is not None:
                undo()
            del undo
    fixture._close()


def test_growth_is_judged_for_each_side():
    row = describe("z", "shuffle", [Cost(100, 0.2, 0.5), Cost(10_000, 28, 100)])
    assert row["steep"] == {"render": 2}
    assert as_markdown([row]).splitlines()[-1] == "| z | shuffle | 2,000 / 5,000 | 2,800 / 10,000 | render 2.0x |"


@pytest.mark.skipif(sys.platform != "linux", reason="reads another process's CPU clock")
def test_the_command_times_both_processes():
    command = [sys.executable, "-m", "benchmarks.operations", "batch_few", "--quick", "--json"]
    (row,) = json.loads(subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=True).stdout)
    assert [cost["items"] for cost in row["costs"]] == [100, 10_000]
    assert all(cost["logic_ms"] > 0 and cost["render_ms"] > 0 for cost in row["costs"])
