"""StatsOverlay: the Director's statistics, on the screen."""

import time
from typing import Unpack

from logic_proc.connection.stats import Stats
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.nodes.shapes import Rectangle
from logic_proc.store.process import process
from logic_proc.text.label import Label

_ROWS = ("frame rate", "logic", "render", "draw calls", "quads drawn", "quads culled", "ring use")


def _busy_ms(stages: dict[str, float]) -> float:
    """Showing the frame is mostly a wait too: for the display."""
    return sum(ms for name, ms in stages.items() if name not in ("wait", "present"))


class StatsOverlay(Node):
    """A panel to add to `scene.overlay`. Its position is its bottom left corner."""

    _t2d_panel: tuple[Node, ...] = ()

    def __init__(self, *, font_size: float = 13, interval: float = 0.5, **attributes: Unpack[NodeKeywords]) -> None:
        margin, width = round(0.7 * font_size), round(13 * font_size)
        names = Label("\n".join(_ROWS), font_size=font_size, anchor=(0, 0), position=(margin, margin), opacity=170)
        size = width + 2 * margin, names.size.y + 2 * margin
        self.add(Rectangle(size, anchor=(0, 0), color=(0, 0, 0, 170)))
        self.add(names)
        self._t2d_values = self.add(
            Label(font_size=font_size, align="right", anchor=(1, 0), x=margin + width, y=margin)
        )
        self._t2d_interval, self._t2d_since, self._t2d_frames = interval, 0.0, 0
        self._t2d_samples: list[Stats] = []
        self._t2d_panel = self.children[-3:]
        self.global_z = self.global_z  # a subclass's starting value was set before there were parts
        super().__init__(**attributes)
        self.schedule(self._t2d_sample)

    def _t2d_parts(self) -> tuple[Node, ...]:
        return self._t2d_panel

    @property
    def text(self) -> str:
        """What it shows, a figure a line."""
        return "\n".join(map(": ".join, zip(_ROWS, self._t2d_values.text.split("\n"), strict=False)))

    def _t2d_sample(self, dt: float) -> None:
        stats, now = process.open_director("StatsOverlay").stats, time.perf_counter()
        self._t2d_samples.append(stats)
        has_first_figures = stats.frames_drawn and not self._t2d_frames
        if self._t2d_since and now - self._t2d_since < self._t2d_interval and not has_first_figures:
            return
        samples, frames = self._t2d_samples, stats.frames_drawn - self._t2d_frames
        rate = f"{frames / (now - self._t2d_since):,.0f} fps" if self._t2d_frames and frames >= 0 else "-"
        self._t2d_values.text = "\n".join(
            [
                rate,
                f"{sum(_busy_ms(each.logic_ms) for each in samples) / len(samples):.2f} ms",
                f"{sum(_busy_ms(each.render_ms) for each in samples) / len(samples):.2f} ms",
                f"{stats.draw_calls:,}",
                f"{stats.quads_drawn:,}",
                f"{stats.quads_culled:,}",
                f"{max(each.ring_use for each in samples):.1%}",
            ]
        )
        self._t2d_since, self._t2d_frames, self._t2d_samples = now, stats.frames_drawn, []
