"""Scene: the root of a world, with its camera and its overlay."""

from typing import Any, NoReturn, Unpack

from logic_proc.nodes.camera import Camera
from logic_proc.nodes.groups import Group, Materials
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.store.process import process


class Overlay(Group):
    _t2d_can_be_child = False
    t2d_screen: Node  # its row names this as its parent, even after the scene has gone


class SceneKeywords(NodeKeywords, total=False):
    material: Materials


class Scene(Node):
    """Children of the scene are seen through `.camera`. Children of `.overlay` are not, and draw last."""

    _t2d_can_be_child = False
    t2d_is_scene = True

    def __init__(self, **attributes: Unpack[SceneKeywords]) -> None:
        # The rows hang as screen > (lens > view > scene), overlay. To users, scene and overlay are roots.
        self.t2d_screen, self.t2d_eye, self._t2d_overlay = Node(), Group(), Overlay()
        lens = self.t2d_screen.add(Node())
        lens.add(self.t2d_eye).t2d_configure(backdrop=True)
        self.t2d_hang_from(self.t2d_eye.t2d_slot)
        self._t2d_overlay.t2d_hang_from(self.t2d_screen.t2d_slot)
        self._t2d_overlay.t2d_screen = self.t2d_screen
        self._t2d_camera = Camera(lens, self.t2d_eye)
        if process.director is not None:
            self._t2d_camera.t2d_fit(process.director.size)
        super().__init__(**attributes)  # type: ignore[misc]

    @property
    def camera(self) -> Camera:
        return self._t2d_camera

    @property
    def overlay(self) -> Group:
        return self._t2d_overlay

    @property
    def material(self) -> Materials:
        """Post-effects on the world and the background, as a Group's. The overlay is left as it is."""
        return self.t2d_eye.material

    @material.setter
    def material(self, value: Materials) -> None:
        self.t2d_eye.material = value

    def on_enter(self) -> None:
        """Override this: the scene has become the running one, also by the pop of one above it."""

    def on_exit(self) -> None:
        """Override this: the scene has been replaced, popped, or covered by a push."""

    def _t2d_blank_clone(self, *_: Any) -> NoReturn:
        raise TypeError("a Scene cannot be copied; copy its children")


def world_root(node: Node) -> Node:
    """The top of its tree, or the target that it draws into."""
    return next(each for each in node.t2d_lineage() if each.t2d_parent is None or each.t2d_is_own_world)


def camera_over(node: Node) -> Camera | None:
    """The scene's camera through which the node is seen. An overlay, a target and a detached node have none."""
    root = world_root(node)
    return root.camera if isinstance(root, Scene) else None
