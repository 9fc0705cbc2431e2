"""The base of shapes whose stroke can be dashed. The dashes are cut here, and drawn as a path or a fill."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from numpy.typing import ArrayLike

from logic_proc.base import strokes
from logic_proc.base.geometry import Affine
from logic_proc.base.outlines import Points
from logic_proc.nodes.drawable import Drawable
from logic_proc.nodes.fields import Field, store
from logic_proc.nodes.outline_elements import fill_elements, path_elements
from logic_proc.nodes.screen_size import Pen
from shm.protocol import rows


class DashKeywords(TypedDict, total=False):
    dashes: Sequence[float] | None
    dash_offset: float


def shared_with_subclasses(name: str, check: Callable[[Any, str], Any], doc: str) -> Any:
    """A setting whose name a subclass may use for data of its own, which then reads back as it was written."""

    def read(node: Any) -> Any:
        return vars(node).get(name, getattr(node, f"_t2d_{name}"))

    def write(node: Any, value: Any) -> None:
        if node._t2d_is_users:
            vars(node)[name] = value
        try:
            checked = check(value, name)
        except (TypeError, ValueError):
            if not node._t2d_is_users:
                raise
        else:
            node._t2d_restyle()
            setattr(node, f"_t2d_{name}", checked)

    return Field(read, write, doc)


def checked_offset(value: float, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} takes a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value!r}")
    return float(value)


class Dashable(Drawable):
    """Clicks and queries take its stroke as solid, whatever its dashes."""

    _t2d_dashes: tuple[float, ...] | None = None
    _t2d_dash_offset = 0.0
    _t2d_built_for: Affine | None = None  # the pen's axes, if the elements depend on them

    dashes: Field[tuple[float, ...] | None, Sequence[float] | None] = shared_with_subclasses(
        "dashes", strokes.checked_dashes, "The lengths of dashes and gaps in turn, or None for a solid line."
    )
    dash_offset: Field[float, float] = shared_with_subclasses(
        "dash_offset", checked_offset, "How far into the pattern of dashes the line starts."
    )

    def _t2d_restyle(self) -> None:
        """Have the next step build it again. A subclass may cause this before it calls its base's constructor."""
        raise NotImplementedError

    def _t2d_is_stale(self) -> bool:
        """Dashes and mitres are not cut by the renderer, so in pixels they follow the zoom from here."""
        return self._t2d_built_for is None or self._t2d_built_for != Pen(self).axes

    def _t2d_store_form(self, width: float | None) -> None:
        """Of a path this wide, or of a fill."""
        store(self, "stroke", width or 0)
        store(self, "form", rows.FILL if width is None else rows.PATH)

    def _t2d_stroke_elements(self, path: Points, width: float, is_round: bool) -> dict[int, ArrayLike]:
        pen = Pen(self)
        self._t2d_store_form(width if is_round else None)
        if is_round and self._t2d_dashes is None:
            return path_elements(path, width, not pen.is_own)
        path, self._t2d_built_for = pen.measure_points(path), None if pen.is_own else pen.axes
        if self._t2d_dashes is not None:
            path = strokes.dashed(path, self._t2d_dashes, self._t2d_dash_offset)
        if is_round:
            return path_elements(pen.place_points(path), width, not pen.is_own)
        return fill_elements(*map(pen.place_points, strokes.mitred(path, width)))
