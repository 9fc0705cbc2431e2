"""Finds the widgets that a change affects, and lays out and paints those alone."""

import weakref
from typing import TYPE_CHECKING

import numpy as np

from logic_proc.base.interrupts import uninterrupted
from logic_proc.nodes.node import Node
from logic_proc.store import changes
from logic_proc.store.process import process, table
from logic_proc.text.typesetter import typesetter
from logic_proc.ui.theme import Theme
from shm.protocol.tables import grown

if TYPE_CHECKING:
    from logic_proc.ui.containers import Container
    from logic_proc.ui.widget import Widget


class Layouts:
    """A root is a widget that no other lays out. All of these are by slot."""

    def __init__(self) -> None:
        self.roots: weakref.WeakValueDictionary[int, Widget] = weakref.WeakValueDictionary()
        self.docked: weakref.WeakValueDictionary[int, Widget] = weakref.WeakValueDictionary()
        self.modals: weakref.WeakValueDictionary[int, Widget] = weakref.WeakValueDictionary()
        self.stale_roots: dict[int, Widget] = {}
        self.unpainted: dict[int, Widget] = {}
        self._containers: dict[int, weakref.ref[Container]] = {}  # of each item
        self._is_item = np.zeros(0, bool)
        self._default = Theme.default
        self._is_settling = False
        changes.flush_at_next_step(self)

    def watch(self, item: Node, container: "Container") -> None:
        if item.t2d_slot >= len(self._is_item):
            self._is_item = grown(self._is_item, len(table.rows))
        self.roots.pop(item.t2d_slot, None)
        self._is_item[item.t2d_slot] = True
        self._containers[item.t2d_slot] = weakref.ref(container)

    def restyle(self) -> None:
        """A root may inherit from a widget further up. Those whose style turns out the same do no work."""
        self.stale_roots.update(self.roots.items())

    def _notice_items(self) -> None:
        """Any node can be an item, and tells nobody when it is hidden, resized or taken away. But it marks its row."""
        count = len(self._is_item)
        marked = (table.dirty_slots[:count] | table.jumped_slots[:count]) & self._is_item
        for slot in (*marked.nonzero()[0].tolist(), *filter(self._containers.__contains__, typesetter.stale)):
            self.notice(slot)

    def notice(self, slot: int) -> None:
        """Have the layout that last held a node look at it."""
        reference = self._containers.get(slot)
        if reference is not None and ((container := reference()) is None or not container.t2d_look_at(slot)):
            self._is_item[slot] = False
            del self._containers[slot]

    def settle(self) -> None:
        """Bring every widget up to date."""
        if not self._is_settling:
            if self._containers:
                self._notice_items()
            if self._default is not Theme.default:
                if not isinstance(Theme.default, Theme):
                    raise TypeError(f"Theme.default takes a Theme, not {Theme.default!r}")
                self.restyle()
                self._default = Theme.default
            for widget in self.docked.values() if self.docked else ():
                if widget.t2d_screen_size != (size := _screen_of(widget) or widget.t2d_screen_size):
                    widget.t2d_screen_size, self.stale_roots[widget.t2d_slot] = size, widget
            self.catch_up()

    def catch_up(self) -> None:
        """With the widgets' own setters alone. It is cheap enough to call for each of many widgets."""
        if (self.stale_roots or self.unpainted) and not self._is_settling:
            self._work()

    @uninterrupted
    def _work(self) -> None:
        self._is_settling = True
        try:
            while self.stale_roots:
                self.stale_roots.popitem()[1].t2d_lay_out_as_root()
            while self.unpainted:
                widget = self.unpainted.popitem()[1]
                if widget.t2d_style is not None:  # else it is in a hidden item, and is painted when that shows
                    widget.t2d_paint()
        finally:
            self._is_settling = False

    def t2d_flush(self) -> bool:
        """A renderer's restart collects a frame between two steps, which uses up the marks."""
        if self._containers:
            self._notice_items()
        return True


def _screen_of(widget: Node) -> tuple[int, int] | None:
    """The size of the Director that holds it, or else of the current one."""
    slot, parents = widget.t2d_slot, table.columns.parent
    while parents[slot]:
        slot = parents[slot]
    sizes = [state.size for state in process.director_states if slot == state.root or slot in state.covered]
    return sizes[0] if sizes else next((state.size for state in reversed(process.director_states)), None)


layouts = Layouts()
