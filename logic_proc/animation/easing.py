"""Easings: curves from time to progress, both from 0 to 1. The named ones work on whole arrays."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from logic_proc.base import arguments

Curve: TypeAlias = Callable[[Any], Any]
Ease: TypeAlias = str | Callable[[float], float]

_OVERSHOOT = 1.70158  # takes "back" a tenth past its end


def _bounce(t: Any) -> Any:
    """Four parabolas, each a quarter as high as the next."""
    fall = (1 - t) * 2.75
    arcs = ((0.0, 1.0), (1.5, 1 / 4), (2.25, 1 / 16), (2.625, 1 / 64))
    return np.maximum.reduce([height - (fall - middle) ** 2 for middle, height in arcs])


_EASING_IN: dict[str, Curve] = {
    "sine": lambda t: 1 - np.cos(t * (np.pi / 2)),
    "quad": lambda t: t * t,
    "cubic": lambda t: t * t * t,
    "quart": lambda t: np.square(t * t),
    "quint": lambda t: np.square(t * t) * t,
    "expo": lambda t: np.exp2(10 * t - 10) * (t > 0),
    "circ": lambda t: 1 - np.sqrt(1 - t * t),
    "back": lambda t: t * t * ((_OVERSHOOT + 1) * t - _OVERSHOOT),
    "elastic": lambda t: np.exp2(10 * t - 10) * np.cos((t - 1) * (2 * np.pi / 0.3)) * (t > 0),
    "bounce": _bounce,
}


def _mirrored(curve: Curve) -> Curve:
    return lambda t: 1 - curve(1 - t)


def _both_ends(curve: Curve) -> Curve:
    def eased(t: Any) -> Any:
        half = curve(2 * np.minimum(t, 1 - t)) / 2
        return np.where(t < 0.5, half, 1 - half)

    return eased


_NAMED: dict[str, Curve] = {"linear": lambda t: t}
_OPPOSITES: dict[str, str] = {}
for _name, _curve in _EASING_IN.items():
    _NAMED |= {f"in_{_name}": _curve, f"out_{_name}": _mirrored(_curve), f"in_out_{_name}": _both_ends(_curve)}
    _OPPOSITES |= {f"in_{_name}": f"out_{_name}", f"out_{_name}": f"in_{_name}"}

EASINGS = tuple(_NAMED)
CURVES = tuple(_NAMED.values())
NUMBERS = {name: number for number, name in enumerate(EASINGS)}
CUSTOM = len(CURVES)


def checked(ease: Ease) -> Ease:
    if isinstance(ease, str):
        arguments.known_name(ease, _NAMED, "easing")
    elif not callable(ease):
        raise TypeError(f"ease takes a name, such as 'out_quad', or a function, not {ease!r}")
    return ease


def backwards(ease: Ease) -> Ease:
    """The easing that retraces this one."""
    return _OPPOSITES.get(ease, ease) if isinstance(ease, str) else _mirrored(ease)
