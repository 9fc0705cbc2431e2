"""Theme: how each part of a widget looks in each state."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self, TypeAlias

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point
from logic_proc.nodes.meshes import NineSlice
from logic_proc.resources.texture import TextureSource
from logic_proc.text.font import FontSource
from logic_proc.text.label import check_settings

Rgba: TypeAlias = tuple[int, ...]

STATES = ("normal", "hover", "press", "focus", "disabled")
PARTS = ("button", "field", "track", "fill", "knob", "option", "panel", "scrollbar")
_WHITE, _BLACK, _CLEAR = (255, 255, 255), (0, 0, 0), (0, 0, 0, 0)


def rgba(color: Color) -> Rgba:
    return tuple(arguments.rgba_bytes(color))


def mixed(color: Color, other: Color, share: float) -> Rgba:
    """It keeps the first one's alpha."""
    *first, alpha = rgba(color)
    return (*(round(a + (b - a) * share) for a, b in zip(first, rgba(other), strict=False)), alpha)


def faded(color: Color, share: float) -> Rgba:
    *channels, alpha = rgba(color)
    return (*channels, round(alpha * share))


@dataclass(frozen=True)
class Look:
    """A part in one state: a rounded rectangle, or with `texture` a nine-slice that `color` tints."""

    color: Color = _WHITE
    _: KW_ONLY
    texture: "TextureSource | None" = None
    border: int | Sequence[int] = 0
    outline: float = 0
    outline_color: Color = _WHITE
    corner_radius: float | None = None
    text_color: Color | None = None

    def __post_init__(self) -> None:
        for name in ("color", "outline_color", "text_color"):
            if name != "text_color" or self.text_color is not None:
                object.__setattr__(self, name, rgba(getattr(self, name)))
        arguments.length(self.outline, "outline")
        arguments.length(self.corner_radius or 0, "corner_radius")
        if self.texture is not None:  # a bad file or border is reported here, and not at some later hover
            object.__setattr__(self, "texture", NineSlice(self.texture, (1, 1), self.border).texture)


Skin: TypeAlias = Color | Look | Mapping[str, Color | Look] | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Theme:
    """Each part takes a colour, a Look, or a dict of those by state. What is left out follows from the rest."""

    default: ClassVar["Theme"]

    font: FontSource = None
    font_size: float = 16
    text_color: Color = (232, 235, 242)
    background: Color = (33, 37, 48)
    accent: Color = (84, 150, 255)
    corner_radius: float = 6
    padding: Point = (14, 7)
    gap: float = 8
    button: Skin = None
    field: Skin = None
    track: Skin = None
    fill: Skin = None
    knob: Skin = None
    option: Skin = None
    panel: Skin = None
    scrollbar: Skin = None
    t2d_looks: dict[tuple[str, str], Look] = dataclasses.field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        check_settings("", self.font, arguments.positive(self.font_size, "font_size"))
        arguments.length(self.corner_radius, "corner_radius")
        arguments.length(self.gap, "gap")
        for side in arguments.pair(self.padding, "padding"):
            arguments.length(side, "padding")
        for part in PARTS:
            skin = getattr(self, part)
            given = {} if skin is None else skin if isinstance(skin, Mapping) else {"normal": skin}
            looks = {}
            for state, look in given.items():
                arguments.choice(state, f"a state of {part}", STATES)
                looks[state] = self._complete(look if isinstance(look, Look) else Look(look))
            normal = looks.get("normal") or self._complete(self._usual(part))
            for state in STATES:
                self.t2d_looks[part, state] = looks.get(state) or self._derived(part, normal, state)

    def replace(self, **changes: Any) -> Self:
        """A theme like this one, but for these settings."""
        return dataclasses.replace(self, **changes)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _shade(self, share: float) -> Rgba:
        """From the background toward the text, so that a light theme works as a dark one does."""
        return rgba(mixed(self.background, self.text_color, share)[:3])

    def _usual(self, part: str) -> Look:
        is_light = sum(rgba(self.background)[:3]) > sum(rgba(self.text_color)[:3])
        sunken = mixed(self._shade(0), _WHITE if is_light else _BLACK, 0.7 if is_light else 0.35)
        return {
            "button": Look(self._shade(0.16)),
            "field": Look(sunken, outline=1, outline_color=self._shade(0.26)),
            "track": Look(self._shade(0.18)),
            "fill": Look(self.accent),
            "knob": Look(_WHITE if is_light else self._shade(0.92), outline=is_light, outline_color=self._shade(0.4)),
            "option": Look(_CLEAR),
            "panel": Look(
                self.background, outline=1, outline_color=self._shade(0.15), corner_radius=self.corner_radius * 1.5
            ),
            "scrollbar": Look(self._shade(0.32)),
        }[part]

    def _complete(self, look: Look) -> Look:
        radius = self.corner_radius if look.corner_radius is None else look.corner_radius
        return dataclasses.replace(look, corner_radius=radius, text_color=look.text_color or self.text_color)

    def _derived(self, part: str, normal: Look, state: str) -> Look:
        assert normal.text_color is not None
        changes: dict[str, Any] = {}
        if state == "disabled":
            changes = {name: faded(getattr(normal, name), 0.4) for name in ("color", "outline_color", "text_color")}
        elif state == "normal" or part in ("panel", "track", "fill"):
            pass
        elif part == "option" and not rgba(normal.color)[3]:
            changes = {"color": faded(self.accent, 0.6 if state == "press" else 0.4)}
        elif state == "press" and part != "field":
            changes = {
                "color": mixed(
                    normal.color, _BLACK if normal.texture else self.accent, 0.25 if normal.texture else 0.55
                )
            }
        elif state == "hover" and part == "field":
            changes = {"outline_color": mixed(normal.outline_color, normal.text_color, 0.3)}
        elif state == "hover":  # a tint cannot lighten a picture
            changes = {"color": mixed(normal.color, self.accent if normal.texture else normal.text_color, 0.14)}
        else:
            changes = {"outline": 2, "outline_color": self.accent}
        return dataclasses.replace(normal, **changes)


Theme.default = Theme()
