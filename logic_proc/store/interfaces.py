"""What one part of the library may ask of another's objects.

Users subclass nodes, materials and the Director, so every undocumented name on those has a reserved prefix:
`t2d_` for the members declared here, and `_t2d_` for what is private to a class's module and its subclasses.
A few kinds of node add a `t2d_` member for their own package, such as a label's for the typesetter.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine, Point, Rect
from shm.protocol.wire import Command


class NodeInterface(Protocol):
    """Every node. The scheduler keeps `t2d_tasks` in its `__dict__`, and input `t2d_listeners`, once it has any."""

    t2d_slot: int
    """Its row in the node table."""
    t2d_is_own_world: ClassVar[bool]
    """Whether its children are placed in a space of its own, as a render target's are."""

    @property
    def t2d_parent(self) -> "NodeInterface | None": ...

    @property
    def t2d_first_child(self) -> "NodeInterface | None": ...

    def t2d_lineage(self) -> Iterator["NodeInterface"]:
        """The node, then its ancestors."""

    def t2d_hang_from(self, parent_slot: int) -> None:
        """Set the parent in the node table alone, where the renderer sees it and users do not."""

    def t2d_local_transform(self) -> Affine: ...

    def t2d_world_transform(self) -> Affine: ...

    def t2d_local_bounds(self) -> Rect | None:
        """The rectangle of its own picture, if it has one."""

    def t2d_contains(self, point: Point) -> bool:
        """Whether a point of its own space is on its own picture."""

    def t2d_overrides(self, name: str) -> bool:
        """Whether its class replaces this field of Node, so that writing the table would bypass the user's code."""


class Flushable(Protocol):
    """Anything that puts off writing to the tables until a frame is collected."""

    def t2d_flush(self) -> bool:
        """Write this object's state to the tables. Returns whether to be asked again at the next step."""


class Presentable(Protocol):
    """What changes its nodes once a step. A flush would not do, as a restart collects the same frame again."""

    t2d_slot: int

    def t2d_present(self, screen_height: int, is_running: Callable[[int], bool]) -> None:
        """After the step's callbacks, and before its frame is collected. `is_running` takes a slot."""


class ResourceInterface(Protocol):
    """What the renderer holds by id and is not a node. A Texture adds `t2d_image` and `t2d_rect`."""

    t2d_command: ClassVar[str]
    """The wire command that defines it."""
    t2d_id: int

    def t2d_fields(self) -> dict[str, Any]: ...

    def t2d_definition(self) -> Command:
        """All of it, as it is now. Later changes do not reach the command."""

    def t2d_commands(self, is_defined: bool) -> list[Command]:
        """What the renderer lacks of it. They hold until `t2d_sent`, or until this is called again."""

    def t2d_sent(self) -> None: ...

    def t2d_changed(self) -> None:
        """Have the next frame define it again."""


@dataclass(eq=False)
class DirectorState:
    """The part of a Director that the layers beneath it need in order to build its frames."""

    root: int = 0
    """The slot of the node at the top of its screen."""
    pixel_ratio: float = 1.0
    """Real pixels to a logical one, in its window."""
    interpolates: bool = False
    """Whether its renderer blends between frames."""
    covered: tuple[int, ...] = ()
    """The slots at the top of the scenes that wait beneath the running one."""
    size: tuple[int, int] = (1, 1)

    def __deepcopy__(self, memo: dict[int, Any]) -> "DirectorState":
        return self


class TargetInterface(Protocol):
    """A node that paints its children into an image."""

    t2d_slot: int
    t2d_owner: DirectorState | None
    """The Director that paints it: the one whose scene it is in, or else was in, first showed it or was made beside."""
    t2d_is_claimed: bool
    """Whether a Director has shown its picture."""

    @property
    def t2d_image(self) -> ResourceInterface: ...


class DirectorInterface(Protocol):
    t2d_state: DirectorState

    @property
    def pixel_snap(self) -> bool: ...

    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def stats(self) -> Any: ...

    def call_soon(self, fn: Callable[[], object]) -> None: ...

    def close(self) -> None: ...

    def t2d_holds(self, resource: ResourceInterface) -> bool:
        """Whether its renderer has been given it, or is about to be."""

    def t2d_capture(self, target: ResourceInterface | None) -> NDArray[np.uint8]:
        """The pixels of a target's image, or of the screen, as of the last step."""
