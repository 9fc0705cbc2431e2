"""The user's own code inside an action: a function to call, or a generator that says what comes next."""

import numbers
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeAlias

from logic_proc.animation.actions.action import NEXT_STEP, SHORTEST_LAP, Action, Delay
from logic_proc.animation.running_action import Part, Strand
from logic_proc.animation.tweener import player
from logic_proc.base import arguments

Script: TypeAlias = Generator[Any, Any, object] | Iterator[Any]


class Call(Action):
    """Calls `function(*args, **keywords)`, and takes no time."""

    _duration = 0.0

    def __init__(self, function: Callable[..., object], /, *args: Any, **keywords: Any) -> None:
        arguments.function(function, "Call")
        self._function, self._args, self._keywords = function, args, keywords

    def _start(self, strand: Strand) -> bool:
        self._function(*self._args, **self._keywords)
        return False


class Scripted:
    """Runs a generator. Unlike an action, it can run only once."""

    def __init__(self, generator: Generator[Any, Any, object]) -> None:
        self._generator = generator

    def _start(self, strand: Strand) -> bool:
        return strand.push(_parts(self._generator, strand.node))


def _parts(generator: Generator[Any, Any, object], node: Callable[[], Any]) -> Iterator[Part]:
    try:
        wanted = next(generator)
        while True:
            if wanted is None:
                yield NEXT_STEP
            else:
                try:
                    action = _as_action(wanted, node())
                except (TypeError, ValueError, AttributeError) as error:
                    wanted = generator.throw(error)  # so that the traceback shows the user's yield
                    continue
                yield action
                if action._duration < SHORTEST_LAP:
                    yield NEXT_STEP
            wanted = generator.send(player.dt)
    except StopIteration:
        return
    finally:
        generator.close()


def _as_action(wanted: Any, node: Any) -> Action:
    if isinstance(wanted, Action):
        wanted._check(node)
        return wanted
    if isinstance(wanted, float | int | numbers.Real):
        return Delay(float(wanted))
    raise TypeError(f"a running generator yields seconds, an action or None, not {wanted!r}")
