"""Action, and the actions that are made of others."""

import functools
import itertools
import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any, Self

from logic_proc.animation import channels
from logic_proc.animation.running_action import Part, RunningAction
from logic_proc.animation.tracks import Segment, Track
from logic_proc.animation.tweener import tweener
from logic_proc.base import arguments

SHORTEST_LAP = 1e-4  # an endless loop of anything shorter goes round once a step
_LONGEST_UNROLLED = 256
_INSTANT_LAPS_A_STEP = 1000


class Action:
    """A change over time. It is an immutable value, which any number of nodes can run at once."""

    _duration: float
    _segments: tuple[Segment, ...] = ()  # the whole action, if it can play with no Python between its parts
    _textures: tuple[Any, ...] = ()

    @property
    def duration(self) -> float:
        """In seconds; infinite if it never ends."""
        return self._duration

    def repeat(self, times: int) -> "Action":
        """This action `times` times in a row."""
        if operator.index(times) < 0:
            raise ValueError(f"times must be zero or more, not {times}")
        return self._looped(int(times)) if times else Sequence()

    def forever(self) -> "Action":
        """This action again and again, until it is cancelled."""
        return self._looped(math.inf)

    def _looped(self, times: float) -> "Action":
        return _Repeat(self, times)

    def reversed(self) -> "Action":
        """This action played backwards, easing included."""
        return self

    def __add__(self, other: "Action") -> "Sequence":
        return Sequence(self, other) if isinstance(other, Action) else NotImplemented

    def __or__(self, other: "Action") -> "Parallel":
        return Parallel(self, other) if isinstance(other, Action) else NotImplemented

    def __repr__(self) -> str:
        return f"<{type(self).__name__.lstrip('_')} of {self._duration:g} s>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_track"}

    @functools.cached_property
    def _track(self) -> Track:
        return Track(self._segments, self._textures)

    def t2d_check(self, node: Any) -> None:
        """Raise if `node` cannot run this."""

    def t2d_start(self, runner: RunningAction) -> bool:
        return runner.play(self._track)


class NextStep:
    def t2d_start(self, runner: RunningAction) -> bool:
        tweener.wait_a_step(runner)
        return True


NEXT_STEP = NextStep()


class Delay(Action):
    """Waits."""

    def __init__(self, duration: float) -> None:
        self._duration = float(arguments.length(duration, "duration"))
        self._segments = (Segment(channels.WAIT, self._duration),)

    def t2d_start(self, runner: RunningAction) -> bool:
        if self._duration:
            tweener.wait(runner, self._duration, runner.late)
        return bool(self._duration)


class _Several(Action):
    def __init__(self, actions: Iterable[Action]) -> None:
        flat: list[Action] = []
        for action in actions:
            if not isinstance(action, Action):
                hint = "; wrap a function in Call" if callable(action) else ""
                raise TypeError(f"{type(self).__name__} takes actions, one an argument, not {action!r}{hint}")
            flat += action._actions if isinstance(action, _Several) and type(action) is type(self) else [action]
        self._actions: tuple[Action, ...] = tuple(flat)

    def t2d_check(self, node: Any) -> None:
        for action in self._actions:
            action.t2d_check(node)


class Sequence(_Several):
    """One action after another; also written `a + b`. Time that one leaves over goes to the next."""

    def __init__(self, *actions: Action) -> None:
        super().__init__(actions)
        self._duration = math.fsum(action._duration for action in self._actions)
        if all(action._segments for action in self._actions):
            self._segments = tuple(segment for action in self._actions for segment in action._segments)
            self._textures = tuple(texture for action in self._actions for texture in action._textures)

    def reversed(self) -> "Sequence":
        return Sequence(*(action.reversed() for action in self._actions[::-1]))

    def t2d_start(self, runner: RunningAction) -> bool:
        return runner.play(self._track) if self._segments else runner.push(self._actions)


class Parallel(_Several):
    """Several actions at once, until the longest ends; also written `a | b`."""

    def __init__(self, *actions: Action) -> None:
        super().__init__(actions)
        self._duration = max((action._duration for action in self._actions), default=0.0)

    def reversed(self) -> "Parallel":
        if self._duration == math.inf:
            return Parallel(*(action.reversed() for action in self._actions))
        return Parallel(*(self._slack(action) + action.reversed() for action in self._actions))

    def _looped(self, times: float) -> Action:
        if self._duration < SHORTEST_LAP or not all(action._segments for action in self._actions):
            return _Repeat(self, times)
        # Branches of one length stay together by themselves, so they need not meet in Python after each lap.
        return Parallel(*(_Repeat(action + self._slack(action), times) for action in self._actions))

    def _slack(self, action: Action) -> Action:
        return Delay(self._duration - action._duration) if action._duration < self._duration else Sequence()

    def t2d_start(self, runner: RunningAction) -> bool:
        return runner.fork(self._actions)


class _Repeat(Action):
    def __init__(self, action: Action, times: float) -> None:
        self._action, self._times = action, times
        self._duration = math.inf if times == math.inf else action._duration * times
        if action._segments and len(action._segments) * times <= _LONGEST_UNROLLED:
            self._segments, self._textures = action._segments * int(times), action._textures

    def reversed(self) -> Action:
        return _Repeat(self._action.reversed(), self._times)

    def t2d_check(self, node: Any) -> None:
        self._action.t2d_check(node)

    def t2d_start(self, runner: RunningAction) -> bool:
        action = self._action
        if self._times == math.inf and action._duration < SHORTEST_LAP:
            return runner.push(itertools.cycle((action, NEXT_STEP)))
        if self._times > _INSTANT_LAPS_A_STEP and action._duration * _INSTANT_LAPS_A_STEP < SHORTEST_LAP:
            return runner.push(self._spread_over_steps())
        if action._segments:
            return runner.play(action._track, self._times)
        if self._times == math.inf:
            return runner.push(itertools.repeat(action))
        return runner.push(itertools.repeat(action, int(self._times)))

    def _spread_over_steps(self) -> Iterator[Part]:
        for lap in range(int(self._times)):
            if lap and not lap % _INSTANT_LAPS_A_STEP:
                yield NEXT_STEP
            yield self._action
