"""Animate: a sprite's textures in turn."""

import math
import os
from collections.abc import Iterable
from typing import Any

from logic_proc.animation import channels
from logic_proc.animation.actions.action import Action
from logic_proc.animation.tracks import Segment
from logic_proc.base import arguments
from logic_proc.resources.texture import Texture, TextureSource, as_texture


class Animate(Action):
    """Shows each texture for `1 / fps` seconds (12 a second unless told), or for its own of `durations`.

    The last one stays when it ends.
    """

    def __init__(
        self,
        textures: "Iterable[TextureSource]",
        fps: float | None = None,
        *,
        durations: Iterable[float] | None = None,
    ) -> None:
        if isinstance(textures, str | os.PathLike | Texture):
            raise TypeError(f"Animate takes a list of textures, not the single {textures!r}")
        self._textures = tuple(map(as_texture, textures))
        if not self._textures:
            raise ValueError("Animate needs at least one texture")
        if durations is None:
            durations = [1 / arguments.positive(12 if fps is None else fps, "fps")] * len(self._textures)
        elif fps is not None:
            raise TypeError("Animate takes fps or durations, not both")
        self._durations = tuple(float(arguments.length(each, "a frame's duration")) for each in durations)
        if len(self._durations) != len(self._textures):
            raise ValueError(f"Animate got {len(self._textures)} textures and {len(self._durations)} durations")
        self._duration = math.fsum(self._durations)
        self._segments = tuple(
            Segment(channels.FRAMES.bit, duration, (texture.t2d_id,))
            for texture, duration in zip(self._textures, self._durations, strict=True)
        )

    @property
    def textures(self) -> tuple[Texture, ...]:
        return self._textures

    @property
    def durations(self) -> tuple[float, ...]:
        return self._durations

    def reversed(self) -> "Animate":
        return Animate(self._textures[::-1], durations=self._durations[::-1])

    def t2d_check(self, node: Any) -> None:
        if not hasattr(node, "t2d_hold_texture"):
            raise TypeError(f"only a Sprite can run Animate, not {node!r}")
