"""Dropdown: a button that opens a list of options."""

import functools
import sys
import weakref
from collections.abc import Callable, Iterable
from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Rect
from logic_proc.nodes.groups import Groupable
from logic_proc.nodes.scene import Scene, world_root
from logic_proc.store.process import process
from logic_proc.ui.buttons import Button, Mark
from logic_proc.ui.containers import Panel
from logic_proc.ui.control import Control, ControlKeywords, callback, notify
from logic_proc.ui.layouts import layouts
from logic_proc.ui.plate import Plate
from logic_proc.ui.scroll_view import ScrollView
from logic_proc.ui.widget import Size, Style, place_text, set_text

_ARROW = (0.25, 0.62), (0.5, 0.37), (0.75, 0.62)
_LIST_PADDING = 4
_ON_TOP = float(sys.maxsize)


class DropdownKeywords(ControlKeywords, total=False):
    index: int
    value: Any
    on_change: Callable[[Any], object] | None


class _Option(Button):
    t2d_part = "option"
    t2d_focus_follows_pointer = True


class _List(Panel, Groupable):
    """It lies in the overlay, where no clip cuts it, and is a group, so that all its nodes are on top together."""

    def __init__(self, *children: Any, **attributes: Any) -> None:
        self.t2d_configure()
        super().__init__(*children, **attributes)


class Dropdown(Control):
    _t2d_index = 0
    _t2d_names: tuple[str, ...] = ()
    _t2d_options: tuple[Any, ...] = ()

    on_change = callback("on_change", "Called with `value` when the player chooses another.")

    def __init__(self, options: Iterable[Any] = (), **attributes: Unpack[DropdownKeywords]) -> None:
        self.options = options
        super().__init__(**attributes)  # type: ignore[misc]

    @property
    def options(self) -> tuple[Any, ...]:
        """Any objects, which are shown as `str` makes them. New ones keep `value` if they have it."""
        return self._t2d_options

    @options.setter
    def options(self, options: Iterable[Any]) -> None:
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise TypeError(f"options takes a list, not {options!r}")
        options, value = tuple(options), self.value
        index = options.index(value) if self._t2d_options and value in options else 0
        self.t2d_changed()
        vars(self).update(_t2d_names=tuple(map(str, options)), _t2d_options=options, _t2d_index=index)
        if self._t2d_is_made:
            self._t2d_close()

    @property
    def index(self) -> int:
        """Of the chosen option. Setting this or `value` calls no callback."""
        return self._t2d_index

    @index.setter
    def index(self, index: int) -> None:
        self.t2d_repaint()
        self._t2d_index = arguments.count(index, "index", max(0, len(self._t2d_options) - 1))

    @property
    def value(self) -> Any:
        """The chosen option, or None if there are none."""
        return self._t2d_options[self._t2d_index] if self._t2d_options else None

    @value.setter
    def value(self, value: Any) -> None:
        if value not in self._t2d_options:
            raise ValueError(f"{value!r} is not among the options {self._t2d_options!r:.200}")
        self.index = self._t2d_options.index(value)

    def _t2d_make_parts(self) -> None:
        self._t2d_plate, self._t2d_label, self._t2d_arrow = Plate(), self._t2d_new_label(), Mark(self, _ARROW)
        self._t2d_list: Callable[[], Panel | None] = lambda: None

    def _t2d_measure(self, style: Style) -> Size:
        sizes = [set_text(self._t2d_label, name, style.theme).size for name in self._t2d_names or [""]]
        (x, y), (width, height) = style.theme.padding, map(max, zip(*sizes, strict=True))
        return width + style.theme.font_size + style.theme.gap + 2 * x, height + 2 * y

    def t2d_paint(self) -> None:
        theme, look, rect = self.t2d_theme, self._t2d_look("button"), self.t2d_rect
        self._t2d_plate.show(self, look, rect)
        self._t2d_label.text = self._t2d_names[self._t2d_index] if self._t2d_names else ""
        place_text(self._t2d_label, rect.moved((theme.padding[0], 0)), 0, look.text_color)
        side = theme.font_size
        self._t2d_arrow.show(
            Rect(rect.right - side - theme.padding[0] * 0.7, rect.center.y - side / 2, side, side), look.text_color
        )

    def t2d_activate(self) -> None:
        scene = process.open_director("a Dropdown").scene  # type: ignore[attr-defined]
        if not self._t2d_names:
            return
        rows = [
            _Option(name, align="left", on_click=functools.partial(self._t2d_choose, index))
            for index, name in enumerate(self._t2d_names)
        ]
        view = ScrollView(*rows, gap=0, grow=1)
        opened = _List(view, modal=True, on_cancel=self._t2d_close, padding=_LIST_PADDING, theme=self.t2d_theme)
        opened.t2d_opener, self._t2d_list = self, weakref.ref(opened)
        opened.z = opened.global_z = _ON_TOP
        self._t2d_place(scene.overlay.add(opened), scene)
        view.scroll_to(rows[self._t2d_index])
        rows[self._t2d_index].focus()

    def _t2d_place(self, opened: Panel, scene: Scene) -> None:
        """Below the button, or above it if there is more room there."""
        transform = self.t2d_world_transform()
        if world_root(self) is scene:
            transform = scene.camera.t2d_transform() @ transform
        box, screen = self.t2d_bounds_through(transform), scene.camera.t2d_centre * 2
        scale = box.height / self.t2d_rect.height if self.t2d_rect.height and box.height else 1
        (width, height), gap = opened.size * scale, _LIST_PADDING * scale
        below, above = box.y - 2 * gap, screen.y - box.top - 2 * gap
        is_below = height <= below or below >= above
        width, height = max(width, box.width), max(0, min(height, below if is_below else above))
        opened.anchor, opened.scale, opened.size = (0, 0), scale, (width / scale, height / scale)
        opened.position = max(0, min(box.x, screen.x - width)), box.y - gap - height if is_below else box.top + gap
        layouts.settle()

    def _t2d_close(self) -> None:
        if (opened := self._t2d_list()) is not None:
            opened.detach()

    def _t2d_choose(self, index: int) -> None:
        self._t2d_close()
        if index != self._t2d_index:
            self.index = index
            notify(self.on_change, self.value)
