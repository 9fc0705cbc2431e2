"""TextField: one line of text to edit."""

import math
import operator
from collections.abc import Callable
from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Rect, Vec2
from logic_proc.events.event import Event, is_printed_on
from logic_proc.input.state import Input
from logic_proc.nodes.groups import Clip
from logic_proc.nodes.node import Node
from logic_proc.nodes.shapes import Rectangle
from logic_proc.text.carets import Caret, CaretLine
from logic_proc.ui.control import Control, ControlKeywords, callback, notify
from logic_proc.ui.editing import MAX_CHARACTERS, Editing, one_line
from logic_proc.ui.plate import Plate, add_part
from logic_proc.ui.text import checked_text
from logic_proc.ui.theme import faded
from logic_proc.ui.widget import Size, Style, painted, set_text

_BLINK = 0.5  # seconds
_BLINKS_FOR = 8.0  # seconds after the last key. The caret then stays on, so that a still field sends nothing
_CARET_WIDTH = 2


class TextFieldKeywords(ControlKeywords, total=False):
    placeholder: str
    password: bool
    max_length: int | None
    selection: tuple[int, int]
    on_change: Callable[[str], object] | None
    on_submit: Callable[[str], object] | None


def _max_length(value: int | None, name: str) -> int | None:
    return None if value is None else arguments.count(value, name, MAX_CHARACTERS)


def _placeholder(value: str, name: str) -> str:
    return one_line(checked_text(value, name))


class TextField(Control):
    t2d_takes_text = True
    _t2d_placeholder, _t2d_password = "", False
    _t2d_max_length: int | None = None
    _t2d_scroll = _t2d_line_x = _t2d_idle = 0.0
    _t2d_drags_words = False

    placeholder = painted("placeholder", _placeholder, "Shown faintly while it is empty.")
    password = painted("password", arguments.switch, "Shows a dot for each grapheme, and refuses to copy.")
    max_length = painted("max_length", _max_length, "The most graphemes that the player can enter, or None.")
    on_change = callback("on_change", "Called with `text` when the player changes it.")
    on_submit = callback("on_submit", "Called with `text` at Enter or the pad's A.")

    def __init__(self, text: str = "", **attributes: Unpack[TextFieldKeywords]) -> None:
        self._t2d_editing = Editing()
        self.text = text
        super().__init__(**attributes)  # type: ignore[misc]

    @property
    def text(self) -> str:
        """Setting another puts the caret at its end and forgets the history. Line breaks become spaces."""
        return self._t2d_editing.text

    @text.setter
    def text(self, value: str) -> None:
        if len(checked_text(value, "text")) > MAX_CHARACTERS:
            raise ValueError(f"the text has {len(value):,} characters; a TextField's limit is {MAX_CHARACTERS:,}")
        if (value := one_line(value)) != self._t2d_editing.text:
            self.t2d_repaint()
            self._t2d_editing = Editing(value)

    @property
    def selection(self) -> tuple[int, int]:
        """Its start and end, as indices of `text`. They are equal at a bare caret."""
        start, end = (sum(map(len, self._t2d_editing.graphemes[:each])) for each in self._t2d_editing.selection)
        return start, end

    @selection.setter
    def selection(self, value: tuple[int, int]) -> None:
        start, end = (arguments.count(operator.index(each), "selection", len(self.text)) for each in value)
        self.t2d_repaint()
        self._t2d_editing.select(self._t2d_editing.index_at(start), self._t2d_editing.index_at(end))

    def _t2d_make_parts(self) -> None:
        self._t2d_editing, self._t2d_plate = Editing(self.text), Plate()
        # Only text that overflows is put in a clip, as that costs a draw call.
        self._t2d_inside: Node = add_part(self, Node())
        self._t2d_clip: Clip | None = None
        self._t2d_label = self._t2d_inside.add(self._t2d_new_label())
        self._t2d_caret: Rectangle = add_part(self._t2d_inside, Rectangle((0, 0), anchor=(0.5, 0), visible=False))
        self._t2d_highlights = add_part(self._t2d_inside, Node(z=-1))
        self._t2d_line_of: tuple[Any, CaretLine] | None = None

    def _t2d_fill_clone(self, clone: Any, duplicate: Callable[[Any], Any]) -> None:
        self._t2d_line_of = None
        super()._t2d_fill_clone(clone, duplicate)

    def _t2d_parts(self) -> list[Node]:
        return [*super()._t2d_parts(), self._t2d_label, self._t2d_caret, *self._t2d_highlights.children]

    def _t2d_measure(self, style: Style) -> Size:
        theme = style.theme
        return 13 * theme.font_size, set_text(self._t2d_label, "", theme).size.y + 2 * theme.padding[1]

    def _t2d_shown(self) -> list[str]:
        graphemes = self._t2d_editing.graphemes
        return ["•"] * len(graphemes) if self._t2d_password else graphemes

    def _t2d_line(self) -> CaretLine:
        key = self._t2d_label.t2d_style, self.text, self._t2d_password
        if self._t2d_line_of is None or self._t2d_line_of[0] != key:
            self._t2d_line_of = key, CaretLine(key[0], self._t2d_shown())
        return self._t2d_line_of[1]

    def t2d_paint(self) -> None:
        theme, look, label, editing = self.t2d_theme, self._t2d_look("field"), self._t2d_label, self._t2d_editing
        self._t2d_plate.show(self, look, self.t2d_rect)
        width, height = set_text(label, "".join(self._t2d_shown()) or self._t2d_placeholder, theme).size
        inset, line = min(round(theme.padding[0] * 0.7), self.t2d_rect.width / 2), self._t2d_line()
        box, caret = self.t2d_rect.inflated((-2 * inset, 0)), line.x_of(editing.caret)
        if line.width <= box.width:
            self._t2d_scroll = (line.width - box.width) * line.is_right_to_left
        else:
            self._t2d_scroll = max(min(self._t2d_scroll, caret, line.width - box.width), caret - box.width, 0)
        self._t2d_line_x = x = box.x - math.ceil(self._t2d_scroll)
        label.position = x, y = x, box.y + (box.height - height) // 2
        label.color = faded(look.text_color or (), 1 if editing.text else 0.45)
        self._t2d_clip_to(box.inflated((2 * _CARET_WIDTH, 0)), width > box.width)
        if self.t2d_has_focus:
            self._t2d_caret.position, self._t2d_caret.size = (round(x + caret), y), (_CARET_WIDTH, height)
            self._t2d_caret.color = look.text_color or ()
        self._t2d_show_caret()
        stretches = line.stretches(*editing.selection) if self.t2d_has_focus else []
        for old in self._t2d_highlights.children:
            old.detach()
        for left, right in stretches:
            place, color = (round(x + left), y), faded(theme.accent, 0.5)
            size = round(x + right) - place[0], height
            add_part(self._t2d_highlights, Rectangle(size, anchor=(0, 0), position=place, color=color))

    def _t2d_clip_to(self, box: Rect, overflows: bool) -> None:
        if overflows and self._t2d_clip is None:
            self._t2d_clip = add_part(self, Clip(box))
        if self._t2d_clip is not None:
            self._t2d_clip.rect, self._t2d_clip.visible = box, overflows
            if self._t2d_inside.parent is not (parent := self._t2d_clip if overflows else self):
                Node.add(parent, self._t2d_inside)

    def _t2d_show_caret(self) -> None:
        is_on = self._t2d_idle >= _BLINKS_FOR or self._t2d_idle % (2 * _BLINK) < _BLINK
        self._t2d_caret.visible = self.t2d_has_focus and is_on

    def t2d_tick(self, dt: float) -> None:
        self._t2d_idle += dt
        self._t2d_show_caret()

    def t2d_set_state(self, name: str, value: bool) -> None:
        if name == "t2d_has_focus":
            self._t2d_idle = 0
        super().t2d_set_state(name, value)

    def _t2d_touched(self) -> None:
        self._t2d_idle = 0
        self.t2d_repaint()

    def t2d_press(self, point: Vec2, event: Event, clicks: int) -> None:
        editing, caret = self._t2d_editing, self._t2d_line().nearest(point.x - self._t2d_line_x)
        self._t2d_touched()
        self._t2d_drags_words = clicks > 1
        if clicks == 1:
            editing.move(caret, "shift" in event.modifiers)
        elif clicks == 2 and not self._t2d_password:
            editing.select(*editing.word_around(caret.at - caret.trails))
        else:
            editing.select(0, len(editing.graphemes))

    def t2d_drag(self, point: Vec2) -> None:
        if not self._t2d_drags_words:
            self._t2d_touched()
            self._t2d_editing.move(self._t2d_line().nearest(point.x - self._t2d_line_x), extends=True)

    def t2d_click(self) -> None:
        pass

    def t2d_activate(self) -> None:
        notify(self.on_submit, self.text)

    def t2d_type(self, event: Event, input: Input) -> None:
        before = self.text
        self._t2d_touched()
        if event.type == "text":
            self._t2d_editing.insert(event.text, self._t2d_max_length, run="typing")
        elif shortcut := _shortcut(event):
            self._t2d_obey(shortcut, input)
        else:
            self._t2d_use_key(event.key, event.modifiers)
        if self.text != before:
            notify(self.on_change, self.text)

    def _t2d_obey(self, shortcut: str, input: Input) -> None:
        editing = self._t2d_editing
        if shortcut == "all":
            editing.select(0, len(editing.graphemes))
        elif shortcut == "paste":
            editing.insert(input.clipboard.rstrip("\r\n"), self._t2d_max_length)
        elif shortcut in ("undo", "redo"):
            editing.undo(is_redo=shortcut == "redo")
        elif editing.selected and not self._t2d_password:
            input.clipboard = editing.selected
            if shortcut == "cut":
                editing.erase(editing.caret.at)

    def _t2d_use_key(self, key: str, modifiers: frozenset[str]) -> None:
        editing, extends = self._t2d_editing, "shift" in modifiers
        if key in ("home", "end"):
            editing.move(Caret(len(editing.graphemes) * (key == "end")), extends)
        elif key in ("backspace", "delete"):
            far, forward = self._t2d_jump(key == "delete", modifiers), key == "delete"
            editing.erase(editing.caret.at + (1 if forward else -1) if far is None else far, run=key)
        elif key in ("left", "right"):
            line, to_right = self._t2d_line(), key == "right"
            if (far := self._t2d_jump(to_right != line.is_right_to_left, modifiers)) is not None:
                editing.move(Caret(far, trails=far > editing.caret.at), extends)
            elif editing.selected and not extends:
                ends = Caret(editing.selection[0], trails=False), Caret(editing.selection[1])
                editing.move((max if to_right else min)(ends, key=line.x_of))
            else:
                editing.move(line.moved(editing.caret, to_right), extends)

    def _t2d_jump(self, forward: bool, modifiers: frozenset[str]) -> int | None:
        """Control or Alt go by words, and Command by the line. A password shows no words."""
        if modifiers.isdisjoint(("control", "alt", "super")):
            return None
        if "super" in modifiers or self._t2d_password:
            return len(self._t2d_editing.graphemes) * forward
        return self._t2d_editing.past_word(forward)


_BY_LETTER = {"a": "all", "c": "copy", "x": "cut", "v": "paste", "z": "undo", "y": "redo"}
_BY_KEY = {("insert", "control"): "copy", ("insert", "shift"): "paste", ("delete", "shift"): "cut"}


def _shortcut(event: Event) -> str | None:
    if event.modifiers - {"shift"} in ({"control"}, {"super"}):  # with Alt too, it is AltGr, which types
        for letter, name in _BY_LETTER.items():
            if is_printed_on(event, letter):
                return "redo" if name == "undo" and "shift" in event.modifiers else name
    return _BY_KEY.get((event.key, *event.modifiers))  # type: ignore[arg-type]
