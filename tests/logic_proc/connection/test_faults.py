"""Kills or stops either process at a random moment. TANDEM2D_FAULT_ROUNDS=200 gives the long run.

The seed fixes the set-up, the fault and the delay. What the processes are then doing is up to the machine.
"""

import contextlib
import json
import os
import random
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from shm.transport import link
from tandem2d import Director
from tests.support import processes
from tests.support.processes import eventually
from tests.support.programs import CLI, finish, output_of, start

pytestmark = pytest.mark.linux

GAME = Path(__file__).parents[2] / "support" / "faulted_game.py"
ROUNDS = int(os.environ.get("TANDEM2D_FAULT_ROUNDS", 6))
FAULTS = ("kill renderer", "kill logic", "stop renderer", "stop logic", "stop renderer, kill renderer")
FAULTS += ("stop logic, kill renderer", "stop renderer, kill logic", "kill renderer, kill renderer")


def renderer_of(game):
    """None if the game has ended."""
    found = set()
    assert eventually(lambda: found.update(processes.children(game.pid)) or found or game.poll() is not None)
    return max(found, default=None)


def send(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def inflict(fault, chance, game, listener):
    held = []
    if "renderer" in fault and not listener:
        renderer_of(game)  # a stopped game would never start one
    for blow in fault.split(", "):
        pid = game.pid if "logic" in blow else listener or renderer_of(game)
        if pid is None:
            break
        send(pid, signal.SIGKILL if "kill" in blow else signal.SIGSTOP)
        held += [pid] * ("stop" in blow)
        time.sleep(chance.uniform(0.01, 0.2))
    for pid in held:
        send(pid, signal.SIGCONT)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_fault_ends_in_the_right_picture_or_a_clear_exception(seed, tmp_path, shared_renderer):
    chance, fault = random.Random(seed), FAULTS[seed % len(FAULTS)]
    options = {"seed": seed, "ring_size": chance.choice([1 << 10, 1 << 14, 1 << 22])}
    options["skip_frames"] = chance.random() < 0.5
    is_listening, is_early = chance.random() < 0.5, chance.random() < 0.35
    print(fault, options, f"{is_listening=} {is_early=}")
    loses_listener = is_listening and "kill renderer" in fault
    with contextlib.ExitStack() as cleanup:
        listener = None
        if loses_listener:
            options["connect"] = f"faults-{os.getpid()}"
            doomed = start(*CLI, "render", "--headless", "--listen", options["connect"])
            cleanup.callback(Path(link.address_of(options["connect"])).unlink, missing_ok=True)
            cleanup.callback(doomed.kill)
            assert "Listening" in doomed.stdout.readline()
            listener = doomed.pid
        elif is_listening:
            options["connect"], listener = shared_renderer.start(), shared_renderer.pid
        game = start(GAME, json.dumps(options), cwd=tmp_path)
        cleanup.callback(game.kill)
        assert game.stdout.readline() == "starting\n"
        if is_early:  # the handshake is over in milliseconds, and loading the renderer's kernels takes a second
            time.sleep(10 ** chance.uniform(-3, 0))
        else:
            assert game.stdout.readline() == "drawn\n"
            time.sleep(chance.uniform(0, 0.1))
        inflict(fault, chance, game, listener)
        result = finish(game, "end\n")
        if loses_listener:
            assert finish(doomed).stderr == ""

    last_words = result.stdout.splitlines()[-1:]
    warnings = result.stderr.splitlines()
    if "kill logic" in fault:
        assert (result.returncode, warnings) == (-signal.SIGKILL, [])
    elif loses_listener:
        (verdict,) = last_words
        assert verdict == "RendererError: the render process closed the connection" or "no renderer called" in verdict
        assert result.returncode == 0
    elif "kill renderer" in fault and is_early and not warnings:  # before `Director()` had returned
        assert output_of(result) == "RendererError: the render process was killed by SIGKILL\n"
    elif "kill renderer" in fault:
        assert set(warnings) == {"tandem2d: the render process was killed by SIGKILL; starting another"}
        assert (result.returncode, last_words) == (0, [f"right {len(warnings)}"])
    else:
        assert output_of(result).endswith("right 0\n")
    if is_listening and not loses_listener:
        with Director((2, 2), background=(9, 8, 7), connect=options["connect"], ring_size=1 << 10) as director:
            director.step()
            assert np.all(director.screenshot() == (9, 8, 7, 255))
            assert director.render_pid == listener
