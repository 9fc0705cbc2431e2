"""Stepping several Directors. Each stage of a step is done for all of them before the next."""
# ruff: noqa: SLF001  # these are the stages of `Director.step`

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterable

from logic_proc.base.interrupts import LibraryUninterrupted
from logic_proc.connection.joint_frames import take_in_changes
from logic_proc.connection.stream import WindowClosedError
from logic_proc.director.director import Director, check_step
from logic_proc.director.lifetime import uses_link
from logic_proc.director.renderer_owner import listed
from logic_proc.director.run_options import imposed
from logic_proc.nodes.sweeper import sweeper


def step_all(directors: Iterable[Director], dt: float | None = None) -> None:
    """One step of each, in turn. Those that share a renderer send their frames as one."""
    directors = listed(directors, Director, "step_all")
    if len(set(map(id, directors))) < len(directors):
        raise ValueError("step_all was given the same Director twice")
    check_step(directors, dt)
    due, stepped = _await_turns(directors), []
    try:
        with LibraryUninterrupted():
            for director in due:
                if director._t2d_why_closed is None:  # another's callback may have closed it
                    director._t2d_advance(dt)
                    stepped.append(director)
            if stepped:
                sweeper.step(stepped[-1]._t2d_running_nodes)
    finally:  # those before one that raised have had their step, and show it
        stepped = [each for each in stepped if each._t2d_why_closed is None]
        _send_together(stepped)
    for director in stepped:
        director._t2d_count_step()


def _await_turns(directors: list[Director]) -> list[Director]:
    """Returns those whose windows are open. A renderer is listened to once, and not for each of its clients."""
    due, heard = [], None
    for director in directors:
        stream, clock = director._t2d_stream, director._t2d_clock
        if stream.remote.host is heard and not (clock.fps or director._t2d_why_closed) and stream.is_quiet:
            director._t2d_measured_dt, director._t2d_waited = clock.tick(stream.sender), 0.0
        else:
            try:
                director.t2d_talk(director._t2d_await_turn)
            except WindowClosedError:
                continue
            heard = stream.remote.host
        due.append(director)
    return due


@uses_link
def _send_together(directors: list[Director]) -> None:
    start, alike = time.perf_counter(), defaultdict(list)  # text is set for one ratio at a time
    for director in directors:
        director._t2d_finish_scene()
        alike[director.t2d_state.pixel_ratio].append(director)
    rest = []
    for group in alike.values():
        sent = take_in_changes([each._t2d_stream for each in group], may_send=imposed.film is None)
        for director in group:
            if director._t2d_stream not in sent:
                director._t2d_collect()
                rest.append(director)
    collected = time.perf_counter()
    with contextlib.ExitStack() as afterwards:
        for host in {each._t2d_stream.remote.host for each in rest}:
            afterwards.enter_context(host.bundling())
        for director in rest:
            with contextlib.suppress(WindowClosedError):
                director._t2d_send()
    count = len(directors) or 1
    collecting, sending = (collected - start) / count, (time.perf_counter() - collected) / count
    for director in directors:
        director._t2d_seconds = director._t2d_waited, director._t2d_updated, collecting, sending
