"""The user's own code inside an action: a function to call, or a generator that says what comes next."""

import numbers
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeAlias

from logic_proc.animation.actions.action import NEXT_STEP, SHORTEST_LAP, Action, Delay
from logic_proc.animation.running_action import Part, RunningAction
from logic_proc.animation.tweener import tweener
from logic_proc.base import arguments
from logic_proc.base.interrupts import call_interruptibly, interruptible

Script: TypeAlias = Generator[Any, Any, object] | Iterator[Any]


class Call(Action):
    """Calls `function(*args, **keywords)`, and takes no time."""

    _duration = 0.0

    def __init__(self, function: Callable[..., object], /, *args: Any, **keywords: Any) -> None:
        arguments.function(function, "Call")
        self._function, self._args, self._keywords = function, args, keywords

    @interruptible
    def t2d_start(self, runner: RunningAction) -> bool:
        self._function(*self._args, **self._keywords)
        return False


class Scripted:
    """Runs a generator. Unlike an action, it can run only once."""

    def __init__(self, generator: Generator[Any, Any, object]) -> None:
        self._generator = generator

    def t2d_start(self, runner: RunningAction) -> bool:
        return runner.push(_parts(self._generator, runner.node))


def _parts(generator: Generator[Any, Any, object], node: Callable[[], Any]) -> Iterator[Part]:
    """Not itself interruptible: its `finally` may run as a finaliser, where Python would drop the Ctrl-C."""
    try:
        wanted = call_interruptibly(next, generator)
        while True:
            if wanted is None:
                yield NEXT_STEP
            else:
                try:
                    action = _as_action(wanted, node())
                except (TypeError, ValueError, AttributeError) as error:
                    wanted = call_interruptibly(generator.throw, error)  # so that the traceback shows the user's yield
                    continue
                yield action
                if action.duration < SHORTEST_LAP:
                    yield NEXT_STEP
            wanted = call_interruptibly(generator.send, tweener.dt)
    except StopIteration:
        return
    finally:
        generator.close()


def _as_action(wanted: Any, node: Any) -> Action:
    if isinstance(wanted, Action):
        wanted.t2d_check(node)
        return wanted
    if isinstance(wanted, float | int | numbers.Real):
        return Delay(float(wanted))
    raise TypeError(f"a running generator yields seconds, an action or None, not {wanted!r}")
