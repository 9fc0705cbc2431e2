"""Widgets. A setter only marks a widget; `layouts` measures, arranges and paints the marked ones once a step.

`interface` gives each event to a widget, through `pointing` and `focus`, before the game sees it.
"""

from logic_proc.input.claims import Claimant
from logic_proc.ui.buttons import Button, Checkbox
from logic_proc.ui.containers import Column, Grid, Panel, Row
from logic_proc.ui.dropdown import Dropdown
from logic_proc.ui.interface import Interface
from logic_proc.ui.ranges import ProgressBar, Slider
from logic_proc.ui.scroll_view import ScrollView
from logic_proc.ui.text import Text
from logic_proc.ui.text_field import TextField
from logic_proc.ui.theme import Look, Theme
from logic_proc.ui.widget import Spacer, Widget, WidgetKeywords

Claimant.kind = Interface

__all__ = [
    "Button",
    "Checkbox",
    "Column",
    "Dropdown",
    "Grid",
    "Look",
    "Panel",
    "ProgressBar",
    "Row",
    "ScrollView",
    "Slider",
    "Spacer",
    "Text",
    "TextField",
    "Theme",
    "Widget",
    "WidgetKeywords",
]
