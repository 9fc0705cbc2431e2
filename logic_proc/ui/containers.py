"""Rows, columns, grids and panels. A row is a grid of one row, and a column a grid of one column."""

import bisect
import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self, TypeAlias, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Rect, Vec2
from logic_proc.nodes.fields import setting
from logic_proc.nodes.node import Child, Node
from logic_proc.ui import tracks
from logic_proc.ui.control import callback
from logic_proc.ui.layouts import layouts
from logic_proc.ui.plate import Plate
from logic_proc.ui.text import Text
from logic_proc.ui.widget import Sides, Size, Style, Widget, WidgetKeywords, optional_length, sides

Align: TypeAlias = Literal["start", "center", "end", "stretch"]
Justify: TypeAlias = Literal["start", "center", "end", "spread"]
Item: TypeAlias = Node | str


class LayoutKeywords(WidgetKeywords, total=False):
    padding: Sides | None
    gap: float | None
    align: Align
    justify: Justify


class PanelKeywords(LayoutKeywords, total=False):
    modal: bool
    on_cancel: Callable[[], object] | None


def _one_of(*options: str) -> Callable[[str, str], str]:
    return lambda value, name: options[arguments.choice(value, name, options)]


def _padding(value: Sides | None, name: str) -> tuple[float, ...] | None:
    return None if value is None else sides(value, name)


def _columns(value: int, name: str) -> int:
    if operator.index(value) < 1:
        raise ValueError(f"{name} must be 1 or more, not {value}")
    return int(value)


def _box_of(node: Node) -> Rect:
    """Of a node that is no widget, from its position. It is taken upright, so that a spinner shakes no neighbour."""
    return node.t2d_bounds_through(Affine(node.scale_x, 0.0, 0.0, node.scale_y, 0.0, 0.0))


class _Cells:
    """What a layout remembers, so that it can do over only what a change affects. Pairs are for x and y."""

    def __init__(self) -> None:
        self.children: dict[int, Node] = {}  # by slot
        self.added: list[Node] = []  # since those were listed
        self.items: list[Node] = []  # the visible children
        self.index: dict[int, int] = {}
        self.boxes: dict[int, Rect] = {}  # of the items that are not widgets, by slot
        self.sizes: tuple[list[float], ...] = [], []
        self.grows: list[float] = []
        self.tracks: tuple[list[float], ...] = [], []
        self.starts: tuple[list[int], ...] = [], []  # from the top left
        self.lengths: tuple[list[float], ...] = [], []
        self.unplaced: set[int] = set()
        self.columns = 1
        self.frame: _Frame | None = None  # what `starts` and `lengths` were worked out for
        self.placed_for: object = None  # all else that the items' places depend on

    def append(self, child: Node) -> None:
        self.children[child.t2d_slot] = child
        if child.visible:
            self.index[child.t2d_slot], self.frame = len(self.items), None
            self.items.append(child)
            for each in (*self.sizes, self.grows):
                each.append(0)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # a copied layout starts over


class _Frame(NamedTuple):
    inside: Rect
    gap: float
    align: str
    justify: str


class Container(Widget):
    t2d_has_items = True
    _t2d_main_axis: int | None = None  # along which `justify` works; `align` works along the other, or both
    _t2d_padding: Any = None
    _t2d_gap: float | None = None
    _t2d_align, _t2d_justify, _t2d_columns = "stretch", "start", 1
    _t2d_must_list = True

    padding = setting("padding", _padding, "Room inside its edges: one number, (x, y) or (left, top, right, bottom).")
    gap = setting("gap", optional_length, "Between items. None is the theme's.")
    align = setting("align", _one_of(*tracks.SHARES), 'Of each item, across: "start", "center", "end" or "stretch".')
    justify = setting("justify", _one_of("start", "center", "end", "spread"), "Of all items, if none grows.")

    def __init__(self, *children: Item, **attributes: Unpack[LayoutKeywords]) -> None:
        nodes = [Text(child) if isinstance(child, str) else child for child in children]
        super().__init__(**attributes)  # type: ignore[misc]
        for node in nodes:
            self.add(node)

    def _t2d_make_parts(self) -> None:
        self._t2d_cells, self._t2d_must_list = _Cells(), True
        self._t2d_noted: set[int] = set()  # slots

    def add(self, child: Child) -> Child:
        """Make `child` the last item, and return it."""
        if not self._t2d_must_list and isinstance(child, Node):
            self._t2d_cells.added.append(child)
        self.t2d_changed()
        super().add(child)
        layouts.notice(child.t2d_slot)  # before this layout watches it in place of the one that it left
        return child

    def clear(self) -> None:
        """Detach every child."""
        for child in self.children:
            child.detach()

    def t2d_note(self, item: Node) -> None:
        self._t2d_noted.add(item.t2d_slot)

    def t2d_look_at(self, slot: int) -> bool:
        """A row that was a child's has been written. Returns whether to go on watching it."""
        cells = self._t2d_cells
        if (child := cells.children.get(slot)) is None:
            return False
        if child.t2d_parent is not self or child.visible != (slot in cells.index):
            self._t2d_must_list = True
            self.t2d_changed()
        elif slot in cells.boxes and _box_of(child) != cells.boxes[slot]:
            self.t2d_note(child)
            self.t2d_changed()
        return True

    def t2d_items(self) -> list[Node]:
        return self._t2d_cells.items

    def t2d_index_of(self, item: Node) -> int | None:
        return self._t2d_cells.index.get(item.t2d_slot)

    @property
    def t2d_columns(self) -> int:
        return self._t2d_cells.columns

    def t2d_items_at(self, point: Vec2) -> list[Node]:
        cells = self._t2d_cells
        if cells.frame is None or not cells.items:
            return []
        column = max(0, bisect.bisect(cells.starts[0], point.x - cells.frame.inside.x) - 1)
        row = max(0, bisect.bisect(cells.starts[1], cells.frame.inside.top - point.y) - 1)
        return cells.items[(at := row * cells.columns + column) : at + 1]

    def _t2d_usual_padding(self, style: Style) -> float:
        return 0

    def _t2d_spacing(self, style: Style) -> tuple[tuple[float, ...], float]:
        padding = self._t2d_padding or (self._t2d_usual_padding(style),) * 4
        return padding, style.theme.gap if self._t2d_gap is None else self._t2d_gap

    def _t2d_list_children(self) -> None:
        """Those that were only added at the end join the rest, so that a long log grows cheaply."""
        cells = self._t2d_cells
        new, cells.added = [child for child in cells.added if child.t2d_parent is self], []
        slots = {child.t2d_slot for child in new}
        if self._t2d_must_list or len(slots) < len(new) or not cells.children.keys().isdisjoint(slots):
            new, self._t2d_cells = list(self.children), _Cells()
        for child in new:
            self._t2d_cells.append(child)
            self.t2d_note(child)
            layouts.watch(child, self)
        self._t2d_must_list = False

    def _t2d_measure_item(self, at: int, style: Style) -> None:
        cells = self._t2d_cells
        item = cells.items[at]
        if isinstance(item, Widget):
            cells.sizes[0][at], cells.sizes[1][at] = item.t2d_measure(style)
            if cells.grows[at] != item.grow:
                cells.grows[at], cells.frame = item.grow, None
        else:
            cells.boxes[item.t2d_slot] = box = _box_of(item)
            cells.sizes[0][at], cells.sizes[1][at] = box.size
        cells.unplaced.add(at)

    def _t2d_measure(self, style: Style) -> Size:
        is_new = style != self.t2d_style
        if self._t2d_must_list or self._t2d_cells.added:
            self._t2d_list_children()
        if self.t2d_style not in (None, style):
            layouts.restyle()
        cells, count = self._t2d_cells, len(self._t2d_cells.items)
        across = max(1, count) if self._t2d_main_axis == 0 else self._t2d_columns
        changed = range(count) if is_new else [cells.index[slot] for slot in self._t2d_noted if slot in cells.index]
        for at in changed:
            self._t2d_measure_item(at, style)
        if is_new or across != cells.columns:
            cells.columns, cells.frame, changed = across, None, range(count)
            cells.tracks = [], []
        for lengths, needed in zip(cells.tracks, (min(across, count), -(-count // across)), strict=True):
            lengths += [0] * (needed - len(lengths))
        for axis, touched in enumerate(({at % across for at in changed}, {at // across for at in changed})):
            for track in touched:
                if (length := max(cells.sizes[axis][self._t2d_members(axis, track)])) != cells.tracks[axis][track]:
                    cells.tracks[axis][track], cells.frame = length, None
        self._t2d_noted.clear()
        (left, top, right, bottom), gap = self._t2d_spacing(style)
        return tracks.total(cells.tracks[0], gap) + left + right, tracks.total(cells.tracks[1], gap) + top + bottom

    def _t2d_spare_width(self) -> float:
        cells = self._t2d_cells
        spares = [item.t2d_spare_width() if isinstance(item, Widget) else 0 for item in cells.items]
        if self._t2d_main_axis == 0:
            return sum(spare for spare, grow in zip(spares, cells.grows, strict=True) if grow)
        if self._t2d_main_axis == 1 and spares:
            return cells.tracks[0][0] - max(map(operator.sub, cells.sizes[0], spares))  # type: ignore[no-any-return]
        return 0

    def _t2d_members(self, axis: int, track: int) -> slice:
        across = self._t2d_cells.columns
        return slice(track * across, (track + 1) * across) if axis else slice(track, None, across)

    def _t2d_weights(self, axis: int) -> list[float]:
        cells = self._t2d_cells
        if axis == self._t2d_main_axis:
            return cells.grows
        if self._t2d_main_axis is not None:
            return [1]
        weights = [max(cells.grows[self._t2d_members(axis, track)]) for track in range(len(cells.tracks[axis]))]
        is_even = not axis and not any(weights) and self._t2d_justify == "start" and self._t2d_align == "stretch"
        return [1] * len(weights) if is_even else weights

    def _t2d_arrange(self) -> None:
        assert self.t2d_style is not None
        cells, (x, y, width, height) = self._t2d_cells, self.t2d_rect
        (left, top, right, bottom), gap = self._t2d_spacing(self.t2d_style)
        inside = Rect(x + left, y + bottom, max(0, width - left - right), max(0, height - top - bottom))
        if (frame := _Frame(inside, gap, self._t2d_align, self._t2d_justify)) != cells.frame:
            starts, lengths = cells.starts, cells.lengths
            cells.starts, cells.lengths = zip(
                *(
                    tracks.spread(cells.tracks[axis], self._t2d_weights(axis), inside.size[axis], gap, frame.justify)
                    for axis in (0, 1)
                ),
                strict=True,
            )
            placed_for, everything = (inside.x, inside.top, frame.align, cells.columns), range(len(cells.items))
            if placed_for != cells.placed_for:
                cells.unplaced = set(everything)
            else:
                for axis in (0, 1):
                    moved = tracks.differing(starts[axis], cells.starts[axis])
                    for track in moved + tracks.differing(lengths[axis], cells.lengths[axis]):
                        cells.unplaced.update(everything[self._t2d_members(axis, track)])
            cells.frame, cells.placed_for = frame, placed_for
        for at in cells.unplaced:
            self._t2d_place(at, inside)
        cells.unplaced = set()

    def _t2d_place(self, at: int, inside: Rect) -> None:
        cells, (row, column) = self._t2d_cells, divmod(at, self._t2d_cells.columns)
        item: Any = cells.items[at]
        is_widget = isinstance(item, Widget)
        offsets, size = [], []
        for axis, track in enumerate((column, row)):
            room, length = cells.lengths[axis][track], cells.sizes[axis][at]
            is_main, is_stretched = axis == self._t2d_main_axis, self._t2d_align == "stretch"
            if is_widget and (is_main or (is_stretched and (item.height if axis else item.width) is None)):
                length = room
            elif is_widget and not axis and length > room:
                length = max(room, length - item.t2d_spare_width())
            share = axis / 2 if is_stretched else tracks.SHARES[self._t2d_align]
            offsets.append(cells.starts[axis][track] + (room - length) * share // 1)
            size.append(length)
        if is_widget:
            item.t2d_resize(*size)
        box = item.t2d_rect if is_widget else cells.boxes[item.t2d_slot]
        item.x, item.y = inside.x + offsets[0] - box.x, inside.top - offsets[1] - box.top


class Row(Container):
    """Its children from left to right."""

    _t2d_main_axis, _t2d_align = 0, "center"


class Column(Container):
    """Its children from top to bottom."""

    _t2d_main_axis = 1


class Grid(Container):
    """Its children row by row. A column is as wide as its widest item, and a row as high as its highest."""

    columns = setting("columns", _columns, "How many items make a row.")

    def __init__(self, *children: Item, columns: int = 2, **attributes: Unpack[LayoutKeywords]) -> None:
        self.columns = columns
        super().__init__(*children, **attributes)


class Panel(Column):
    """A column on a background, which the pointer does not pass through."""

    t2d_is_solid = True
    t2d_opener: Widget | None = None  # of a list that drops down, which a press outside it closes
    _t2d_modal, _t2d_on_cancel = False, None

    on_cancel = callback("on_cancel", "Called at Escape or the pad's B, while it is modal or holds the focus.")

    def __init__(self, *children: Item, **attributes: Unpack[PanelKeywords]) -> None:
        super().__init__(*children, **attributes)  # type: ignore[misc]

    @property
    def modal(self) -> bool:
        """While it shows, all input is its own."""
        return self._t2d_modal

    @modal.setter
    def modal(self, value: bool) -> None:
        if value:
            layouts.modals[self.t2d_slot] = self
        self._t2d_modal = bool(value)

    def _t2d_make_parts(self) -> None:
        super()._t2d_make_parts()
        self._t2d_plate, self.modal = Plate(), self._t2d_modal

    def _t2d_usual_padding(self, style: Style) -> float:
        return 2 * style.theme.gap

    def t2d_paint(self) -> None:
        self._t2d_plate.show(self, self.t2d_theme.t2d_looks["panel", "normal"], self.t2d_rect)
