"""SVG files as images, drawn by resvg."""

import json
import math
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.file_versions import FileVersion
from logic_proc.resources import svg_files, svg_rasteriser
from logic_proc.resources.recipes import Recipe
from shm.assets import image_files
from shm.protocol.errors import AssetError

_FONTS, _FAMILY = Path(__file__).parents[1] / "text" / "fonts", "Noto Sans"
_PATIENCE = 30  # seconds on the clock. Where the system counts a process's own seconds, those run out first


@dataclass(frozen=True)
class Drawing(Recipe):
    """At the file's own size, or as large as fits in the middle of `size`."""

    size: tuple[int, int] | None

    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        root, embedder = svg_files.root_of(file.content), svg_files.Embedder(Path(file.path))
        options: dict[str, Any] = {"dpi": 96}
        if self.size is not None:
            image_files.check_size(*self.size, file.path)
            options["width"], options["height"] = self.size
        elif all(sides := [re.fullmatch(r"(\d+\.?\d*)(px)?", root.get(key, "")) for key in ("width", "height")]):
            width, height = (math.ceil(float(side[1])) for side in sides if side)
            image_files.check_size(width, height, file.path)
        options["svg_string"] = embedder.text_of(root, Path(file.path))
        options["skip_system_fonts"] = not embedder.has_text
        if embedder.has_text:
            options["font_dirs"] = [str(_FONTS)]
            kinds = "font", "serif", "sans_serif", "cursive", "fantasy", "monospace"
            options |= {f"{kind}_family": _FAMILY for kind in kinds}
        pixels = image_files.decode(_rasterised(options), file.path)
        if self.size is None:
            return pixels
        pixels = pixels[: self.size[1], : self.size[0]]
        across, down = self.size[0] - pixels.shape[1], self.size[1] - pixels.shape[0]
        return np.pad(pixels, [(down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)])


def _program() -> list[str]:
    if not getattr(sys, "frozen", False):
        return [sys.executable, "-P", svg_rasteriser.__file__]
    if flag := getattr(sys, "tandem2d_svg_flag", None):  # set by our start-up hook
        return [sys.executable, flag]
    raise AssetError("this frozen program cannot draw an SVG: freeze it with PyInstaller, or export a PNG")


def _rasterised(options: dict[str, Any]) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / svg_rasteriser.REQUEST).write_text(json.dumps(options | {"resources_dir": name}))
        try:
            done = subprocess.run(
                [*_program(), name],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except subprocess.TimeoutExpired:
            raise AssetError(f"drawing it takes longer than the limit of {_PATIENCE} seconds") from None
        if done.returncode == 1:  # an exception
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise AssetError(f"cannot draw the SVG: {last_line}")
        if done.returncode:
            limits = f"{svg_rasteriser.MAX_SECONDS} seconds or {svg_rasteriser.MAX_BYTES >> 20:,} MB"
            raise AssetError(f"drawing it takes more than the limit of {limits}")
        if (refusal := folder / svg_rasteriser.REFUSAL).exists():
            raise AssetError(f"cannot draw the SVG: {refusal.read_text('utf-8')}")
        return (folder / svg_rasteriser.PICTURE).read_bytes()
