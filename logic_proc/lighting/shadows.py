"""The triangles of many lights among casters, with each light's work kept within bounds."""

import math

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine
from logic_proc.lighting import edges as outlines
from logic_proc.lighting.casters import Casters
from logic_proc.lighting.edges import NONE, Boxes, Indices
from logic_proc.lighting.visibility import Triangles, lit_triangles

MAX_EDGES = 4096  # within one light's reach

_EDGES_A_PASS = 8192
_EDGES_A_LIGHT = 8  # as much as a light itself adds to a pass
_UNIT_BOX = np.array([[-1.0], [-1.0], [1.0], [1.0]])
# In this order the CPU back end draws the two triangles as one rectangle.
_WHOLE_SQUARE = np.array([(-1, -1), (1, -1), (-1, 1), (-1, 1), (1, -1), (1, 1)], np.float64)


def reaches(frames: NDArray[np.float64]) -> Boxes:
    return outlines.boxes_through(Affine(*frames), _UNIT_BOX)


def shine(
    frames: NDArray[np.float64], cones: NDArray[np.float64], shadowed: Indices, casters: Casters, lights_solids: bool
) -> tuple[Indices, Triangles, Indices]:
    """The order in which the lights' triangles come, those, and the lights that are past the limits and left whole."""
    lights, edges, refused = shadowed[:0], NONE, shadowed[:0]
    if len(shadowed):
        asking, edges, too_wide = casters.near(reaches(frames[:, shadowed]))
        to_light = np.array(outlines.inverse(Affine(*frames)))
        edges, kept = outlines.clipped(outlines.transformed(Affine(*to_light[:, shadowed[asking]]), edges), 1.0)
        lights, refused = shadowed[asking[kept]], shadowed[too_wide]
    counts = np.bincount(lights, minlength=len(cones))
    refused = np.append(refused, (counts > MAX_EDGES).nonzero()[0])
    counts[refused] = 0
    is_cut = (counts > 0) | (cones < 360)
    whole, cut = (~is_cut).nonzero()[0], is_cut.nonzero()[0]
    parts = [Triangles(np.tile(_WHOLE_SQUARE, (len(whole), 1)), np.full(len(whole), len(_WHOLE_SQUARE)))]
    passes = (counts[cut] + _EDGES_A_LIGHT).cumsum() // _EDGES_A_PASS
    for number in range(passes[-1] + 1 if len(cut) else 0):
        together, places = cut[passes == number], np.full(len(cones), -1)
        places[together] = np.where(counts[together] > 0, np.arange(len(together)), -1)
        theirs = (places[lights] >= 0).nonzero()[0]
        half_cones = cones[together] * (math.pi / 360)
        parts.append(lit_triangles(half_cones, places[lights[theirs]], edges[:, theirs], lights_solids))
    return np.append(whole, cut), Triangles(*map(np.concatenate, zip(*parts, strict=True))), refused
