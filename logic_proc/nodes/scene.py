"""Scene: the root of a world, with its camera and its overlay."""

from typing import Any, NoReturn, Unpack

from logic_proc import stage
from logic_proc.nodes.camera import Camera
from logic_proc.nodes.groups import Group, Materials
from logic_proc.nodes.node import Node, NodeKeywords


class _Overlay(Group):
    _can_be_child = False


class SceneKeywords(NodeKeywords, total=False):
    material: Materials


class Scene(Node):
    """Children of the scene are seen through `.camera`. Children of `.overlay` are not, and draw last."""

    _can_be_child = False
    _is_scene = True

    def __init__(self, **attributes: Unpack[SceneKeywords]) -> None:
        # The rows hang as screen > (lens > view > scene), overlay. To users, scene and overlay are roots.
        self._screen, self._view, self._overlay = Node(), Group(), _Overlay()
        lens = self._screen.add(Node())
        lens.add(self._view)._configure(backdrop=True)
        self._hang_from(self._view._slot)
        self._overlay._hang_from(self._screen._slot)
        self._camera = Camera(lens, self._view)
        if stage.director is not None:
            self._camera._fit(stage.director.size)
        super().__init__(**attributes)  # type: ignore[misc]

    @property
    def camera(self) -> Camera:
        return self._camera

    @property
    def overlay(self) -> Group:
        return self._overlay

    @property
    def material(self) -> Materials:
        """Post-effects on the world and the background, as a Group's. The overlay is left as it is."""
        return self._view.material

    @material.setter
    def material(self, value: Materials) -> None:
        self._view.material = value

    def on_enter(self) -> None:
        """Override this: the scene has become the running one, also by the pop of one above it."""

    def on_exit(self) -> None:
        """Override this: the scene has been replaced, popped, or covered by a push."""

    def _blank_twin(self, *_: Any) -> NoReturn:
        raise TypeError("a Scene cannot be copied; copy its children")


def camera_over(node: Node) -> Camera | None:
    """The camera through which the node is seen. An overlay, a target and a detached node have none."""
    root = next(each for each in node._lineage() if each._parent is None or each._is_own_world)
    return root.camera if isinstance(root, Scene) else None
