"""What runs on nodes, and in which order. docs/actions.md states that order for users."""

import contextlib
import inspect
from collections.abc import Callable, Generator

from logic_proc.animation.actions.action import SHORTEST_LAP, Action
from logic_proc.animation.actions.call import Script, Scripted
from logic_proc.animation.callbacks import (
    Callback,
    FixedTimer,
    StepCallback,
    Timer,
    late_callbacks,
    late_calls,
    step_callbacks,
)
from logic_proc.animation.running import RunningNodes
from logic_proc.animation.running_action import RunningAction
from logic_proc.animation.tasks import Handle, tasks_of
from logic_proc.animation.tweener import tweener
from logic_proc.base import arguments
from logic_proc.store.interfaces import NodeInterface

_ticking: list[tuple[RunningNodes, float]] = []  # a callback may step another Director


def tick(running: RunningNodes, dt: float) -> None:
    """Let `dt` seconds pass for the `running` nodes."""
    if _ticking or tweener.has_work or step_callbacks:
        _tick(running, dt, tweener.advance, step_callbacks.snapshot(running))
    else:
        tweener.turn_to(running, dt)


def tick_late(running: RunningNodes, dt: float) -> None:
    """Once the cameras have moved, call their `late` callbacks."""
    if late_calls.waiting or late_callbacks:
        _tick(running, dt, late_calls.make, late_callbacks.snapshot(running))


def _tick(running: RunningNodes, dt: float, timed: Callable[[RunningNodes, float], None], each_step: Callback) -> None:
    _ticking.append((running, dt))
    try:
        timed(running, dt)
        each_step(dt)
        tweener.show_beginnings()
    finally:
        _ticking.pop()
        if _ticking:
            tweener.turn_to(*_ticking[-1])


def schedule(node: NodeInterface, callback: Callback, interval: float, fixed: bool, late: bool) -> Handle:
    arguments.function(callback, "schedule")
    if arguments.length(interval, "interval") >= SHORTEST_LAP:
        return (FixedTimer if fixed else Timer)(node, callback, float(interval), repeats=True, is_late=late).start()
    if fixed:
        raise ValueError(f"a fixed step needs an interval of at least {SHORTEST_LAP:g} s, not {interval!r}")
    task = StepCallback(node, callback)
    (late_callbacks if late else step_callbacks).add(task)
    return task.attach()


def schedule_once(node: NodeInterface, callback: Callback, delay: float) -> Handle:
    arguments.function(callback, "schedule_once")
    return Timer(node, callback, float(arguments.length(delay, "delay")), repeats=False).start()


def run(node: NodeInterface, action: Action | Script) -> Handle:
    if isinstance(action, Action):
        action.t2d_check(node)
        return RunningAction(node, action).start()
    if isinstance(action, Generator):
        return RunningAction(node, Scripted(action)).start()
    hint = "; call it to get one" if inspect.isgeneratorfunction(action) else ""
    raise TypeError(f"run takes an action or a generator, not {action!r}{hint}")


def stop_actions(node: NodeInterface) -> None:
    with contextlib.ExitStack() as each_in_turn:  # even if one generator's `finally` raises
        for task in reversed(tasks_of(node).values()):
            if isinstance(task, RunningAction):
                each_in_turn.callback(task.cancel)
