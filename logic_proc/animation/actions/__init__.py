"""Actions: changes over time, as values that `Node.run` plays."""

from logic_proc.animation.actions.action import Action, Delay, Parallel, Sequence
from logic_proc.animation.actions.animate import Animate
from logic_proc.animation.actions.attribute import Tween
from logic_proc.animation.actions.call import Call
from logic_proc.animation.actions.tweens import (
    BezierBy,
    BezierTo,
    FadeBy,
    FadeIn,
    FadeOut,
    FadeTo,
    MoveBy,
    MoveTo,
    RotateBy,
    RotateTo,
    ScaleBy,
    ScaleTo,
    TintBy,
    TintTo,
)
from logic_proc.animation.easing import EASINGS
from logic_proc.animation.tasks import Handle

__all__ = [
    "EASINGS",
    "Action",
    "Animate",
    "BezierBy",
    "BezierTo",
    "Call",
    "Delay",
    "FadeBy",
    "FadeIn",
    "FadeOut",
    "FadeTo",
    "Handle",
    "MoveBy",
    "MoveTo",
    "Parallel",
    "RotateBy",
    "RotateTo",
    "ScaleBy",
    "ScaleTo",
    "Sequence",
    "TintBy",
    "TintTo",
    "Tween",
]
