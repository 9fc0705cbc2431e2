"""What runs on nodes, and in which order. docs/actions.md states that order for users."""

import contextlib
import inspect
from collections.abc import Generator

from logic_proc.animation.actions.action import SHORTEST_LAP, Action
from logic_proc.animation.actions.call import Script, Scripted
from logic_proc.animation.callbacks import Callback, FixedTimer, StepCallback, Timer, late_callbacks, step_callbacks
from logic_proc.animation.running import RunningNodes
from logic_proc.animation.running_action import RunningAction
from logic_proc.animation.tasks import Handle, tasks_of
from logic_proc.animation.tweener import tweener
from logic_proc.base import arguments
from logic_proc.store.interfaces import NodeInterface

_ticking: list[tuple[RunningNodes, float]] = []  # a callback may step another Director


def tick(running: RunningNodes, dt: float, late: bool = False) -> None:
    """Let `dt` seconds pass for the `running` nodes; or, once the cameras have moved, call their `late` callbacks."""
    if late and not late_callbacks:
        return
    if not (late or _ticking or tweener.has_work or step_callbacks):
        tweener.turn_to(running, dt)
        return
    call_step_callbacks = (late_callbacks if late else step_callbacks).snapshot(running)
    _ticking.append((running, dt))
    try:
        if not late:
            tweener.advance(running, dt)
        call_step_callbacks(dt)
        tweener.show_beginnings()
    finally:
        _ticking.pop()
        if _ticking:
            tweener.turn_to(*_ticking[-1])


def schedule(node: NodeInterface, callback: Callback, interval: float, fixed: bool, late: bool) -> Handle:
    arguments.function(callback, "schedule")
    if late and (fixed or arguments.length(interval, "interval")):
        raise ValueError("a late callback runs once every step, so it takes neither an interval nor fixed=True")
    if fixed:
        if arguments.length(interval, "interval") < SHORTEST_LAP:
            raise ValueError(f"a fixed step needs an interval of at least {SHORTEST_LAP:g} s, not {interval!r}")
        return FixedTimer(node, callback, float(interval), repeats=True).start()
    if arguments.length(interval, "interval") >= SHORTEST_LAP:
        return Timer(node, callback, float(interval), repeats=True).start()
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
