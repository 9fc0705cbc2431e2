"""Plate: the nodes that draw one Look over a rectangle."""

from typing import Any, Self

from logic_proc.base.geometry import Rect
from logic_proc.nodes.groups import Groupable
from logic_proc.nodes.meshes import NineSlice
from logic_proc.nodes.node import Node
from logic_proc.nodes.shapes import Rectangle
from logic_proc.ui.theme import Look


class Plate:
    """Its nodes are made when a look first needs them. Plates are drawn in the order of `z`, which is below zero."""

    def __init__(self, z: float = -3) -> None:
        self._z = z
        self._shown: tuple[Look | None, Rect | None, bool] = None, None, False
        self._nodes: dict[str, Any] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # a copied widget makes new ones

    def show(self, owner: Node, look: Look | None, rect: Rect, is_round: bool = False) -> None:
        """`is_round` makes a pill or a disc, unless the look's corners are sharp."""
        last_look, last_rect, was_round = self._shown
        if look is last_look and rect == last_rect and is_round == was_round:
            return
        wanted: dict[str, dict[str, Any]] = {}
        if look is not None and rect.width > 0 and rect.height > 0:
            radius = max(rect.size) if is_round and look.corner_radius else look.corner_radius or 0
            box = {"position": rect[:2], "size": rect.size, "color": look.color}
            if look.texture is not None:
                wanted["picture"] = box | {"texture": look.texture, "border": look.border}
            elif look.color[3]:
                wanted["fill"] = box | {"corner_radius": radius}
            if width := min(look.outline, min(rect.size) / 2):
                inner = rect.inflated(-width)
                wanted["outline"] = {"position": inner[:2], "size": inner.size, "color": look.outline_color}
                wanted["outline"] |= {"stroke": width, "corner_radius": max(0, radius - width / 2)}
        for name, node in self._nodes.items():
            node.visible = name in wanted
        for name, settings in wanted.items():
            if name in self._nodes:
                for setting, value in settings.items():
                    if getattr(self._nodes[name], setting) != value:
                        setattr(self._nodes[name], setting, value)
            else:
                kind: Any = NineSlice if name == "picture" else Rectangle
                z = self._z + (name == "outline") / 2
                self._nodes[name] = add_part(owner, kind(anchor=(0, 0), z=z, **settings))
        self._shown = look, rect, is_round


def add_part(owner: Node, part: Any) -> Any:
    """A part draws its widget, and is left out of the widget's `children`."""
    part.t2d_is_part = True
    if not isinstance(owner, Groupable):  # inside a group, that would put the part over the owner's children
        part.global_z = owner.global_z
    return Node.add(owner, part)


def is_part(node: object) -> bool:
    return hasattr(node, "t2d_is_part")
