"""The settings of a particle effect. Each is a keyword and an attribute."""

import math
import numbers
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point, Vec2
from logic_proc.nodes.drawable import Anchored, AnchoredKeywords
from logic_proc.nodes.fields import Field, setting

Read = TypeVar("Read")
Span: TypeAlias = float | tuple[float, float]
Space: TypeAlias = Literal["world", "local"]
Motion: TypeAlias = Literal["gravity", "radius"]

MAX_PARTICLES = 2_000_000
MAX_PREWARM = 600
_LARGEST = 1e12  # products of two settings still fit float32


class EmitterKeywords(AnchoredKeywords, total=False):
    rate: float
    duration: float | None
    max_particles: int
    emitting: bool
    prewarm: float
    auto_remove: bool
    lifespan: Span
    angle: Span
    spread: Point
    start_size: Span
    end_size: Span | None
    aspect: float | None
    start_rotation: Span
    end_rotation: Span | None
    start_color: Color
    end_color: Color | None
    start_color_variance: Color
    end_color_variance: Color
    speed: Span
    gravity: Point
    radial_acceleration: Span
    tangential_acceleration: Span
    face_direction: bool
    start_radius: Span
    end_radius: Span | None
    orbit_speed: Span


def _number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} takes a number, not {value!r}")
    if not abs(float(value)) <= _LARGEST:
        raise ValueError(f"{name} must be finite and within {_LARGEST:g}, not {value!r}")
    return float(value)


def _amount(value: float, name: str) -> float:
    return arguments.length(_number(value, name), name)


def _vector(value: Point, name: str) -> Vec2:
    return Vec2(*(_number(part, name) for part in arguments.pair(value, name)))


def _span(value: Any, name: str) -> Span:
    try:
        return _number(value, name) if np.ndim(value) == 0 else _vector(value, name)[:]
    except TypeError:
        raise TypeError(f"{name} takes a number, or the two ends of a range, not {value!r}") from None


def _living_span(value: Span, name: str) -> Span:
    if np.max(span := _span(value, name)) <= 0:
        raise ValueError(f"no particle would live with a {name} of {value!r}")
    return span


def _seconds_or_endless(value: float | None, name: str) -> float | None:
    return None if value is None or value == math.inf else _amount(value, name)


def _head_start(value: float, name: str) -> float:
    if not 0 <= _number(value, name) <= MAX_PREWARM:
        raise ValueError(f"{name} must be from 0 to {MAX_PREWARM} seconds, not {value!r}")
    return float(value)


def _color(value: Color, name: str) -> tuple[int, ...]:
    return tuple(arguments.rgba_bytes(value))


def _variance(value: Color, name: str) -> tuple[int, ...]:
    return tuple(arguments.color_bytes(value).ljust(4, b"\0"))


def particle_count(value: int, name: str) -> int:
    return arguments.count(value, name, MAX_PARTICLES)


def _or_none(check: Callable[[Any, str], Read]) -> Callable[[Any, str], Read | None]:
    return lambda value, name: None if value is None else check(value, name)


def _only(motion: Motion, name: str, check: Callable[[Any, str], Read], doc: str) -> "Field[Read, Any]":
    """A setting that the other kind of emitter refuses, rather than ignores."""

    def write(node: "Emitter", value: Any) -> None:
        if node.t2d_motion != motion:
            raise ValueError(f"{name} is for {motion} emitters; the keyword start_radius makes a radius emitter")
        setattr(node, f"_t2d_{name}", check(value, name))
        node.t2d_changed()

    return Field(lambda node: getattr(node, f"_t2d_{name}"), write, doc)


class Emitter(Anchored):
    """A span is a number, or two between which each particle draws its own. Changes affect later particles."""

    t2d_motion: Motion = "gravity"

    _t2d_rate, _t2d_max_particles = 100.0, MAX_PARTICLES
    _t2d_duration: float | None = None
    rate: Field[float, float] = setting("rate", _amount, "Particles a second.")
    duration = setting("duration", _seconds_or_endless, "Seconds for which it emits; None is endless.")
    max_particles = setting("max_particles", particle_count, "While this many live, none is born.")

    _t2d_emitting, _t2d_prewarm, _t2d_auto_remove = True, 0.0, True
    emitting = setting("emitting", arguments.switch, "False holds the stream back, without ending the effect.")
    prewarm = setting("prewarm", _head_start, "Seconds that it has already run when it first appears.")
    auto_remove = setting("auto_remove", arguments.switch, "Whether it leaves its parent once it is `done`.")

    _t2d_lifespan, _t2d_angle, _t2d_spread = 1.0, (0.0, 360.0), Vec2(0.0, 0.0)
    lifespan = setting("lifespan", _living_span, "Span of seconds.")
    angle = setting("angle", _span, "Span of directions, in degrees anticlockwise from the right: 90 is up.")
    spread = setting("spread", _vector, "How far from the emitter particles are born, along x and along y.")

    _t2d_start_size, _t2d_end_size, _t2d_aspect = 16.0, None, None
    start_size = setting("start_size", _span, "Span of widths at birth, in pixels.")
    end_size = setting("end_size", _or_none(_span), "Span of widths at death; None keeps the first.")
    aspect = setting("aspect", _or_none(_amount), "Height over width, of all particles; None is the texture's.")

    _t2d_start_rotation, _t2d_end_rotation = 0.0, None
    start_rotation = setting("start_rotation", _span, "Span of clockwise degrees at birth.")
    end_rotation = setting("end_rotation", _or_none(_span), "The same at death; None keeps the first.")

    _t2d_start_color, _t2d_end_color = (255, 255, 255, 255), None
    _t2d_start_color_variance = _t2d_end_color_variance = (0, 0, 0, 0)
    start_color = setting("start_color", _color, "RGB or RGBA at birth.")
    end_color = setting("end_color", _or_none(_color), "RGB or RGBA at death; None keeps the first and fades out.")
    start_color_variance = setting("start_color_variance", _variance, "How far each channel strays, either way.")
    end_color_variance = setting("end_color_variance", _variance, "The same for `end_color`.")

    _t2d_speed, _t2d_gravity, _t2d_face_direction = 100.0, Vec2(0.0, 0.0), False
    _t2d_radial_acceleration = _t2d_tangential_acceleration = 0.0
    speed = _only("gravity", "speed", _span, "Span of pixels a second, at birth.")
    gravity = _only("gravity", "gravity", _vector, "Acceleration of all particles, along the axes of their space.")
    radial_acceleration = _only("gravity", "radial_acceleration", _span, "Span; away from where the emitter was.")
    tangential_acceleration = _only("gravity", "tangential_acceleration", _span, "Span; anticlockwise around it.")
    face_direction = _only("gravity", "face_direction", arguments.switch, "Turns each picture to its `angle`.")

    _t2d_start_radius, _t2d_end_radius, _t2d_orbit_speed = 0.0, None, 0.0
    start_radius = _only("radius", "start_radius", _span, "Span of distances from the emitter at birth.")
    end_radius = _only("radius", "end_radius", _or_none(_span), "The same at death; None keeps the first.")
    orbit_speed = _only("radius", "orbit_speed", _span, "Span of anticlockwise degrees a second.")
