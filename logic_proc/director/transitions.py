"""How one scene gives way to the next."""

from dataclasses import dataclass
from typing import Literal

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Vec2
from logic_proc.nodes.node import Node
from logic_proc.nodes.shapes import Rectangle

_DIRECTIONS = {"left": Vec2(-1, 0), "right": Vec2(1, 0), "up": Vec2(0, 1), "down": Vec2(0, -1)}


@dataclass(frozen=True)
class Transition:
    duration: float = 0.5

    def __post_init__(self) -> None:
        arguments.length(self.duration, "duration")

    def t2d_arrange(self, old: Node, new: Node, curtain: Rectangle, progress: float) -> None:
        """`old` and `new` each hold a whole screen, and `curtain` covers both."""
        raise NotImplementedError


@dataclass(frozen=True)
class Fade(Transition):
    """Fades the old scene to `color`, and the new one in from it."""

    color: Color = (0, 0, 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        arguments.color_bytes(self.color)

    def t2d_arrange(self, old: Node, new: Node, curtain: Rectangle, progress: float) -> None:
        old.visible, new.visible, curtain.visible = progress < 0.5, progress >= 0.5, True
        curtain.color, curtain.opacity = self.color, 255 * (1 - abs(2 * progress - 1))


@dataclass(frozen=True)
class Slide(Transition):
    """The new scene pushes the old one off the screen, toward `direction`."""

    direction: Literal["left", "right", "up", "down"] = "left"

    def __post_init__(self) -> None:
        super().__post_init__()
        arguments.choice(self.direction, "direction", tuple(_DIRECTIONS))

    def t2d_arrange(self, old: Node, new: Node, curtain: Rectangle, progress: float) -> None:
        (x, y), (width, height) = _DIRECTIONS[self.direction], curtain.size
        eased = progress * progress * (3 - 2 * progress)
        old.position = round(x * width * eased), round(y * height * eased)  # whole pixels stay sharp
        new.position = old.position - (x * width, y * height)
