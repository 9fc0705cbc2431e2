"""A child of `run --watch` ends when its supervisor lets go."""

import pytest

from tests.support.programs import output_of, run

# `interrupt_main` leaves the signal pending and wakes nobody, as when it comes just before the read.
PROGRAM = """
import _thread, multiprocessing, os, threading
from tandem2d.watch.lifeline import Lifeline

ours, theirs = multiprocessing.Pipe()
os.kill = lambda pid, number: _thread.interrupt_main(number)
lifeline = Lifeline(ours)
lifeline.grace = 20
lifeline.serve(lambda messages: None)
try:
    threading.Timer(0.1, theirs.close).start()
    os.read(os.pipe()[0], 1)
except KeyboardInterrupt:
    print("tidied up")
"""


@pytest.mark.posix
def test_a_child_that_overlooks_its_signal_in_a_blocking_call_still_tidies_up():
    assert output_of(run("-c", PROGRAM)) == "tidied up\n"
