"""`python -m benchmarks.soak`: makes and drops things of every kind, and fails unless what is held stays flat."""

import argparse
import gc
import mmap
import statistics
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tandem2d import (
    Blur,
    Circle,
    Clip,
    Director,
    Group,
    Label,
    Material,
    Node,
    Particles,
    RenderTexture,
    Sprite,
    SpriteBatch,
    Texture,
    actions,
)

SIDE = 96
ALIVE = 48
FILES = 200
SAMPLES = 60
# How far the last quarter's median may lie above the second's. The first quarter fills the bounded caches,
# and what is alive at any one moment is random.
LEEWAY = {"logic MB": 2.0, "renderer MB": 4.0, "GL objects": 12.0}

_TINT = "uniform float amount;\nvec4 effect(vec2 uv) {{ return sample_texture(picture, uv) * amount * {:.6f}; }}"


class Churn:
    """Each step adds one thing, of each kind in turn, and drops the oldest."""

    def __init__(self, director: Director, folder: Path) -> None:
        self._director, self._random = director, np.random.default_rng(0)
        self._alive: deque[Node] = deque()
        self._files = [folder / f"{number}.png" for number in range(FILES)]
        for path in self._files:
            Image.fromarray(self._pixels()).save(path, compress_level=0)
        self._makers = deque(
            [self._tree, self._batch, self._file, self._array, self._label, self._shaded, self._target, self._sparks]
        )

    def step(self) -> None:
        self._makers.rotate()
        node = self._director.scene.add(self._makers[0]())
        node.position = self._number(SIDE), self._number(SIDE)
        self._alive.append(node)
        if len(self._alive) > ALIVE:
            self._alive.popleft().detach()
        self._director.step()

    def drop_all(self) -> None:
        while self._alive:
            self._alive.pop().detach()

    def _number(self, most: int) -> int:
        return int(self._random.integers(1, most + 1))

    def _pixels(self) -> NDArray[np.uint8]:
        return self._random.integers(0, 256, (self._number(100), self._number(100), 4), np.uint8)

    def _tree(self) -> Node:
        top = Clip(mask=Circle(9))
        for depth in range(self._number(40)):
            top.add(Node(z=-depth)).add(Circle(2, x=depth))
        top.run(actions.RotateBy(360, duration=1).forever())
        return top

    def _batch(self) -> Node:
        batch = SpriteBatch(Texture.from_array([[255]]), int(2 ** self._random.uniform(0, 10)))
        batch.positions = self._random.uniform(-SIDE, SIDE, (batch.count, 2))
        return batch

    def _file(self) -> Node:
        return Sprite(self._files[self._number(FILES) - 1], scale=0.2)

    def _array(self) -> Node:
        return Sprite(Texture.from_array(self._pixels(), mipmaps=self._number(2) == 1), scale=0.2)

    def _label(self) -> Node:
        letters = "".join(chr(0x40F + self._number(64)) for _ in range(self._number(12)))
        return Label(f"{letters} {self._number(10**9)}", font_size=self._random.uniform(6, 30))

    def _shaded(self) -> Node:
        # Compiling is slow, so only some sources are new.
        source = _TINT.format(self._random.random() if self._number(8) == 1 else 1)
        return Sprite(Texture.from_array([[255]]), scale=8, material=Material(source, uniforms={"amount": 0.5}))

    def _target(self) -> Node:
        target = RenderTexture((self._number(40), self._number(40)))
        target.add(Group(material=Blur(1))).add(Circle(self._number(20)))
        return Sprite(target.texture)

    def _sparks(self) -> Node:
        return Particles(burst=self._number(100), start_size=2)


def resident_megabytes(pid: int | str) -> float:
    """Without mapped files: the system drops their pages when it likes, which could hide a leak."""
    resident, mapped = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return (resident - mapped) * mmap.PAGESIZE / 1e6


def growth(samples: list[float]) -> float:
    quarter = len(samples) // 4
    return statistics.median(samples[-quarter:]) - statistics.median(samples[quarter : 2 * quarter])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    if not minutes > 0:
        parser.error("--minutes must be above zero")
    if sys.platform != "linux":
        parser.error("it reads memory from /proc, which needs Linux")
    Texture.memory_budget = 1 << 19  # a fraction of the files, so that they come and go
    history: dict[str, list[float]] = {name: [] for name in LEEWAY}
    with tempfile.TemporaryDirectory() as folder, Director((SIDE, SIDE), headless=True, fps=30) as director:
        churn, start = Churn(director, Path(folder)), time.monotonic()
        print(*(f"{name:>12}" for name in ("seconds", "steps", *LEEWAY)))
        for sample in range(1, SAMPLES + 1):
            while time.monotonic() < start + 60 * minutes * sample / SAMPLES:
                churn.step()
            gc.collect()  # a dropped subtree is a cycle, and is held until the collector comes round
            director.step()
            director.sync()
            stats = director.stats
            figures = resident_megabytes("self"), resident_megabytes(director.render_pid), stats.gl_objects
            for samples, figure in zip(history.values(), figures, strict=True):
                samples.append(figure)
            row = round(time.monotonic() - start), stats.frames_sent, *(round(figure, 1) for figure in figures)
            print(*(f"{value:>12}" for value in row), flush=True)
    failures = [f"{name} grew" for name, samples in history.items() if growth(samples) > LEEWAY[name]]
    if stats.restarts:
        failures.append("the renderer was restarted")
    for name, samples in history.items():
        print(f"{name}: {growth(samples):+.1f} from the second quarter to the last (at most {LEEWAY[name]:+.1f})")
    print(f"Not flat: {', '.join(failures)}." if failures else "Flat.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
