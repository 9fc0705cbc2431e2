"""How a canvas records a call. One that draws a single quad is packed into bytes, which numpy later reads in bulk."""

import struct
from typing import Any, NamedTuple

import numpy as np

from logic_proc.base import arguments
from logic_proc.resources.texture import Texture

CIRCLE, ELLIPSE, RECT, LINE, IMAGE = range(5)

# | kind    | x, y     | u, v   | corner        | stroke  |
# | ------- | -------- | ------ | ------------- | ------- |
# | CIRCLE  | centre   | radius |               | stroke  |
# | ELLIPSE | centre   | radii  |               |         |
# | RECT    | corner   | size   | corner radius | stroke  |
# | LINE    | start    | end    | cap's radius  | width   |
# | IMAGE   | position | anchor | x scale       | y scale |
QUAD_CALL = np.dtype(
    [("kind", "u4"), ("color", "u4")]
    + [(name, "f8") for name in ("x", "y", "u", "v", "corner", "stroke", "rotation")]
    + [("texture", "u8")]
)
pack_circle = struct.Struct("IIddd16xd16x").pack
pack_shape = struct.Struct("IIdddddd16x").pack
pack_image = struct.Struct("IIdddddddQ").pack

# What a call's quick path may meet. It then checks its arguments one by one, to name the one at fault.
UNFIT = TypeError, ValueError, OverflowError, struct.error

_MOST_COLORS = 1 << 15
_known_colors: dict[Any, int] = {}
known_word = _known_colors.get


def color_word(color: Any) -> int:
    """As a node's row holds it. A tuple or a name is then found by `known_word`."""
    word = int.from_bytes(arguments.rgba_bytes(color), "little")
    if type(color) in (tuple, str):
        if len(_known_colors) >= _MOST_COLORS:
            _known_colors.clear()
        _known_colors[color] = word
    return word


class NodeCall(NamedTuple):
    """A call that takes a whole node to draw."""

    quads_before: int
    kind: Any  # the node's class
    attributes: dict[str, Any]  # y up


class Calls(NamedTuple):
    quads: list[bytes]
    nodes: list[NodeCall]
    textures: dict[int, Texture]  # by id, to keep them alive

    def copy(self) -> "Calls":
        return Calls(self.quads.copy(), self.nodes.copy(), self.textures.copy())

    def clear(self) -> None:
        for each in self:  # textures last, so that no call outlives its own if Ctrl-C comes between
            each.clear()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Calls":
        return self.copy()
