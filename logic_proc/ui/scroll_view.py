"""ScrollView: a column seen through a window. Scrolling moves one group, so the rows cost nothing."""

from typing import Any, Unpack

from logic_proc.base.geometry import Rect, Vec2
from logic_proc.events.event import Event
from logic_proc.nodes.fields import Field
from logic_proc.nodes.groups import Clip, Layer
from logic_proc.nodes.node import Child, Node
from logic_proc.ui.containers import Align, Column, Item
from logic_proc.ui.control import Control, ControlKeywords
from logic_proc.ui.layouts import layouts
from logic_proc.ui.plate import Plate, add_part
from logic_proc.ui.widget import Sides, Size, Style, Widget, finite

_USUAL_LINES = 16  # font sizes that it is high, at most, unless it is given a height
_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class ScrollKeywords(ControlKeywords, total=False):
    padding: Sides | None
    gap: float | None
    align: Align
    scroll_x: float
    scroll_y: float


def _of_content(name: str) -> "Field[Any, Any]":
    def content(view: Any) -> Any:
        return view.t2d_content

    return Field(
        lambda view: getattr(content(view), name),
        lambda view, value: setattr(content(view), name, value),
        "As a Column's.",
    )


def _offset(axis: int, name: str, doc: str) -> "Field[float, float]":
    def read(view: Any) -> float:
        layouts.settle()
        return float(view.t2d_offset[axis])

    def write(view: Any, value: float) -> None:
        offset = list(view.t2d_offset)
        offset[axis] = value if value == float("inf") else finite(value, name)
        view.t2d_repaint()
        view.t2d_offset = Vec2(*offset)

    return Field(read, write, doc)


class _Content(Column):
    def t2d_layout(self) -> Widget | None:
        return next((each for each in self.t2d_lineage() if isinstance(each, ScrollView)), None)


class ScrollView(Control):
    """Its children go in a column. Scroll bars show where that does not fit."""

    t2d_offset = Vec2(0.0, 0.0)  # from the content's top left, y down
    _t2d_window = Rect(0, 0, 0, 0)
    _t2d_wanted: Size = 0, 0
    _t2d_grip: tuple[int, float] | None = None  # the axis of the bar that is held, and where along its thumb

    padding, gap, align = _of_content("padding"), _of_content("gap"), _of_content("align")
    scroll_x: Field[float, float] = _offset(0, "scroll_x", "Pixels of content to the left of what shows.")
    scroll_y: Field[float, float] = _offset(1, "scroll_y", "Pixels of content above what shows. `math.inf` is the end.")

    def __init__(self, *children: Item, **attributes: Unpack[ScrollKeywords]) -> None:
        super().__init__(**attributes)  # type: ignore[misc]
        for child in Column(*children).children:
            self.add(child)

    def _t2d_make_parts(self) -> None:
        old = vars(self).get("t2d_content")
        self._t2d_clip: Clip = add_part(self, Clip((0, 0, 0, 0)))
        self._t2d_sheet: Layer = self._t2d_clip.add(Layer())
        self.t2d_content: _Content = add_part(self._t2d_sheet, _Content(anchor=(0, 1)))
        self._t2d_thumbs = Plate(-1), Plate(-1)
        if old is not None:
            self.padding, self.gap, self.align = old.padding, old.gap, old.align

    @property
    def children(self) -> tuple[Node, ...]:
        return self.t2d_content.children

    def add(self, child: Child) -> Child:
        """Make `child` the last row, and return it."""
        return self.t2d_content.add(child)

    def remove(self, child: Node) -> None:
        self.t2d_content.remove(child)

    def clear(self) -> None:
        """Detach every child."""
        self.t2d_content.clear()

    def scroll_to(self, node: Node) -> None:
        """Scroll as little as shows all of a node that is inside it."""
        layouts.settle()
        if not any(each is self.t2d_content for each in node.t2d_lineage()):
            raise ValueError(f"{node!r} is not inside {self!r}")
        transform = node.t2d_local_transform()
        for each in [*node.t2d_lineage()][1:]:
            if each is self.t2d_content:
                break
            transform = each.t2d_local_transform() @ transform
        box, (x, y), window = node.t2d_bounds_through(transform), self.t2d_offset, self._t2d_window
        self.scroll_x = min(max(x, box.right - window.width), box.x)
        self.scroll_y = min(max(y, -box.y - window.height), -box.top)

    def t2d_items(self) -> list[Node]:
        return [self.t2d_content]

    def t2d_items_at(self, point: Vec2) -> list[Node]:
        return [self.t2d_content] if self._t2d_window.contains(point) else []

    def t2d_into_item(self, item: Node, point: Vec2) -> Vec2:
        return point - self._t2d_sheet.position

    def _t2d_bar_room(self, style: Style) -> int:
        return round(style.theme.font_size * 0.875)

    def _t2d_measure(self, style: Style) -> Size:
        width, height = self._t2d_wanted = self.t2d_content.t2d_measure(style)
        shown = min(height, _USUAL_LINES * style.theme.font_size) if self.height is None else self.height
        may_scroll = height > shown or self.grow
        return width + self._t2d_bar_room(style) * bool(may_scroll), shown

    def _t2d_arrange(self) -> None:
        assert self.t2d_style is not None
        (x, y, width, height), (wide, high) = self.t2d_rect, self._t2d_wanted
        bar = min(self._t2d_bar_room(self.t2d_style), width, height)
        if wide > width - bar:
            wide -= self.t2d_content.t2d_spare_width()
        below = bar * (wide > width - bar * (high > height))
        beside = bar * (high > height - below)
        self._t2d_clip.rect = self._t2d_window = Rect(x, y + below, width - beside, height - below)
        self.t2d_content.t2d_resize(max(wide, width - beside), max(high, height - below))

    def _t2d_range(self) -> Vec2:
        return self.t2d_content.t2d_rect.size - self._t2d_window.size

    def _t2d_clamped(self, offset: Vec2) -> Vec2:
        return Vec2(*(max(0.0, min(each, most)) for each, most in zip(offset, self._t2d_range(), strict=True)))

    def _t2d_thumb(self, axis: int) -> tuple[float, float, float]:
        """Where it starts from the window's top left, its length, and how far it can travel."""
        shown, most = self._t2d_window.size[axis], self._t2d_range()[axis]
        length = min(shown, max(shown * shown / (shown + most), 1.5 * self.t2d_theme.font_size))
        return (shown - length) * self.t2d_offset[axis] / most, length, shown - length

    def t2d_paint(self) -> None:
        assert self.t2d_style is not None
        self.t2d_offset, window = self._t2d_clamped(self.t2d_offset), self._t2d_window
        self._t2d_sheet.position = window.x - round(self.t2d_offset.x), window.top + round(self.t2d_offset.y)
        thickness, (x, y, width, _) = round(self._t2d_bar_room(self.t2d_style) * 0.6), self.t2d_rect
        for axis, thumb in enumerate(self._t2d_thumbs):
            box = Rect(0, 0, 0, 0)
            if self._t2d_range()[axis] > 0:
                start, length, _ = self._t2d_thumb(axis)
                beside = Rect(x + width - thickness, window.top - start - length, thickness, length)
                box = beside if axis else Rect(x + start, y, length, thickness)
            thumb.show(self, self._t2d_look("scrollbar"), box, is_round=True)

    def t2d_scroll_by(self, x: float, y: float) -> bool:
        """In lines. Returns whether there was room to."""
        before = self._t2d_clamped(self.t2d_offset)
        self.scroll_x, self.scroll_y = self._t2d_clamped(before + Vec2(x, y) * 1.5 * self.t2d_theme.font_size)
        return self.t2d_offset != before

    def t2d_turn_page(self, pages: int) -> None:
        self.scroll_y += pages * 0.9 * self._t2d_window.height

    def t2d_can_take_focus(self) -> bool:
        """It is offered the focus only if nothing inside takes it."""
        return super().t2d_can_take_focus() and max(self._t2d_range()) > 0

    def t2d_nudge(self, direction: str) -> bool:
        return self.t2d_scroll_by(*_DIRECTIONS[direction])

    def _t2d_along(self, axis: int, point: Vec2) -> float:
        return self._t2d_window.top - point.y if axis else point.x - self._t2d_window.x

    def t2d_press(self, point: Vec2, event: Event, clicks: int) -> None:
        self._t2d_grip, axis = None, int(point.x > self._t2d_window.right)
        if not self._t2d_window.contains(point) and self._t2d_range()[axis] > 0:
            start, length, _ = self._t2d_thumb(axis)
            held = self._t2d_along(axis, point) - start
            self._t2d_grip = axis, held if 0 <= held <= length else length / 2
            self.t2d_drag(point)

    def t2d_drag(self, point: Vec2) -> None:
        if self._t2d_grip is not None and self._t2d_range()[axis := self._t2d_grip[0]] > 0:
            share = (self._t2d_along(axis, point) - self._t2d_grip[1]) / max(1, self._t2d_thumb(axis)[2])
            setattr(self, ("scroll_x", "scroll_y")[axis], share * self._t2d_range()[axis])
