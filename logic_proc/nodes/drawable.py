"""What quads and batches have in common: a blend mode, a material and an anchor."""

from typing import ClassVar, Literal, TypeAlias, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Point, Rect, Vec2
from logic_proc.nodes.fields import Field, columns, store
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.resources.material import Material
from logic_proc.store.process import table
from shm.protocol import rows

Blend: TypeAlias = Literal["normal", "add", "multiply", "screen"]


class DrawableKeywords(NodeKeywords, total=False):
    blend: Blend
    material: Material | None


class StrokedKeywords(DrawableKeywords, total=False):
    in_pixels: bool


class AnchoredKeywords(DrawableKeywords, total=False):
    anchor: Point


def _read_blend(node: Node) -> str:
    index: int = columns.blend[node.t2d_slot] & rows.BLEND_MASK
    return rows.BLENDS[index]


def _write_blend(node: Node, value: Blend) -> None:
    index = arguments.choice(value, "blend", rows.BLENDS)
    store(node, "blend", columns.blend[node.t2d_slot] & ~rows.BLEND_MASK | index)


blend_field = Field(_read_blend, _write_blend, 'How it meets what is beneath: "normal", "add", "multiply" or "screen".')


class Drawable(Node):
    __slots__ = ()
    _t2d_needs_init = True
    _t2d_kind: ClassVar[int]
    _t2d_form: ClassVar[int] = rows.PICTURE
    _t2d_material: Material | None = None

    blend = blend_field

    def __init__(self, **attributes: Unpack[DrawableKeywords]) -> None:
        slot = self.t2d_slot
        columns.kind[slot], columns.form[slot], table.dirty[slot] = self._t2d_kind, self._t2d_form, True
        self._t2d_take_keywords(attributes)

    @property
    def material(self) -> Material | None:
        return self._t2d_material

    @material.setter
    def material(self, value: Material | None) -> None:
        if not isinstance(value, Material | None):
            raise TypeError(f"material takes a Material or None, not {value!r}")
        if value is not None and (value.t2d_passes > 1 or value.t2d_effect == "blur"):
            raise ValueError("a material of several passes, such as Blur, goes on a Group around this node")
        try:
            self._t2d_material = value
            store(self, "material", 0 if value is None else value.t2d_id)
        except KeyboardInterrupt:  # else the row could name a material that has been released
            Drawable.material.__set__(self, value)  # type: ignore[attr-defined]
            raise


class Anchored(Drawable):
    __slots__ = ()
    _t2d_anchor = 0.5, 0.5

    @property
    def anchor(self) -> Vec2:
        """The point of the picture that lies at the position, as a fraction from its bottom left."""
        return Vec2(*self._t2d_anchor)

    @anchor.setter
    def anchor(self, value: Point) -> None:
        x, y = arguments.plain_pair(value, "anchor")
        try:
            self._t2d_anchor = x, y
            store(self, "anchor_x", x)
            store(self, "anchor_y", y)
            self.t2d_changed()
        except KeyboardInterrupt:
            Anchored.anchor.__set__(self, value)  # type: ignore[attr-defined]
            raise

    def t2d_changed(self) -> None:
        """A setting that shapes the picture has been written."""

    def _t2d_anchored(self, width: float, height: float) -> Rect:
        return Rect(-self._t2d_anchor[0] * width, -self._t2d_anchor[1] * height, width, height)
