"""Textured triangles: a user's mesh, the nine-slice sprite and the tiled sprite."""

import itertools
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments, outlines, pieces
from logic_proc.base.geometry import Point, Rect, Vec2, rect_around
from logic_proc.nodes.built_batch import BuiltBatch
from logic_proc.nodes.drawable import Anchored, AnchoredKeywords, DrawableKeywords
from logic_proc.nodes.fields import Field, raise_flag, setting, store
from logic_proc.nodes.mesh_builder import mesh_builder
from logic_proc.nodes.outline_elements import FLOAT32_RANGE
from logic_proc.nodes.shapes import checked_size
from logic_proc.resources.texture import Texture, TextureSource, as_texture
from shm.protocol import rows

_TWO_TRIANGLES = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)])
_OF_A_BOX = 2 * _TWO_TRIANGLES + (0, 1)  # as indices into its left, bottom, right and top


def _checked_texture(value: TextureSource, name: str) -> Texture:
    return as_texture(value)


def _checked_triangles(value: ArrayLike | None, name: str) -> NDArray[Any] | None:
    if value is None:
        return None
    indices = np.array(value)
    if indices.size and (indices.dtype.kind not in "ui" or indices.size % 3 or indices.min() < 0):
        raise ValueError(f"{name} takes indices of vertices, three to a triangle")
    indices.flags.writeable = False
    return indices


def _checked_colors(value: ArrayLike | None, name: str) -> NDArray[np.uint8] | None:
    if value is None:
        return None
    given = arguments.color_array(value, name)
    if given.ndim != 2 or given.shape[1] not in (3, 4):
        raise ValueError(f"{name} must have shape (n, 3) or (n, 4), not {given.shape}")
    colors = np.pad(given, ((0, 0), (0, 4 - given.shape[1])), constant_values=255)
    colors.flags.writeable = False
    return colors


class _Textured(BuiltBatch):
    _t2d_form = rows.MESH

    texture = setting("texture", _checked_texture, "A Texture; takes a path too.")

    def _t2d_build_later(self) -> None:
        mesh_builder.add(self, self._t2d_build)


class Mesh(_Textured):
    """Triangles cut from a texture. The arrays read back read-only; assign new ones to change them."""

    vertices: Field[NDArray[np.float64], ArrayLike] = setting(
        "vertices", arguments.points, "(n, 2) points of the node's own space."
    )
    uvs: Field[NDArray[np.float64], ArrayLike] = setting(
        "uvs", arguments.points, "(n, 2): (0, 0) is the texture's bottom left, (1, 1) its top right."
    )
    triangles: Field[NDArray[Any] | None, ArrayLike | None] = setting(
        "triangles", _checked_triangles, "(m, 3) indices; None takes the vertices in threes."
    )
    colors: Field[NDArray[np.uint8] | None, ArrayLike | None] = setting(
        "colors", _checked_colors, "(n, 3 or 4), blended across each triangle; or None."
    )

    def __init__(
        self,
        texture: TextureSource,
        vertices: ArrayLike,
        uvs: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        colors: ArrayLike | None = None,
        **attributes: Unpack[DrawableKeywords],
    ) -> None:
        self.texture, self.vertices, self.uvs = texture, vertices, uvs
        self.triangles, self.colors = triangles, colors
        self._t2d_corners()
        super().__init__(**attributes)

    def _t2d_corners(self) -> NDArray[np.intp]:
        count = len(self.vertices)
        corners = np.arange(count) if self.triangles is None else self.triangles.ravel().astype(np.intp)
        if len(self.uvs) != count or (self.colors is not None and len(self.colors) != count):
            raise ValueError(f"{self!r} has {count} vertices, and needs as many uvs and colors")
        if len(corners) % 3 or corners.max(initial=-1) >= count:
            raise ValueError(f"the triangles of {self!r} do not fit its {count} vertices")
        return corners

    def _t2d_build(self) -> dict[int, ArrayLike]:
        corners = self._t2d_corners()
        is_far = np.abs(self.vertices).max(initial=0) > FLOAT32_RANGE
        origin = (self.vertices.mean(axis=0) if is_far else np.zeros(2)).astype(np.float32)
        store(self, "extent_x", float(origin[0]))
        store(self, "extent_y", float(origin[1]))
        return {
            rows.POSITIONS: self.vertices[corners] - origin,
            rows.SCALES: self.uvs[corners],
            rows.COLORS: 255 if self.colors is None else self.colors[corners],
            rows.FRAMES: self.texture.t2d_id,
        }

    def t2d_local_bounds(self) -> Rect | None:
        return rect_around(self.vertices)

    def t2d_pieces(self) -> pieces.Pieces:
        return pieces.of_triangles(*self.vertices[self._t2d_corners()].reshape(-1, 3, 2).transpose(1, 0, 2))

    def t2d_contains(self, point: Point) -> bool:
        triangles = self.vertices[self._t2d_corners()].reshape(-1, 3, 2)
        return outlines.is_inside(triangles, np.roll(triangles, -1, axis=1), point)


class _Panel(_Textured, Anchored):
    size: Field[Vec2, Point] = setting("size", checked_size, "Width and height.")

    def t2d_local_bounds(self) -> Rect:
        return self._t2d_anchored(*self.size)


def _checked_border(value: int | Sequence[int], name: str) -> tuple[int, ...]:
    sides = np.ravel(value)
    if len(sides) not in (1, 4) or (sides < 0).any() or (sides % 1).any():
        raise ValueError(f"{name} takes whole pixels: one number, or (left, top, right, bottom); not {value!r}")
    return tuple(np.broadcast_to(sides, 4).astype(int).tolist())


class NineSlice(_Panel):
    """Stretches a texture to `size`, keeping its corners as they are and its edges as thick as they are."""

    border: Field[tuple[int, ...], int | Sequence[int]] = setting(
        "border", _checked_border, "Pixels that do not stretch: (left, top, right, bottom)."
    )

    def __init__(
        self,
        texture: TextureSource,
        size: Point,
        border: int | Sequence[int],
        **attributes: Unpack[AnchoredKeywords],
    ) -> None:
        self.texture, self.size, self.border = texture, size, border
        self._t2d_cut_from: object = None
        self._t2d_cut()
        super().__init__(**attributes)

    def _t2d_cut(self) -> None:
        """Into pieces, by column and row from the bottom left. As regions, they cannot bleed into each other."""
        if self._t2d_cut_from != (self.texture, self.border):
            (left, top, right, bottom), (width, height) = self.border, self.texture.size
            if left + right >= width or top + bottom >= height:
                raise ValueError(f"the border {self.border} leaves no middle in {self.texture!r}")
            columns = (0, left), (left, width - left - right), (width - right, right)
            lines = (height - bottom, bottom), (top, height - top - bottom), (0, top)
            self._t2d_pieces = regions = {
                (column, line): self.texture.region(x, y, across, down)
                for (column, (x, across)), (line, (y, down)) in itertools.product(enumerate(columns), enumerate(lines))
                if across and down
            }
            # Each corner's indices into the four upright cuts and then the four level ones.
            self._t2d_corners = (np.array(list(regions))[:, None] + _TWO_TRIANGLES + (0, 4)).reshape(-1, 2)
            self._t2d_pictures = {
                rows.SCALES: np.tile(_TWO_TRIANGLES, (len(regions), 1)),
                rows.FRAMES: np.repeat([region.t2d_id for region in regions.values()], 6),
            }
            self._t2d_cut_from = self.texture, self.border

    def _t2d_build(self) -> dict[int, ArrayLike]:
        self._t2d_cut()
        box, (left, top, right, bottom) = self.t2d_local_bounds(), self.border
        # Borders that do not fit shrink together.
        fit_x, fit_y = min(1, box.width / max(left + right, 1)), min(1, box.height / max(top + bottom, 1))
        xs = box.x, box.x + left * fit_x, box.right - right * fit_x, box.right
        ys = box.y, box.y + bottom * fit_y, box.top - top * fit_y, box.top
        return {rows.POSITIONS: np.array(xs + ys).take(self._t2d_corners), **self._t2d_pictures}


class TiledSprite(_Panel):
    """Fills `size` with repeats of a texture, from the bottom left."""

    offset: Field[Vec2, Point] = setting(
        "offset", arguments.pair, "Slides the pattern by this many pixels; the rectangle stays."
    )

    def __init__(
        self,
        texture: TextureSource,
        size: Point,
        *,
        offset: Point = (0, 0),
        **attributes: Unpack[AnchoredKeywords],
    ) -> None:
        self.texture, self.size, self.offset = texture, size, offset
        raise_flag(self, rows.REPEAT)
        super().__init__(**attributes)

    def _t2d_build(self) -> dict[int, ArrayLike]:
        (x, y, width, height), (wide, high) = self.t2d_local_bounds(), self.texture.size
        u, v = -self.offset.x % wide, -self.offset.y % high
        return {
            rows.POSITIONS: np.array((x, y, x + width, y + height)).take(_OF_A_BOX),
            rows.SCALES: np.array((u / wide, v / high, (u + width) / wide, (v + height) / high)).take(_OF_A_BOX),
            rows.FRAMES: self.texture.t2d_id,
        }
