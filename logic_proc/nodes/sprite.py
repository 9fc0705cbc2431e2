"""Sprite: one textured quad."""

from typing import Any, Unpack

from logic_proc.base.geometry import Affine, Point, Rect
from logic_proc.nodes.area import Area
from logic_proc.nodes.drawable import Anchored, AnchoredKeywords
from logic_proc.nodes.fields import columns, flag
from logic_proc.resources.texture import Texture, TextureSource, as_texture
from logic_proc.store.process import registry, table
from shm.protocol import rows


class SpriteKeywords(AnchoredKeywords, total=False):
    flip_x: bool
    flip_y: bool
    hit_pixels: bool


class Sprite(Anchored):
    """Draws a Texture, or the image file at a path."""

    __slots__ = ("_t2d_texture",)
    _t2d_texture: Texture
    _t2d_hit_pixels = False

    flip_x: bool = flag(rows.FLIP_X, "Mirrors the picture within its rectangle; children are not affected.")
    flip_y: bool = flag(rows.FLIP_Y, "As `flip_x`, top to bottom.")

    def __init__(self, texture: TextureSource, **attributes: Unpack[SpriteKeywords]) -> None:
        # Games make thousands a frame, so this does the little that its bases' constructors would.
        self._t2d_texture = texture = texture if type(texture) is Texture else as_texture(texture)
        slot = self.t2d_slot
        columns.kind[slot], columns.content[slot], table.dirty[slot] = rows.QUAD, texture.t2d_id, True
        if "position" in attributes and len(attributes) == 1 and type(self) is Sprite:
            try:
                self.x, self.y = attributes["position"]
                return
            except (TypeError, ValueError):
                pass  # the setter names the fault
        self._t2d_take_keywords(attributes)

    @property
    def texture(self) -> Texture:
        """While an animation runs, its current frame."""
        self.t2d_hold_texture()
        return self._t2d_texture

    @texture.setter
    def texture(self, value: TextureSource) -> None:
        value = value if type(value) is Texture else as_texture(value)
        slot = self.t2d_slot
        try:
            if columns.content[slot] != value.t2d_id:
                table.dirty[slot] = True
                columns.content[slot] = value.t2d_id
            self._t2d_texture = value
        except KeyboardInterrupt:
            self.t2d_hold_texture()
            raise

    def t2d_hold_texture(self) -> None:
        """Animations write only the row. They keep their frames alive, and call this before they let go."""
        shown = columns.content[self.t2d_slot]
        if shown != self._t2d_texture.t2d_id:
            self._t2d_texture = registry.get(shown)  # type: ignore[assignment]

    def _t2d_stop_sharing(self) -> None:
        self.t2d_hold_texture()

    @property
    def size(self) -> tuple[Any, Any]:
        """The texture's size: unscaled, and known before the image has loaded."""
        return self.texture.size

    @property
    def hit_pixels(self) -> bool:
        """Whether queries and the pointer meet only the pixels that are at least half opaque."""
        return self._t2d_hit_pixels

    @hit_pixels.setter
    def hit_pixels(self, value: bool) -> None:
        self._t2d_hit_pixels = bool(value)

    def t2d_pieces(self) -> Any:
        if not self._t2d_hit_pixels:
            return None
        box, cut = self.t2d_local_bounds(), self.texture.t2d_opaque_pieces().copy()
        cut[4] = box.right - cut[4] if self.flip_x else box.left + cut[4]
        cut[5] = box.top - cut[5] if self.flip_y else box.bottom + cut[5]
        return cut

    def t2d_contains(self, point: Point) -> bool:
        cut = self.t2d_pieces()
        return super().t2d_contains(point) if cut is None else bool(Area(Affine(*cut[:6])).contains(*point).any())

    def t2d_local_bounds(self) -> Rect:
        return self._t2d_anchored(*self.texture.size)
