"""What runs on nodes, and in which order. docs/actions.md states that order for users."""

import inspect
import weakref
from collections.abc import Generator
from typing import Any

from logic_proc import arguments
from logic_proc.actions.action import SHORTEST_LAP, Action
from logic_proc.actions.call import Script, Scripted
from logic_proc.scheduling.callbacks import Callback, FixedTimer, StepCallback, Timer, step_callbacks
from logic_proc.scheduling.player import Waiter, player
from logic_proc.scheduling.running import running
from logic_proc.scheduling.strands import Strand
from logic_proc.scheduling.tasks import Handle, tasks_of

_starting: weakref.WeakValueDictionary[int, Waiter] = weakref.WeakValueDictionary()


def tick(root: int, dt: float) -> None:
    """Let `dt` seconds pass for the running nodes under the slot `root`."""
    running.set_root(root)
    call_step_callbacks = step_callbacks.snapshot()
    _begin_new_tasks()
    player.advance(dt)
    call_step_callbacks(dt)
    # What this step started shows its first state in this frame. Only one pass, so that a task which starts
    # another cannot hold the step for ever.
    _begin_new_tasks()
    player.catch_up()


def _begin_new_tasks() -> None:
    if _starting:
        tasks = list(_starting.values())
        _starting.clear()
        for task in tasks:
            if not task.done:
                task.begin()


def schedule(node: Any, callback: Callback, interval: float, fixed: bool) -> Handle:
    _check_callback(callback)
    if fixed:
        if arguments.length(interval, "interval") < SHORTEST_LAP:
            raise ValueError(f"a fixed step needs an interval of at least {SHORTEST_LAP:g} s, not {interval!r}")
        return _start(FixedTimer(node, callback, float(interval), repeats=True))
    if arguments.length(interval, "interval") >= SHORTEST_LAP:
        return _start(Timer(node, callback, float(interval), repeats=True))
    task = StepCallback(node, callback)
    step_callbacks.add(task)
    return task.attach()


def schedule_once(node: Any, callback: Callback, delay: float) -> Handle:
    _check_callback(callback)
    return _start(Timer(node, callback, float(arguments.length(delay, "delay")), repeats=False))


def run(node: Any, action: Action | Script) -> Handle:
    if isinstance(action, Action):
        action._check(node)
        return _start(Strand(node, action))
    if isinstance(action, Generator):
        return _start(Strand(node, Scripted(action)))
    hint = "; call it to get one" if inspect.isgeneratorfunction(action) else ""
    raise TypeError(f"run takes an action or a generator, not {action!r}{hint}")


def stop_actions(node: Any) -> None:
    for task in list(tasks_of(node).values()):
        if isinstance(task, Strand):
            task.cancel()


def _start(task: Waiter) -> Handle:
    _starting[task.number] = task
    return task.attach()


def _check_callback(callback: Callback) -> None:
    if not callable(callback):
        raise TypeError(f"only a function of dt can be scheduled, not {callback!r}")
    if inspect.isgeneratorfunction(callback) or inspect.iscoroutinefunction(callback):
        raise TypeError(f"calling {callback!r} would not run its body; pass a generator to run() instead")
