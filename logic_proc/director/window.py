"""The Director's window settings. They travel with the next frame, and a headless renderer ignores most."""

import os
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments, file_versions, files
from logic_proc.base.arguments import Color
from logic_proc.base.geometry import Point
from logic_proc.resources import svg_files
from logic_proc.resources.recipes import Recipe
from logic_proc.resources.svg import Drawing
from logic_proc.resources.texture import rgba_pixels
from shm.assets import image_files
from shm.protocol import events

FitPolicy: TypeAlias = Literal["letterbox", "integer", "expand"]
Picture: TypeAlias = str | os.PathLike[str] | ArrayLike

LARGEST_PICTURE = 1024
_SVG_ICON_SIZE = 256, 256


def _pixels(picture: Picture, svg_size: tuple[int, int] | None) -> NDArray[np.uint8]:
    if not isinstance(picture, str | os.PathLike):
        return rgba_pixels(picture)
    file = file_versions.current(os.path.abspath(picture), image_files.MAX_FILE_BYTES)
    with files.loading(Path(file.path)):
        return (Drawing(svg_size) if svg_files.is_one(file.content) else Recipe()).pixels(file)


def _packed(picture: Picture, svg_size: tuple[int, int] | None = None) -> list[Any]:
    pixels = _pixels(picture, svg_size)
    height, width, _ = pixels.shape
    if max(width, height) > LARGEST_PICTURE:
        raise ValueError(f"an icon or cursor is at most {LARGEST_PICTURE} pixels a side, not {width}x{height}")
    return [width, height, pixels.tobytes()]


class WindowSettings:
    # Replaced and never changed in place, as a frame that is waiting to go may hold it.
    _t2d_window: dict[str, Any] = {"hotspot": (0, 0)}  # noqa: RUF012
    _t2d_icon: Picture | None = None

    def _t2d_set(self, **settings: Any) -> None:
        self._t2d_window = self._t2d_window | settings

    @property
    def title(self) -> str:
        return str(self._t2d_window["title"])

    @title.setter
    def title(self, value: str) -> None:
        self._t2d_set(title=str(value))

    @property
    def background(self) -> tuple[int, ...]:
        return self._t2d_background

    @background.setter
    def background(self, value: Color) -> None:
        self._t2d_background = tuple(arguments.color_bytes(value))

    @property
    def fit(self) -> str:
        """How `size` fills the window: "letterbox" scales it, "integer" by whole steps, "expand" changes it."""
        return str(self._t2d_window["fit"])

    @fit.setter
    def fit(self, value: FitPolicy) -> None:
        self._t2d_set(fit=events.FITS[arguments.choice(value, "fit", events.FITS)])

    @property
    def fullscreen(self) -> bool:
        return bool(self._t2d_window["fullscreen"])

    @fullscreen.setter
    def fullscreen(self, value: bool) -> None:
        self._t2d_set(fullscreen=bool(value))

    @property
    def pixel_snap(self) -> bool:
        """Whether upright sprites are drawn at whole logical pixels, so that pixel art does not shimmer."""
        return bool(self._t2d_window["snap"])

    @pixel_snap.setter
    def pixel_snap(self, value: bool) -> None:
        self._t2d_set(snap=bool(value))

    @property
    def icon(self) -> Picture | None:
        """An image file or an array of pixels. macOS and Wayland show no window icons."""
        return self._t2d_icon

    @icon.setter
    def icon(self, value: Picture | None) -> None:
        self._t2d_set(icon=None if value is None else _packed(value, _SVG_ICON_SIZE))
        self._t2d_icon = value

    @property
    def cursor(self) -> str:
        """One of the system's shapes, "hidden", or "captured" for endless motion. "image" while it is one."""
        cursor = self._t2d_window["cursor"]
        return cursor if isinstance(cursor, str) else "image"

    @cursor.setter
    def cursor(self, value: str) -> None:
        self._t2d_set(cursor=events.CURSORS[arguments.choice(value, "cursor", events.CURSORS)])

    def set_cursor_image(self, picture: Picture, hotspot: Point = (0, 0)) -> None:
        """`hotspot` is the pixel that points, from the picture's top left."""
        width, height, _ = packed = _packed(picture)
        x, y = arguments.pair(hotspot, "hotspot")
        if not (0 <= x < width and 0 <= y < height):
            raise ValueError(f"the hotspot {hotspot!r} is outside the {width}x{height} cursor")
        self._t2d_set(cursor=packed, hotspot=(int(x), int(y)))
