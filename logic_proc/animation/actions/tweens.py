"""Actions that change a node's transform or colour gradually.

A `To` action sets its attribute outright, from `start` or else from wherever it finds it. A `By` action adds.
"""

import math
from typing import Any, Self

import numpy as np

from logic_proc.animation import channels, easing
from logic_proc.animation.actions.action import Action
from logic_proc.animation.channels import Channel
from logic_proc.animation.easing import Ease
from logic_proc.animation.tracks import UNSET, Segment
from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point

Numbers = tuple[float, ...]


def finite(value: Any, name: str, *counts: int) -> Numbers:
    """A number or several as a tuple, which must have one of `counts` as its length."""
    try:
        numbers = tuple(float(each + 0) for each in (value if hasattr(value, "__len__") else (value,)))
    except TypeError:
        numbers = ()
    if len(numbers) not in counts:
        wanted = " or ".join(map(str, counts))
        raise TypeError(f"{name} takes {'a number' if counts == (1,) else f'{wanted} numbers'}, not {value!r}")
    if not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name} must be finite, not {value!r}")
    return numbers


class Gradual(Action):
    def _define(
        self,
        channel: Channel,
        duration: float,
        ease: Ease,
        goal: Numbers,
        origin: Numbers = UNSET,
        controls: Numbers = UNSET,
    ) -> None:
        self._duration = float(arguments.length(duration, "duration"))
        self._segments = (Segment(channel.bit, self._duration, goal, origin, controls, easing.checked(ease)),)

    def _backwards(self, **changes: Any) -> Self:
        clone, segment = object.__new__(type(self)), self._segments[0]
        clone._duration = self._duration
        clone._segments = (segment._replace(ease=easing.backwards(segment.ease), **changes),)
        return clone


class To(Gradual):
    def _aim(self, channel: Channel, goal: Any, start: Any, duration: float, ease: Ease) -> None:
        origin = UNSET if start is None else self._numbers(start, channel)
        self._define(channel, duration, ease, self._numbers(goal, channel), origin)

    def _numbers(self, value: Any, channel: Channel) -> Numbers:
        name = type(self).__name__.lstrip("_")
        if channel is channels.TO["scale"]:
            return _both_axes(value, name)
        return finite(value, name, len(channel.fields))

    def reversed(self) -> Action:
        segment = self._segments[0]
        if math.isnan(segment.origin[0]):
            raise ValueError(f"{type(self).__name__} can be reversed only if it has a start= to go back to")
        first, second = segment.controls[:2], segment.controls[2:]
        return self._backwards(goal=segment.origin, origin=segment.goal, controls=second + first)


class _By(Gradual):
    def reversed(self) -> Self:
        return self._backwards(goal=tuple(-amount for amount in self._segments[0].goal))


def _both_axes(scale: float | Point, name: str) -> Numbers:
    return (finite(scale, name, 1, 2) * 2)[:2]


class MoveTo(To):
    """Moves to a point of the parent's space."""

    def __init__(self, position: Point, duration: float, *, ease: Ease = "linear", start: Point | None = None) -> None:
        self._aim(channels.TO["position"], position, start, duration, ease)


class MoveBy(_By):
    """Moves by (dx, dy) in the parent's space."""

    def __init__(self, offset: Point, duration: float, *, ease: Ease = "linear") -> None:
        self._define(channels.MOVE_BY, duration, ease, finite(offset, "MoveBy", 2))


class RotateTo(To):
    """Turns to an angle: through every degree between the two numbers, or with `shortest` by half a turn at most."""

    def __init__(
        self,
        angle: float,
        duration: float,
        *,
        ease: Ease = "linear",
        start: float | None = None,
        shortest: bool = False,
    ) -> None:
        self._aim(channels.NEAREST_TURN_TO if shortest else channels.TO["rotation"], angle, start, duration, ease)


class RotateBy(_By):
    """Turns clockwise by an angle in degrees."""

    def __init__(self, angle: float, duration: float, *, ease: Ease = "linear") -> None:
        self._define(channels.ROTATE_BY, duration, ease, finite(angle, "RotateBy", 1))


class ScaleTo(To):
    """Scales to one number, or one for each axis."""

    def __init__(
        self, scale: float | Point, duration: float, *, ease: Ease = "linear", start: float | Point | None = None
    ) -> None:
        self._aim(channels.TO["scale"], scale, start, duration, ease)


class ScaleBy(Gradual):
    """Multiplies the scale by one factor, or one for each axis."""

    def __init__(self, factor: float | Point, duration: float, *, ease: Ease = "linear") -> None:
        self._define(channels.SCALE_BY, duration, ease, _both_axes(factor, "ScaleBy"))

    def reversed(self) -> Self:
        if 0 in self._segments[0].goal:
            raise ValueError("ScaleBy cannot be reversed when a factor is 0")
        return self._backwards(goal=tuple(1 / factor for factor in self._segments[0].goal))


class FadeTo(To):
    """Fades to an opacity, 0-255."""

    def __init__(self, opacity: float, duration: float, *, ease: Ease = "linear", start: float | None = None) -> None:
        self._aim(channels.TO["opacity"], opacity, start, duration, ease)


class FadeBy(_By):
    """Adds to the opacity."""

    def __init__(self, amount: float, duration: float, *, ease: Ease = "linear") -> None:
        self._define(channels.FADE_BY, duration, ease, finite(amount, "FadeBy", 1))


class FadeIn(FadeTo):
    """Fades from 0 to 255."""

    def __init__(self, duration: float, *, ease: Ease = "linear") -> None:
        super().__init__(255, duration, ease=ease, start=0)

    def reversed(self) -> "FadeOut":
        return FadeOut(self._duration, ease=easing.backwards(self._segments[0].ease))


class FadeOut(FadeTo):
    """Fades from the present opacity to 0."""

    def __init__(self, duration: float, *, ease: Ease = "linear") -> None:
        super().__init__(0, duration, ease=ease)

    def reversed(self) -> FadeIn:
        return FadeIn(self._duration, ease=easing.backwards(self._segments[0].ease))


class TintTo(To):
    """Changes the colour. RGB leaves alpha as it is."""

    def __init__(self, color: Color, duration: float, *, ease: Ease = "linear", start: Color | None = None) -> None:
        goal = tuple(arguments.color_bytes(color))
        origin = None if start is None else tuple(arguments.rgba_bytes(start))[: len(goal)]
        self._aim(channels.RGB_TO if len(goal) == 3 else channels.RGBA_TO, goal, origin, duration, ease)


class TintBy(_By):
    """Adds three or four amounts, which may be negative, to the colour. Each channel stops at 0 and 255."""

    def __init__(self, amounts: Color, duration: float, *, ease: Ease = "linear") -> None:
        given = tuple(arguments.color_bytes(amounts)) if isinstance(amounts, str) else amounts
        goal = finite(given, "TintBy", 3, 4)
        if any(isinstance(amount, float | np.floating) for amount in given):
            arguments.warn_if_unit_range(max(map(abs, goal)))
        self._define(channels.RGB_BY if len(goal) == 3 else channels.RGBA_BY, duration, ease, goal)


class BezierTo(To):
    """Moves along a cubic Bézier curve, whose points are in the parent's space."""

    def __init__(
        self,
        control_1: Point,
        control_2: Point,
        end: Point,
        duration: float,
        *,
        ease: Ease = "linear",
        start: Point | None = None,
    ) -> None:
        first, second, goal = (finite(point, "BezierTo", 2) for point in (control_1, control_2, end))
        origin = UNSET if start is None else finite(start, "BezierTo", 2)
        self._define(channels.CURVE_TO, duration, ease, goal, origin, first + second)


class BezierBy(Gradual):
    """Moves along a cubic Bézier curve, whose points are offsets from where it begins."""

    def __init__(
        self, control_1: Point, control_2: Point, end: Point, duration: float, *, ease: Ease = "linear"
    ) -> None:
        first, second, goal = (finite(point, "BezierBy", 2) for point in (control_1, control_2, end))
        self._define(channels.CURVE_BY, duration, ease, goal, controls=first + second)

    def reversed(self) -> Self:
        (x, y), (x1, y1, x2, y2) = self._segments[0].goal, self._segments[0].controls
        return self._backwards(goal=(-x, -y), controls=(x2 - x, y2 - y, x1 - x, y1 - y))
