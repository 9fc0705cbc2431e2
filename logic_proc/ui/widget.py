"""Widget: a node with a box, which a layout can size and place."""

import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias, TypeVar, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Point, Rect, Vec2
from logic_proc.nodes.fields import Field, setting
from logic_proc.nodes.node import Node, NodeKeywords, children_of
from logic_proc.text.label import Label
from logic_proc.ui.layouts import layouts
from logic_proc.ui.plate import add_part, is_part
from logic_proc.ui.theme import Look, Theme

Size: TypeAlias = tuple[float, float]
Sides: TypeAlias = float | Point
Dock: TypeAlias = Literal[
    "top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right", "fill"
]
Read = TypeVar("Read")
Written = TypeVar("Written")

_DOCKS = {
    **{"top_left": (0, 1), "top": (0.5, 1), "top_right": (1, 1), "left": (0, 0.5), "center": (0.5, 0.5)},
    **{"right": (1, 0.5), "bottom_left": (0, 0), "bottom": (0.5, 0), "bottom_right": (1, 0), "fill": (0.5, 0.5)},
}


class WidgetKeywords(NodeKeywords, total=False):
    width: float | None
    height: float | None
    size: Point
    grow: float
    anchor: Point
    dock: Dock | None
    margin: Sides
    theme: Theme | None
    enabled: bool


class Style(NamedTuple):
    """What a widget inherits from those above it."""

    theme: Theme
    is_enabled: bool


def optional_length(value: float | None, name: str) -> float | None:
    return None if value is None else arguments.length(value, name)


def sides(value: Sides, name: str) -> tuple[float, ...]:
    """Left, top, right and bottom."""
    given = list(value) if isinstance(value, Iterable) else [value]
    if len(given) not in (1, 2, 4):
        raise ValueError(f"{name} takes one number, (x, y) or (left, top, right, bottom); not {value!r}")
    return tuple(arguments.length(each, name) for each in given) * (4 // len(given))


def finite(value: float, name: str) -> float:
    try:
        if math.isfinite(value):
            return value
    except TypeError:
        raise TypeError(f"{name} takes a number, not {value!r}") from None
    raise ValueError(f"{name} must be finite, not {value!r}")


def _anchor(value: Point, name: str) -> Vec2:
    return Vec2(*(finite(each, name) for each in arguments.pair(value, name)))


def _theme(value: Theme | None, name: str) -> Theme | None:
    if not isinstance(value, Theme | None):
        raise TypeError(f"{name} takes a Theme or None, not {value!r}")
    return value


def painted(name: str, check: Callable[[Written, str], Read], doc: str) -> "Field[Read, Written]":
    """As `setting`, for what changes the picture and not the size."""
    private = f"_t2d_{name}"

    def write(widget: Any, value: Written) -> None:
        checked = check(value, name)
        widget.t2d_repaint()
        setattr(widget, private, checked)

    return Field(lambda widget: getattr(widget, private), write, doc)


class Widget(Node):
    """The base of all widgets."""

    t2d_has_items: ClassVar[bool] = False  # whether it lays out its children
    t2d_is_solid = False  # whether the pointer stops at it
    t2d_style: Style | None = None  # None until it is first measured
    t2d_rect = Rect(0, 0, 0, 0)  # in its own space
    t2d_screen_size: tuple[int, int] | None = None
    _t2d_natural: Size | None = None  # None while a change is waiting
    _t2d_is_arranged = _t2d_is_made = False
    _t2d_width = _t2d_height = _t2d_theme = _t2d_dock = None
    _t2d_grow, _t2d_anchor, _t2d_margin, _t2d_enabled = 0.0, Vec2(0.5, 0.5), (0, 0, 0, 0), True

    width = setting("width", optional_length, "None fits the content, or what a layout offers.")
    height = setting("height", optional_length, "As `width`.")
    grow: Field[float, float] = setting("grow", arguments.length, "Its share of a layout's spare room.")
    anchor: Field[Vec2, Point] = setting("anchor", _anchor, "The point of the box that lies at the position.")
    margin = setting("margin", sides, "How far `dock` keeps it from the screen's edges.")
    theme = setting("theme", _theme, "For it and the widgets below it. None inherits.")
    enabled = setting("enabled", arguments.switch, "A disabled widget, and all below it, is faded and takes no input.")

    def __init__(self, **attributes: Unpack[WidgetKeywords]) -> None:
        self._t2d_make_parts()
        self._t2d_take_keywords(attributes)
        self._t2d_is_made = True
        self.t2d_changed()

    @property
    def size(self) -> Vec2:
        """As laid out, and known at once. Setting it sets `width` and `height`."""
        layouts.settle()
        return self.t2d_rect.size

    @size.setter
    def size(self, value: Point) -> None:
        self.width, self.height = [arguments.length(side, "size") for side in arguments.pair(value, "size")]

    @property
    def dock(self) -> Dock | None:
        """The edge or corner of the screen that it keeps to, unless a layout places it."""
        return self._t2d_dock

    @dock.setter
    def dock(self, value: Dock | None) -> None:
        if value is not None:
            arguments.choice(value, "dock", [*_DOCKS])
            layouts.docked[self.t2d_slot] = self
        self.t2d_changed()
        self._t2d_dock = value

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(child for child in children_of(self) if not is_part(child))

    def _t2d_parts(self) -> list[Node]:
        return list(filter(is_part, children_of(self)))

    def t2d_note_moving(self) -> None:
        self.t2d_changed()  # it may leave a layout, or come under another theme

    def detach(self) -> None:
        super().detach()
        self.t2d_changed()

    @property
    def world_bounds(self) -> Rect:
        layouts.settle()
        return super().world_bounds

    def t2d_local_bounds(self) -> Rect:
        layouts.catch_up()
        return self.t2d_rect

    def t2d_world_transform(self) -> Affine:
        layouts.catch_up()
        return super().t2d_world_transform()

    # What each kind provides

    def _t2d_make_parts(self) -> None:
        """Also for a copy, which must share none with its original."""

    def _t2d_measure(self, style: Style) -> Size:
        return 0, 0

    def _t2d_arrange(self) -> None:
        """Place the items in `t2d_rect`."""

    def t2d_paint(self) -> None:
        """Bring the parts up to date with `t2d_rect` and the state."""

    def _t2d_spare_width(self) -> float:
        """How much narrower than it was measured it can be made, by wrapping text."""
        return 0

    def t2d_spare_width(self) -> float:
        return self._t2d_spare_width() if self._t2d_width is None else 0

    def t2d_items(self) -> list[Node]:
        """What it lays out, without those that are hidden."""
        return []

    def t2d_items_at(self, point: Vec2) -> list[Node]:
        """Those that may lie at a point of its box."""
        return []

    def t2d_into_item(self, item: Node, point: Vec2) -> Vec2:
        """From its own space. Raises ZeroDivisionError if the item is scaled to nothing."""
        return Vec2(*item.t2d_local_transform().unapply(*point))

    # Layout

    def t2d_changed(self) -> None:
        """Its size may have changed, and so may that of each layout around it."""
        if self._t2d_is_made:
            if (above := self.t2d_layout()) is None:
                layouts.stale_roots[self.t2d_slot] = self
            else:  # from the top down, so that Ctrl-C leaves no mark that a layout would not reach
                above.t2d_changed()
                above.t2d_note(self)
            self._t2d_natural, self._t2d_is_arranged = None, False

    def t2d_reworded(self) -> None:
        """New text in a box of a fixed size concerns no layout."""
        if self._t2d_width is None or self._t2d_height is None:
            self.t2d_changed()

    def t2d_note(self, item: Node) -> None:
        """One of its items is to be measured again."""

    def t2d_repaint(self) -> None:
        if self._t2d_is_made:
            layouts.unpainted[self.t2d_slot] = self

    def t2d_layout(self) -> "Widget | None":
        """The widget that places this one."""
        parent: Any = self.t2d_parent
        return parent if getattr(parent, "t2d_has_items", False) else None

    def t2d_styled(self, inherited: Style) -> Style:
        if self._t2d_theme is None and self._t2d_enabled:
            return inherited
        return Style(self._t2d_theme or inherited.theme, inherited.is_enabled and self._t2d_enabled)

    def t2d_measure(self, inherited: Style) -> Size:
        style = self.t2d_styled(inherited)
        if self._t2d_natural is None or style != self.t2d_style:
            is_restyled, self._t2d_is_arranged = self.t2d_style not in (None, style), False
            width, height = self._t2d_measure(style)
            self.t2d_style = style
            self._t2d_natural = (
                math.ceil(width) if self._t2d_width is None else self._t2d_width,
                math.ceil(height) if self._t2d_height is None else self._t2d_height,
            )
            if is_restyled and not self.t2d_has_items and self.children:
                layouts.restyle()
        return self._t2d_natural

    def t2d_resize(self, width: float, height: float) -> None:
        if not self._t2d_is_arranged or (width, height) != self.t2d_rect[2:]:
            x, y = self._t2d_anchor
            self.t2d_rect = Rect(-math.floor(x * width), -math.floor(y * height), width, height)
            self._t2d_arrange()
            self._t2d_is_arranged = True
            layouts.unpainted[self.t2d_slot] = self

    def t2d_lay_out_as_root(self) -> None:
        if self.t2d_layout() is not None:
            return
        layouts.roots[self.t2d_slot], style = self, Style(Theme.default, True)
        for above in reversed([*self.t2d_lineage()][1:]):
            if isinstance(above, Widget):
                style = above.t2d_styled(style)
        size = self.t2d_measure(style)
        if self._t2d_dock is None or self.t2d_screen_size is None:
            self.t2d_resize(*size)
            return
        (left, top, right, bottom), shares = self._t2d_margin, _DOCKS[self._t2d_dock]
        room = max(0, self.t2d_screen_size[0] - left - right), max(0, self.t2d_screen_size[1] - top - bottom)
        spans = self._t2d_dock == "fill" or self._t2d_grow
        self.t2d_resize(*(room[axis] if spans and shares[axis] == 0.5 else size[axis] for axis in (0, 1)))
        x, y, width, height = self.t2d_rect
        self.x = left + math.floor((room[0] - width) * shares[0]) - x
        self.y = bottom + math.floor((room[1] - height) * shares[1]) - y

    # For painting

    @property
    def t2d_theme(self) -> Theme:
        return Theme.default if self.t2d_style is None else self.t2d_style.theme

    @property
    def t2d_is_enabled(self) -> bool:
        return self.t2d_style is None or self.t2d_style.is_enabled

    def _t2d_state(self) -> str:
        return "normal" if self.t2d_is_enabled else "disabled"

    def _t2d_look(self, part: str) -> Look:
        return self.t2d_theme.t2d_looks[part, self._t2d_state()]

    def _t2d_room_for(self, label: Label) -> Size:
        """Measuring text costs more than the rest of a change, and a widget of a fixed size can do without."""
        return label.size if self._t2d_width is None or self._t2d_height is None else (0, 0)

    def _t2d_new_label(self) -> Label:
        label: Label = add_part(self, Label(anchor=(0, 0)))
        return label

    # Copies

    def _t2d_fill_clone(self, clone: Self, duplicate: Callable[[Any], Any]) -> None:
        super()._t2d_fill_clone(clone, lambda value: value if is_part(value) else duplicate(value))

    def _t2d_stop_sharing(self) -> None:
        self.t2d_style = self._t2d_natural = None
        self._t2d_make_parts()
        self.dock = self._t2d_dock


class Spacer(Widget):
    """Empty room. It takes what a layout has to spare, unless it is given a `width` or `height`."""

    def __init__(self, **attributes: Unpack[WidgetKeywords]) -> None:
        self._t2d_grow = float(not attributes.keys() & {"width", "height", "size"})
        super().__init__(**attributes)


def set_text(label: Label, text: str, theme: Theme, font_size: float | None = None) -> Label:
    if label.font is not theme.font:
        label.font = theme.font
    if label.font_size != (font_size := font_size or theme.font_size):
        label.font_size = font_size
    label.text = text
    return label


def place_text(label: Label, box: Rect, share: float, color: Any) -> None:
    """`share` of the spare width goes to its left."""
    if label.anchor != (share, 0.5):
        label.anchor = share, 0.5
    label.x, label.y = box.x + box.width * share // 1, box.y + box.height // 2
    label.color = color
