"""A fixture is a scene of some number of items. Its public methods are the operations."""

import gc
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

from benchmarks.scenarios.base import scatter, sprite_image
from tandem2d import Director, Node, Texture

#: What an operation may return: a function, which is not timed, that makes the scene ready for it again.
Undo: TypeAlias = Callable[[], object]


class Fixture:
    """An operation takes the frame's number, which counts from 1, and has its title as its docstring."""

    sizes: ClassVar[tuple[int, int, int]] = (100, 10_000, 1_000_000)
    sends: ClassVar[bool] = True  # whether its operations change the picture
    builds_first: ClassVar[bool] = False  # whether an operation's first frame makes its nodes

    def __init__(self, director: Director, count: int) -> None:
        self.director, self.count = director, count
        self.root = director.scene.add(Node())
        self.textures = [Texture.from_array(sprite_image()) for _ in range(2)]

    @classmethod
    def operations(cls) -> dict[str, str]:
        """Titles by name."""
        own = vars(cls).items()
        return {name: str(method.__doc__) for name, method in own if callable(method) and not name.startswith("_")}

    def _close(self) -> None:
        """Remove what the fixture has made outside the Director."""


class OneKind(Fixture):
    """The scene holds only the nodes of the operation in hand, so that it does not pay for drawing the others'."""

    sizes, builds_first = (1, 100, 10_000), True
    _made_by: object = None

    def _all(self, make: Callable[[], Node]) -> list[Any]:
        if self._made_by is not make.__code__:
            self.root.detach()
            self.root, self._made_by = self.director.scene.add(Node()), make.__code__
            self._nodes = [self.root.add(make()) for _ in range(self.count)]
            gc.collect()  # else the last ones would be freed in a timed frame
            for node, place in zip(self._nodes, scatter(self.count).tolist(), strict=True):
                node.position = place
        return self._nodes
