"""How widgets, which are a layer above and load on first use, get each event before the game does."""

from collections.abc import Callable
from typing import ClassVar

from logic_proc.animation.running import RunningNodes
from logic_proc.events.event import Event
from logic_proc.input.state import Input
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene


class Claimant:
    """One for each Director. This one claims nothing; the first widget puts a subclass in `kind`."""

    kind: ClassVar["type[Claimant] | None"] = None

    def __init__(self, input: Input, current_scene: Callable[[], Scene], running: RunningNodes) -> None:
        self.input, self.current_scene, self.running = input, current_scene, running
        self.pointer_scope: Node | None = None  # the scope of a move to where the pointer is now
        self.takes_keys = self.takes_gamepads = False  # all of them, so that the game must let go of those it holds

    def claim(self, event: Event) -> Node | None:
        """The event's scope: only that node and those below it hear of it. None leaves it to the game."""
        return None

    def act(self) -> None:
        """Do what the claimed event calls for. This runs the game's callbacks, and so may raise."""

    def advance(self, dt: float) -> None:
        """After a step's events, with the unscaled time."""

    def finish_step(self) -> None:
        """After the game's callbacks, and before the frame is built."""
