"""Screens of widgets. Libraries set text differently, so the picture is judged around it, and the texts are counted."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import HEIGHT, Scenario, Stamps

BUTTON_COLOR = 50, 70, 110
FONT_SIZE, GAP = 16, 4
_LONG = 55  # pixels: wider than five digits, and narrower than any other text


def _cell(size: tuple[int, int], color: tuple[int, ...]) -> np.ndarray:
    """Where the text goes it is chequered, and so not judged."""
    width, height = size
    image = np.full((height, width, 4), (*color, 255), np.uint8)
    image[4:-4:2, width // 2 - 52 : width // 2 + 52, :3] = 128
    return image


def _has_long_text(cell: np.ndarray) -> bool:
    inked = np.flatnonzero((cell[..., :3].min(axis=2) > 140).any(axis=0))
    return len(inked) > 0 and inked[-1] - inked[0] > _LONG


@dataclass(frozen=True)
class Widgets(Scenario):
    """Buttons and labels by turns, row by row from the top left. Ten get a new text in each frame."""

    columns: ClassVar[int] = 10
    cell: ClassVar[tuple[int, int]] = 124, 32
    least_agreement: ClassVar[float] = 0.97

    def corners(self) -> list[tuple[int, int]]:
        """Of each widget's top left, y down."""
        cells = (divmod(index, self.columns) for index in range(self.count))
        return [(column * (self.cell[0] + GAP), row * (self.cell[1] + GAP)) for row, column in cells]

    def is_button(self, index: int) -> bool:
        return index % 2 == 0

    def text(self, index: int) -> str:
        return f"{'Button' if self.is_button(index) else 'Caption'} {index}"

    def changes(self, frame: int) -> list[tuple[int, str]]:
        word = "Score " * (frame % self.check_frames == self.check_frames - 1)
        return [(at * 19 % self.count, f"{word}{10_000 + (frame * 977 + at * 131) % 90_000}") for at in range(10)]

    def count_shown(self, picture: np.ndarray) -> dict[str, float]:
        cells = (picture[y : y + self.cell[1], x : x + self.cell[0]] for x, y in self.corners())
        return {"texts_shown": int(sum(map(_has_long_text, cells)))}

    def answers(self) -> dict[str, float]:
        return {"texts_shown": self.count}

    def stamps(self) -> Stamps:
        centres = (np.array(self.corners()) + np.divide(self.cell, 2)) * (1, -1) + (0, HEIGHT)
        return Stamps(centres, [_cell(self.cell, BUTTON_COLOR), _cell(self.cell, (0, 0, 0))])


@dataclass(frozen=True)
class Scrolling(Scenario):
    """A list of `count` buttons, as high as the screen, scrolls on from its middle."""

    cell: ClassVar[tuple[int, int]] = 300, 32
    least_agreement: ClassVar[float] = 0.99

    def offset(self, frame: int) -> int:
        most = self.count * (self.cell[1] + GAP) - GAP - HEIGHT
        return (most // 2 + 7 * frame) % most

    def tops(self) -> np.ndarray:
        """Of the rows that show, y down."""
        tops = np.arange(self.count) * (self.cell[1] + GAP) - self.offset(self.check_frames - 1)
        return tops[(tops > -self.cell[1]) & (tops < HEIGHT)]

    def count_shown(self, picture: np.ndarray) -> dict[str, float]:
        cells = (picture[top : top + self.cell[1], : self.cell[0]] for top in self.tops()[1:-1])
        return {"texts_shown": int(sum(map(_has_long_text, cells)))}

    def answers(self) -> dict[str, float]:
        return {"texts_shown": len(self.tops()) - 2}

    def stamps(self) -> Stamps:
        centres = [(self.cell[0] / 2, HEIGHT - top - self.cell[1] / 2) for top in self.tops()]
        return Stamps(np.array(centres), [_cell(self.cell, BUTTON_COLOR)])
