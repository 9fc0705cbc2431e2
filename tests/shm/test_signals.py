"""Ending on a signal."""

import signal

import pytest

from tests.support.programs import output_of, run

PROGRAM = """
import signal, time
from shm.transport.signals import exit_cleanly_on_signals

class Finalised:
    def __del__(self):
        {}

exit_cleanly_on_signals()
try:
    Finalised()
    time.sleep({})
    print("ran on")
except (SystemExit, KeyboardInterrupt) as ending:
    print(type(ending).__name__)
"""


@pytest.mark.posix
@pytest.mark.parametrize(
    ("name", "ending"), [("SIGTERM", "SystemExit"), ("SIGHUP", "SystemExit"), ("SIGINT", "KeyboardInterrupt")]
)
def test_a_signal_that_arrives_in_a_finaliser_still_ends_the_process(name, ending):
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under `nohup`, the child would ignore it too
    try:
        result = run("-c", PROGRAM.format(f"signal.raise_signal(signal.{name})", 30))
    finally:
        signal.signal(signal.SIGHUP, before)
    assert output_of(result) == f"{ending}\n"


def test_any_other_error_in_a_finaliser_is_reported_as_ever():
    result = run("-c", PROGRAM.format("1 / 0", 0))
    assert result.stdout == "ran on\n" and "ZeroDivisionError" in result.stderr
