"""The group command: subtrees that sort and cull on their own, and are clipped, shaded or kept."""

import copy
from collections.abc import Sequence
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point, Rect
from logic_proc.base.interrupts import uninterrupted
from logic_proc.nodes.drawable import Blend, blend_field
from logic_proc.nodes.fields import store
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.resources.image import Image
from logic_proc.resources.material import Material
from logic_proc.resources.texture import Filter, Texture
from logic_proc.store import changes
from logic_proc.store.interfaces import DirectorState
from logic_proc.store.process import process, table
from logic_proc.store.resource import Resource
from shm.assets import image_files
from shm.protocol import rows
from shm.protocol.wire import GROUP_DEFAULTS

Materials: TypeAlias = Material | Sequence[Material] | None


class _Settings(Resource):
    t2d_command = "group"

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        super().__init__()

    def t2d_fields(self) -> dict[str, Any]:
        return dict(self.values)


class Groupable(Node):
    """A node that becomes a group when it is first configured as one."""

    def t2d_configure(self, **values: Any) -> None:
        if "_t2d_settings" not in vars(self):
            self._t2d_own_settings(GROUP_DEFAULTS)
        if any(self._t2d_settings.values[name] != value for name, value in values.items()):
            self._t2d_settings.t2d_changed()
            self._t2d_settings.values.update(values)

    def _t2d_own_settings(self, values: dict[str, Any]) -> None:
        self._t2d_settings = _Settings(dict(values))
        store(self, "content", self._t2d_settings.t2d_id)
        store(self, "kind", rows.GROUP)

    def t2d_setting(self, name: str) -> Any:
        return self._t2d_settings.values[name]

    def _t2d_stop_sharing(self) -> None:
        if "_t2d_settings" in vars(self):
            self._t2d_own_settings(self._t2d_settings.values)


class Layer(Groupable):
    """A group that draws straight through. Its content keeps its own order, and moves with it for free."""

    def __init__(self, **attributes: Any) -> None:
        if "_t2d_settings" not in vars(self):
            self.t2d_configure()
        super().__init__(**attributes)


class GroupKeywords(NodeKeywords, total=False):
    blend: Blend
    material: Materials


class Group(Layer):
    """Fades, blends and shades its children as one picture. No child's `global_z` reaches outside it."""

    _t2d_material: Materials = None

    blend = blend_field

    def __init__(self, **attributes: Unpack[GroupKeywords]) -> None:
        self.t2d_configure(whole=True)
        super().__init__(**attributes)

    @property
    def material(self) -> Materials:
        """A material, or several that run in turn. Its `picture` is the whole screen or target."""
        return self._t2d_material

    @material.setter
    @uninterrupted
    def material(self, value: Materials) -> None:
        chain = tuple(value) if isinstance(value, Sequence) else () if value is None else (value,)
        if not all(isinstance(each, Material) for each in chain):
            raise TypeError(f"material takes a Material, a list of them or None, not {value!r}")
        self._t2d_material = chain if isinstance(value, Sequence) else value
        self.t2d_configure(materials=[each.t2d_id for each in chain])


class Clip(Layer):
    """Shows its children only inside `rect`, or as far as the node `mask` is opaque; `inverted` swaps that.

    Both are in the clip's own space. The mask itself is not drawn, and can be any subtree.
    """

    _t2d_rect: Rect | None = None
    _t2d_mask: Node | None = None
    _t2d_mask_layer: Layer | None = None

    def __init__(
        self,
        rect: Sequence[float] | None = None,
        *,
        mask: Node | None = None,
        inverted: bool = False,
        **attributes: Unpack[NodeKeywords],
    ) -> None:
        if rect is None and mask is None:
            raise TypeError("a Clip needs a rect or a mask")
        self.rect, self.mask, self.inverted = rect, mask, inverted
        super().__init__(**attributes)

    @property
    def rect(self) -> Rect | None:
        """(x, y, width, height), from the bottom left."""
        return self._t2d_rect

    @rect.setter
    @uninterrupted
    def rect(self, value: Sequence[float] | None) -> None:
        self._t2d_rect = None if value is None else arguments.rect(value, "rect")
        self.t2d_configure(clip=self._t2d_rect)

    @property
    def mask(self) -> Node | None:
        """None again once its node has been put anywhere else."""
        if self._t2d_mask is not None and self._t2d_mask.t2d_parent is not self._t2d_mask_layer:
            self.mask = None
        return self._t2d_mask

    @mask.setter
    @uninterrupted
    def mask(self, node: Node | None) -> None:
        if node is not None:
            if self._t2d_mask_layer is None:
                self._t2d_mask_layer = self.add(Layer())
                self._t2d_mask_layer.t2d_configure(shown=False)
            self._t2d_mask_layer.add(node)
            changes.flush_at_next_step(self)
        if self._t2d_mask is not None and self._t2d_mask is not node and self._t2d_mask_layer is not None:
            self._t2d_mask_layer.remove(self._t2d_mask)
        self._t2d_mask = node
        self.t2d_configure(mask=0 if node is None or self._t2d_mask_layer is None else self._t2d_mask_layer.t2d_slot)

    def t2d_flush(self) -> bool:
        return self.mask is not None

    @property
    def inverted(self) -> bool:
        return bool(self._t2d_settings.values["inverted"])

    @inverted.setter
    def inverted(self, value: bool) -> None:
        self.t2d_configure(inverted=bool(value))

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(child for child in super().children if child is not self._t2d_mask_layer)

    def _t2d_fill_clone(self, clone: "Clip", duplicate: Any) -> None:
        super()._t2d_fill_clone(clone, duplicate)
        clone._t2d_mask = clone._t2d_mask_layer = None
        mask = duplicate(self.mask)
        clone.mask = copy.deepcopy(mask) if mask is self._t2d_mask else mask  # a mask has one parent


class RenderTexture(Layer):
    """Its children draw into `.texture`, whose bottom left is their origin. Sprites then show that.

    It is drawn again only when its content changes. With `clear=False` each drawing adds to the last.
    """

    t2d_is_own_world = _t2d_needs_init = True
    t2d_owner: DirectorState | None = None
    t2d_painter: DirectorState | None = None  # whose renderer holds what has accumulated
    t2d_is_claimed = False

    def __init__(
        self,
        size: Point,
        *,
        clear: bool = True,
        background: Color = (0, 0, 0, 0),
        filter: Filter | None = None,
        mipmaps: bool = False,
        **attributes: Unpack[NodeKeywords],
    ) -> None:
        pixels = arguments.pixel_size(size, "size")
        image_files.check_size(*pixels, "the RenderTexture")
        self.t2d_configure(shown=False, keep=not clear)
        self.background = background
        self._t2d_own_texture(pixels, filter, mipmaps)
        store(self, "form", rows.TARGET)
        super().__init__(**attributes)

    def _t2d_own_texture(self, size: tuple[int, int], filter: Filter | None, mipmaps: bool) -> None:
        self._t2d_texture = Texture(Image(size, mipmaps, target=self), filter)
        self.t2d_note_loose()
        process.targets[self.t2d_slot], self.t2d_owner = self, next(reversed(process.director_states), None)
        self.t2d_is_claimed, self.t2d_painter = False, None
        table.tree_version += 1
        if self._t2d_settings.values["keep"]:
            process.uncleared_targets[id(self)] = self

    def _t2d_stop_sharing(self) -> None:
        super()._t2d_stop_sharing()
        self._t2d_own_texture(
            self._t2d_texture.t2d_image.size, self._t2d_texture.filter, self._t2d_texture.t2d_image.mipmaps
        )

    @property
    def t2d_image(self) -> Image:
        return self._t2d_texture.t2d_image

    @property
    def texture(self) -> Texture:
        return self._t2d_texture

    @property
    def size(self) -> tuple[int, int]:
        return self._t2d_texture.t2d_image.size

    @property
    def background(self) -> Color:
        """What a wipe leaves."""
        return self._t2d_background

    @background.setter
    def background(self, value: Color) -> None:
        self._t2d_background = tuple(arguments.color_bytes(value))
        self.t2d_configure(background=arguments.premultiplied(value))

    def detach(self) -> None:
        super().detach()
        self.t2d_note_loose()  # it and its texture refer to each other

    def clear(self) -> None:
        """Wipe what has accumulated. The children are then drawn on the background once."""
        self.t2d_configure(wipes=self._t2d_settings.values["wipes"] + 1)
        self.t2d_painter = None

    def redraw(self) -> None:
        """Draw the children at the next step even if none of them has changed."""
        self._t2d_settings.t2d_changed()

    def read(self) -> NDArray[np.uint8]:
        """The pixels as of the last step, in the form of `Director.screenshot`."""
        return process.painter_of(self).t2d_capture(self.t2d_image)
