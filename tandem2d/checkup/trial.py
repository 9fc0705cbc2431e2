"""`python -m tandem2d.checkup.trial BACKEND FILE`: draws the panels, saves the picture, and prints a frame's time."""

import statistics
import sys
import time

from PIL import Image

from tandem2d import Director, Label, Node, Tandem2dError
from tandem2d.checkup.panels import PANELS, SIDE

_COLUMNS, _CAPTION = 7, 16
_HEIGHT = SIDE + _CAPTION
SIZE = _COLUMNS * SIDE, -(-len(PANELS) // _COLUMNS) * _HEIGHT
# Each panel's left, top, right and bottom in the picture.
BOXES = {
    name: (column * SIDE, row * _HEIGHT, (column + 1) * SIDE, (row + 1) * _HEIGHT)
    for index, name in enumerate(PANELS)
    for row, column in [divmod(index, _COLUMNS)]
}
_MOST_FRAMES, _MOST_SECONDS = 30, 0.5


def _frame_seconds(director: Director) -> float:
    start = time.perf_counter()
    director.step()
    director.sync()
    return time.perf_counter() - start


def main(backend: str, path: str) -> None:
    # `dt` is 0, so every frame is the same picture.
    with Director(SIZE, headless=True, backend=backend, fps=None, fixed_dt=0, background=(40, 44, 56)) as director:  # type: ignore[arg-type]
        for name, (left, top, _, _) in BOXES.items():
            node = director.scene.add(Node(position=(left + SIDE / 2, SIZE[1] - top - SIDE / 2)))
            PANELS[name](node)
            node.add(Label(name, font_size=12, y=-_HEIGHT / 2 + 2, color="silver"))
        first, later = _frame_seconds(director), [_frame_seconds(director)]
        while len(later) < _MOST_FRAMES and sum(later) < _MOST_SECONDS:
            later.append(_frame_seconds(director))
        Image.fromarray(director.screenshot()).save(path)
        if director.stats.restarts:
            sys.exit("the renderer crashed, and drew the scene only after a restart")
        print(f"{statistics.median(later) * 1e3:.1f} ms a frame, and {first * 1e3:,.0f} ms for the first")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Tandem2dError as error:
        sys.exit(f"{type(error).__name__}: {error}")
