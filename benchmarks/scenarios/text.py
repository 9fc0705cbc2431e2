"""Text that changes."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from benchmarks.scenarios.base import HEIGHT, Scenario, Stamps

FONT = Path(__file__).parents[2] / "logic_proc" / "text" / "fonts" / "NotoSans-Regular.ttf"
FAMILY = "Noto Sans"


@dataclass(frozen=True)
class Labels(Scenario):
    """Every label gets a new score each frame, and no two labels have the same.

    Rasterisers disagree on small text, so the picture is judged on one more label, a large digit.
    The small ones are counted.
    """

    columns: ClassVar[int] = 12

    def places(self) -> list[tuple[int, int, int]]:
        """The start of each label's baseline, and its font size in pixels."""
        cells = (divmod(index, self.columns) for index in range(self.count))
        return [*((4 + 100 * column, 5 + 17 * row, 16) for row, column in cells), (1210, 320, 112)]

    def texts(self, frame: int) -> list[str]:
        scores = range(10_000 + frame * 977 % 20_000, 100_000, 131)[: self.count]
        return [*[f"Score: {score}" for score in scores], str(frame % 10)]

    def count_shown(self, picture: np.ndarray) -> dict[str, float]:
        boxes = (picture[HEIGHT - y - 10 : HEIGHT - y, x + 55 : x + 90, :3] for x, y, _ in self.places()[:-1])
        return {"scores_shown": sum(bool(box.mean() > 20) for box in boxes)}

    def answers(self) -> dict[str, float]:
        return {"scores_shown": self.count}

    def stamps(self) -> Stamps:
        from PIL import Image, ImageDraw, ImageFont

        centres, images = [], []
        fonts = {size: ImageFont.truetype(FONT, size) for size in {size for *_, size in self.places()}}
        for (x, y, size), text in zip(self.places(), self.texts(self.check_frames - 1), strict=True):
            left, top, right, bottom = fonts[size].getbbox(text, anchor="ls")
            image = Image.new("RGBA", (right - left, bottom - top), "black")
            ImageDraw.Draw(image).text((-left, -top), text, "white", fonts[size], "ls")
            centres.append((x + (left + right) / 2, y - (top + bottom) / 2))
            images.append(np.asarray(image))
        return Stamps(np.array(centres), images)
