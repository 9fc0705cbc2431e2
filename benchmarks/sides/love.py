"""LÖVE, whose game (`love_game/`) is told when to run a frame, so that one clock times every side."""

import subprocess
from pathlib import Path

import numpy as np

from benchmarks.scenarios import arrays, particles
from benchmarks.scenarios.base import DT, SIZE, SPRITE, sprite_image
from benchmarks.sides.base import Side, from_gl_rows


class Game(Side):
    def __init__(self, scene: str, image: np.ndarray, state: bytes) -> None:
        Path("state.bin").write_bytes(state)
        image.tofile("image.bin")
        command = ["love", str(Path(__file__).with_name("love_game")), scene, *map(str, (*SIZE, SPRITE))]
        self.game = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.version, self.driver = self._ask("version"), self._ask("driver")

    def _ask(self, command: str) -> str:
        print(command, file=self.game.stdin, flush=True)
        reply = self.game.stdout.readline()
        if not reply.startswith("ok "):
            raise RuntimeError(f"LÖVE failed: {reply.strip() or f'exit status {self.game.wait()}'}")
        return reply.removeprefix("ok ").strip()

    def frame(self, index: int) -> None:
        self._ask("frame")

    def finish(self) -> None:
        self._ask("finish")

    def picture(self) -> np.ndarray:
        self._ask("picture")
        # LÖVE's y points down, so its top row is the scene's bottom one.
        return from_gl_rows(Path("picture.bin").read_bytes())

    def close(self) -> None:
        self.game.communicate()


class Bounce(Game):
    def __init__(self, scenario: arrays.Bounce) -> None:
        super().__init__("bounce", sprite_image(), np.hstack([scenario.positions(), scenario.velocities()]).tobytes())


class Fountain(Game):
    def __init__(self, scenario: particles.Fountain) -> None:
        shared = ("count", "position", "rate", "lifespan", "speed", "gravity", "prewarm")
        settings = {name: getattr(scenario, name) for name in shared} | {
            "dt": DT,
            "scales": tuple(size / SPRITE for size in scenario.sizes),
            "colors": tuple(channel / 255 for color in scenario.colors for channel in color),
        }
        table = ", ".join(f"{name} = {value}" for name, value in settings.items())
        super().__init__("fountain", scenario.image(), f"({table})".translate(str.maketrans("()", "{}")).encode())

    def counters(self) -> dict[str, float]:
        return {"alive": int(self._ask("count"))}
