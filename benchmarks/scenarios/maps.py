"""Scenarios on a Tiled map that is `count` tiles wide and high."""

import base64
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from PIL import Image

from benchmarks.scenarios.base import CENTRE, WIDTH, Scenario, Stamps, sprite_image

TILE, KINDS = 32, 16

TMX = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" tiledversion="1.8.2" orientation="orthogonal" renderorder="right-down" infinite="0"
     width="{count}" height="{count}" tilewidth="{tile}" tileheight="{tile}" nextlayerid="2" nextobjectid="1">
 <tileset firstgid="1" name="tiles" tilewidth="{tile}" tileheight="{tile}" tilecount="{kinds}" columns="{kinds}">
  <image source="tiles.png" width="{sheet}" height="{tile}"/>
 </tileset>
 <layer id="1" name="ground" width="{count}" height="{count}">
  <data encoding="base64" compression="zlib">{data}</data>
 </layer>
</map>
"""


@dataclass(frozen=True)
class MapPan(Scenario):
    """The camera circles over the map at ten pixels a frame, and never sees past its edge."""

    def ids(self) -> np.ndarray:
        return np.random.default_rng(0).integers(1, KINDS + 1, (self.count, self.count)).astype("<u4")

    def images(self) -> list[np.ndarray]:
        return [sprite_image(index, TILE) for index in range(KINDS)]

    def save(self) -> Path:
        """Write the map and its tileset to the current folder."""
        Image.fromarray(np.hstack(self.images())).save("tiles.png")
        data = base64.b64encode(zlib.compress(self.ids().tobytes())).decode()
        path = Path("map.tmx")
        path.write_text(TMX.format(count=self.count, tile=TILE, kinds=KINDS, sheet=KINDS * TILE, data=data))
        return path

    def camera(self, frame: int) -> tuple[float, float]:
        middle = self.count * TILE / 2
        radius = middle - WIDTH / 2
        return middle + radius * math.cos(10 * frame / radius), middle + radius * math.sin(10 * frame / radius)

    def stamps(self) -> Stamps:
        rows, columns = np.indices((self.count, self.count)).reshape(2, -1)
        centres = np.column_stack([columns + 0.5, self.count - rows - 0.5]) * TILE
        return Stamps(centres - self.camera(self.check_frames - 1) + CENTRE, self.images(), self.ids().ravel() - 1)


@dataclass(frozen=True)
class MapLoad(MapPan):
    """Each frame loads the map afresh from its file and draws it, so the figure is the time to a first picture."""

    check_frames: ClassVar[int] = 1
