"""SVG files as images, drawn by resvg."""

import json
import math
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.file_versions import FileVersion
from logic_proc.resources import svg_files, svg_rasteriser
from logic_proc.resources.recipes import Recipe
from shm.assets import image_files
from shm.protocol.errors import AssetError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_FONTS, _FAMILY = Path(__file__).parents[1] / "text" / "fonts", "Noto Sans"
_PIXELS_TO_A_UNIT = {"in": 96, "cm": 38, "mm": 3.8, "pc": 16, "pt": 1.3, "em": 16}
# Of processor time: a small picture gets the least, and a second more for each of these pixels or bytes.
LEAST_SECONDS, MAX_SECONDS, _WORK_TO_A_SECOND = 3, 10, 500_000
_PATIENCE = 30  # seconds on the clock, which a busy machine spends on others too


@dataclass(frozen=True)
class Drawing(Recipe):
    """At the file's own size, or as large as fits in the middle of `size`."""

    size: tuple[int, int] | None

    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        root, embedder = svg_files.root_of(file.content), svg_files.Embedder(Path(file.path))
        options: dict[str, Any] = {"dpi": 96}
        if size := self.size or svg_files.pixel_size(root):
            image_files.check_size(*size, file.path)
        if self.size is not None:
            options["width"], options["height"] = self.size
        options["svg_string"] = embedder.text_of(root, Path(file.path))
        options["skip_system_fonts"] = not embedder.has_text
        if embedder.has_text:
            options["font_dirs"] = [str(_FONTS)]
            kinds = "font", "serif", "sans_serif", "cursive", "fantasy", "monospace"
            options |= {f"{kind}_family": _FAMILY for kind in kinds}
        work = (math.prod(size) if size else _area(root)) + len(options["svg_string"])
        # Text begins with a look at every installed font.
        seconds = MAX_SECONDS if embedder.has_text else int(min(LEAST_SECONDS + work / _WORK_TO_A_SECOND, MAX_SECONDS))
        pixels = image_files.decode(_rasterised(options, seconds), file.path)
        if self.size is None:
            return pixels
        pixels = pixels[: self.size[1], : self.size[0]]
        across, down = self.size[0] - pixels.shape[1], self.size[1] - pixels.shape[0]
        return np.pad(pixels, [(down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)])


def _area(root: "Element") -> float:
    """About how many pixels a drawing has that states its size in other units, or only by its view box."""
    area, box = 1.0, root.get("viewBox", "").replace(",", " ").split()[2:]
    for key, in_box in zip(("width", "height"), box if len(box) == 2 else ("", ""), strict=True):
        side = root.get(key, "%")
        if not (match := re.fullmatch(r"(\d+\.?\d*)([a-z]*)", in_box if side.endswith("%") else side)):
            return math.inf
        area *= max(1.0, float(match[1])) * _PIXELS_TO_A_UNIT.get(match[2], 1)
    return area


def _program() -> list[str]:
    if not getattr(sys, "frozen", False):
        return [sys.executable, "-P", svg_rasteriser.__file__]
    if flag := getattr(sys, "tandem2d_svg_flag", None):  # set by our start-up hook
        return [sys.executable, flag]
    raise AssetError("this frozen program cannot draw an SVG: freeze it with PyInstaller, or export a PNG")


def _rasterised(options: dict[str, Any], seconds: int) -> bytes:
    patience = 3 * seconds if sys.platform == "win32" else _PATIENCE  # Windows has no limit on processor time
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / svg_rasteriser.REQUEST).write_text(json.dumps(options | {"resources_dir": name, "seconds": seconds}))
        try:
            done = subprocess.run(
                [*_program(), name],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=patience,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except subprocess.TimeoutExpired:
            raise AssetError(f"drawing it takes longer than the limit of {patience} seconds") from None
        if done.returncode == 1:  # an exception
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise AssetError(f"cannot draw the SVG: {last_line}")
        if done.returncode:
            limits = f"{seconds} seconds or {svg_rasteriser.MAX_BYTES >> 20:,} MB"
            raise AssetError(f"drawing it takes more than the limit of {limits}")
        if (refusal := folder / svg_rasteriser.REFUSAL).exists():
            raise AssetError(f"cannot draw the SVG: {refusal.read_text('utf-8')}")
        return (folder / svg_rasteriser.PICTURE).read_bytes()
