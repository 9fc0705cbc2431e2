"""The base of textures, materials and all else that the renderer holds by id and that is not a node."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, Self

from logic_proc.store.process import registry
from shm.protocol.wire import Command


class Resource:
    t2d_command: ClassVar[str]
    t2d_id = 0

    def __init__(self) -> None:
        """Call this last, once `t2d_fields` would work."""
        self.t2d_id = registry.add(self)

    def t2d_fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def t2d_definition(self) -> Command:
        return Command(self.t2d_command, self.t2d_id, self.t2d_fields())

    def t2d_commands(self, is_defined: bool) -> list[Command]:
        return [self.t2d_definition()]

    def t2d_sent(self) -> None:
        pass

    def t2d_changed(self) -> None:
        registry.changed.add(self.t2d_id)

    def _t2d_change_notice(self) -> Callable[[], None]:
        """`t2d_changed` without a reference to this object, for its parts to hold."""
        return functools.partial(registry.changed.add, self.t2d_id)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __del__(self, queue_release: Callable[[int], None] = registry.released.append) -> None:
        if self.t2d_id:  # `queue_release` is bound early, as module globals may be gone when a finaliser runs
            queue_release(self.t2d_id)
