"""Light: a place in the tree and a few settings. A Lighting draws it."""

import weakref
from typing import Unpack

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.nodes.fields import Field, setting
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.resources.texture import Texture, TextureSource, as_texture

_TEXELS = 256
_falloffs: weakref.WeakValueDictionary[float, Texture] = weakref.WeakValueDictionary()


class _AllLights:
    def __init__(self) -> None:
        self.by_slot: weakref.WeakValueDictionary[int, Light] = weakref.WeakValueDictionary()
        self.made = self.edits = 0


all_lights = _AllLights()


def _checked_cone(value: float, name: str) -> float:
    if arguments.length(value, name) > 360:
        raise ValueError(f"{name} is an angle from 0 to 360 degrees, not {value!r}")
    return value


def _checked_texture(value: "TextureSource | None", name: str) -> Texture | None:
    return None if value is None else as_texture(value)


def _falloff_texture(falloff: float) -> Texture:
    if (texture := _falloffs.get(falloff)) is None:
        offsets = (np.arange(_TEXELS) + 0.5) * (2 / _TEXELS) - 1
        inside = 1 - np.hypot(offsets, offsets[:, None])
        pixels = np.full((_TEXELS, _TEXELS, 4), 255, np.uint8)
        # The second factor smooths the rim of a light that does not fade.
        pixels[..., 3] = 255 * inside.clip(0) ** falloff * (inside * _TEXELS / 2).clip(0, 1) + 0.5
        texture = _falloffs[falloff] = Texture.from_array(pixels, filter="linear")
    return texture


class Light(Node):
    """Lifts the darkness of every Lighting in its world. It can be anywhere in the tree, and `opacity` dims it."""

    radius: Field[float, float] = setting("radius", arguments.length, "How far it reaches.")
    falloff: Field[float, float] = setting(
        "falloff", arguments.length, "Its brightness is (1 - distance / radius) to this power."
    )
    cone: Field[float, float] = setting("cone", _checked_cone, "The degrees that it spans, about its right side.")
    texture: "Field[Texture | None, TextureSource | None]" = setting(
        "texture", _checked_texture, "Spans twice the radius each way, in place of the falloff; or None."
    )
    shadows = setting("shadows", arguments.switch, "Whether a Lighting's casters stop it.")

    def __init__(  # type: ignore[misc]
        self,
        radius: float,
        color: Color | None = None,
        *,
        falloff: float = 1,
        cone: float = 360,
        texture: "TextureSource | None" = None,
        shadows: bool = True,
        **attributes: Unpack[NodeKeywords],
    ) -> None:
        self.radius, self.falloff, self.cone, self.texture, self.shadows = radius, falloff, cone, texture, shadows
        if color is not None:
            attributes["color"] = color
        super().__init__(**attributes)
        self._t2d_enrol()

    def _t2d_enrol(self) -> None:
        all_lights.made += 1
        all_lights.by_slot[self.t2d_slot] = self

    def _t2d_stop_sharing(self) -> None:
        self._t2d_enrol()

    def t2d_changed(self) -> None:
        all_lights.edits += 1

    def t2d_is_round(self) -> bool:
        return self.cone == 360 and self.texture is None

    def t2d_picture(self) -> Texture:
        return self.texture or _falloff_texture(self.falloff)
