"""Which control of a Director has the keyboard, and which panel is modal."""

from logic_proc.nodes.scene import world_root
from logic_proc.ui import navigation
from logic_proc.ui.containers import Container, Panel
from logic_proc.ui.control import Control, focus_holders
from logic_proc.ui.layouts import layouts
from logic_proc.ui.pointing import Screen, is_within
from logic_proc.ui.scroll_view import ScrollView


class Focus:
    def __init__(self) -> None:
        self.control: Control | None = None
        self.modal: Panel | None = None
        self._places: list[tuple[Container, int]] = []  # so that using up an item does not jump to the top of the bag

    def give(self, control: Control, scrolls: bool = True) -> None:
        control.focus()
        self._move_to(control, scrolls)

    def update(self, screen: Screen) -> None:
        """After anything that may have shown, hidden or focused a widget."""
        if not (layouts.modals or focus_holders or self.control is not None or self.modal is not None):
            return
        self.modal = self._top_modal(screen)
        if (last := self.control) is not None and not _may_return_to(last):
            last.blur()
        holders = [each for each in focus_holders.values() if screen.holds(each) and is_within(each, self.modal)]
        holders = [each for each in holders if each.t2d_is_enabled]
        for earlier in holders[:-1]:
            earlier.blur()
        if holders:
            self._move_to(holders[-1])
        elif self.modal is not None and (heir := navigation.next_at(screen, self.modal, self._places)) is not None:
            self.give(heir)
        else:
            self._move_to(None)

    @staticmethod
    def _top_modal(screen: Screen) -> Panel | None:
        shown = []
        for panel in list(layouts.modals.values()):
            if isinstance(panel, Panel) and panel.modal and screen.holds(panel):
                if panel.t2d_opener is None or (screen.holds(panel.t2d_opener) and panel.t2d_opener.t2d_is_enabled):
                    shown.append(panel)
                else:
                    panel.detach()
        return max(shown, key=screen.order_of) if len(shown) > 1 else shown[0] if shown else None

    def _move_to(self, control: Control | None, scrolls: bool = True) -> None:
        self._places = [] if control is None or self.modal is None else navigation.places_of(control, self.modal)
        if control is self.control:
            return
        if self.control is not None:
            self.control.t2d_set_state("t2d_has_focus", False)
        self.control = control
        if control is not None:
            control.t2d_set_state("t2d_has_focus", True)
            for view in [*control.t2d_lineage()][1:] if scrolls else ():
                if isinstance(view, ScrollView) and is_within(control, view.t2d_content):
                    view.scroll_to(control)


def _may_return_to(control: Control) -> bool:
    """One that is covered or paused keeps its place. One that is hidden, disabled or taken out loses it."""
    is_in_scene = hasattr(world_root(control), "t2d_screen")
    return is_in_scene and control.t2d_is_enabled and all(each.visible for each in control.t2d_lineage())
