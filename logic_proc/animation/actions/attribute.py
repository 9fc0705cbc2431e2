"""Tween: a gradual change of any attribute, of any object."""

import functools
import math
from collections.abc import Callable, MutableMapping
from typing import Any

import numpy as np

from logic_proc.animation import channels, easing
from logic_proc.animation.actions.action import Action
from logic_proc.animation.actions.tweens import To
from logic_proc.animation.easing import Ease
from logic_proc.animation.running_action import RunningAction
from logic_proc.animation.tracks import Segment, Track
from logic_proc.base import arguments
from logic_proc.base.geometry import Vec2
from logic_proc.store.interfaces import NodeInterface

_COLOR_NAMES = ("color", "color_variance", "background")  # how the names of colour attributes end
_BISECTIONS = 30


class _Tween(To):
    """A Tween of one of the fields that the node table holds."""

    def __init__(self, channel: channels.Channel, goal: Any, start: Any, duration: float, ease: Ease) -> None:
        self._aim(channel, goal, start, duration, ease)


class Tween(Action):
    """Takes an attribute that holds a number, or several, to `to`.

    It is the running node's own unless there is a `target`. Of a mapping, such as a material's uniforms, it is a key.
    """

    def __init__(
        self,
        attribute: str,
        to: Any,
        duration: float,
        *,
        ease: Ease = "linear",
        start: Any = None,
        target: object = None,
    ) -> None:
        if not isinstance(attribute, str):
            raise TypeError(f"Tween takes the name of an attribute first, not {attribute!r}; an object goes in target=")
        self._attribute, self._target, self._ease = attribute, target, easing.checked(ease)
        self._duration = float(arguments.length(duration, "duration"))
        self._is_color = attribute.endswith(_COLOR_NAMES)
        self._goal = self._checked(to)
        self._origin = None if start is None else self._checked(start)

    def reversed(self) -> "Tween":
        if self._origin is None:
            raise ValueError("Tween can be reversed only if it has a start= to go back to")
        ease = easing.backwards(self._ease)
        return Tween(self._attribute, self._origin, self._duration, ease=ease, start=self._goal, target=self._target)

    def _checked(self, value: Any) -> Any:
        """A plain number, or a tuple of them."""
        if isinstance(value, str) and self._is_color and not isinstance(self._target, MutableMapping):
            return tuple(arguments.color_bytes(value))
        numbers = np.asarray(value)
        if numbers.dtype.kind not in "uif" or numbers.ndim > 1:
            raise TypeError(f"a Tween of {self._attribute!r} takes a number or a tuple of numbers, not {value!r}")
        if not np.isfinite(numbers).all():
            raise ValueError(f"a Tween of {self._attribute!r} takes finite numbers, not {value!r}")
        return tuple(numbers.tolist()) if numbers.ndim else numbers.item()

    def _read(self, node: Any) -> Any:
        target = node if self._target is None else self._target
        if not isinstance(target, MutableMapping):
            return getattr(target, self._attribute)
        if self._attribute not in target:
            raise ValueError(f"the Tween's target has no key {self._attribute!r}, only {list(target)}")
        return target[self._attribute]

    def t2d_check(self, node: Any) -> None:
        if self._is_on_table(node):
            self._on_table.t2d_check(node)
        elif self._origin is None or not isinstance(self._target, MutableMapping):
            self._read(node)

    def _is_on_table(self, node: NodeInterface) -> bool:
        return self._target is None and self._attribute in channels.TO and not node.t2d_overrides(self._attribute)

    @functools.cached_property
    def _track(self) -> Track:
        return Track([Segment(channels.ATTRIBUTE.bit, self._duration, ease=self._ease)])

    @functools.cached_property
    def _on_table(self) -> To:
        return _Tween(channels.TO[self._attribute], self._goal, self._origin, self._duration, self._ease)

    def t2d_start(self, runner: RunningAction) -> bool:
        node, name = runner.node(), self._attribute
        if node is not None and self._is_on_table(node):
            return self._on_table.t2d_start(runner)
        origin = self._checked(self._read(node)) if self._origin is None else self._origin
        if self._is_color and isinstance(origin, tuple) and isinstance(self._goal, tuple):
            origin = (*origin, 255)[: len(self._goal)]  # one may be RGB and the other RGBA
        try:
            origin, goal = (each.tolist() for each in np.broadcast_arrays(origin, self._goal))
        except ValueError:
            raise ValueError(f"a Tween cannot take {name!r} from {origin!r} to {self._goal!r}") from None
        is_bytes = self._is_color and _is_built_in(node if self._target is None else self._target, name)
        return runner.play(self._track, writer=functools.partial(self._write, origin, goal, is_bytes))

    def _write(self, origin: Any, goal: Any, is_bytes: bool, node: Any, progress: float) -> None:
        if not isinstance(goal, list):
            value: Any = _between(origin, goal, progress)
        else:
            value = [_between(*ends, progress) for ends in zip(origin, goal, strict=True)]
            if self._is_color and len(value) > 2:
                value = [min(max(channel, 0), 255) for channel in value]  # an easing may overshoot
                if is_bytes and progress != 1:
                    value = list(map(round, value))  # or the last of a fade would look like a colour in 0..1
        target = node if self._target is None else self._target
        try:
            self._assign(target, value)
        except ValueError:
            if 0 <= progress <= 1:
                raise
            _stop_at_bounds(functools.partial(self._assign, target), goal if progress > 1 else origin, value)

    def _assign(self, target: Any, value: Any) -> None:
        if type(value) is list:
            value = Vec2(*value) if len(value) == 2 else tuple(value)
        if isinstance(target, MutableMapping):
            target[self._attribute] = value
        else:
            setattr(target, self._attribute, value)


def _is_built_in(target: object, name: str) -> bool:
    """Whether the attribute is one of the library's own."""
    return any(name in vars(cls) and cls.__module__.startswith("logic_proc.") for cls in type(target).__mro__)


def _stop_at_bounds(assign: Callable[[Any], None], end: Any, overshot: Any) -> None:
    """Takes each number from the tween's `end` as far toward `overshot` as the attribute's setter allows.

    The setter alone knows its bounds, so this serves every attribute, a user's included.
    """
    is_several = isinstance(end, list)
    reached = list(end) if is_several else [end]

    def accepts(lane: int, number: float) -> bool:
        trial = [*reached[:lane], number, *reached[lane + 1 :]]
        try:
            assign(trial if is_several else number)
        except ValueError:
            return False
        reached[lane] = number
        return True

    assign(end)  # if even this is refused, the easing is not to blame
    for lane, beyond in enumerate(overshot if is_several else [overshot]):
        if accepts(lane, beyond):
            continue
        if beyond < 0 <= reached[lane] and accepts(lane, 0.0) and not accepts(lane, -math.ulp(1.0)):
            continue  # the usual bound, met exactly
        for _ in range(_BISECTIONS):
            middle = (reached[lane] + beyond) / 2
            if not accepts(lane, middle):
                beyond = middle


def _between(origin: float, goal: float, progress: float) -> float:
    return goal if progress == 1 else origin + (goal - origin) * progress
