"""A fixture is a scene of some number of items. Its public methods are the operations."""

from collections.abc import Callable
from typing import ClassVar, TypeAlias

from benchmarks.scenarios.base import sprite_image
from tandem2d import Director, Node, Texture

#: What an operation may return: a function, which is not timed, that makes the scene ready for it again.
Undo: TypeAlias = Callable[[], object]


class Fixture:
    """An operation takes the frame's number, which counts from 1, and has its title as its docstring."""

    sizes: ClassVar[tuple[int, int, int]] = (100, 10_000, 1_000_000)
    sends: ClassVar[bool] = True  # whether its operations change the picture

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
