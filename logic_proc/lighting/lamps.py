"""Keeps a Lighting's glows in step with its lights, redoing only those that have changed and can be seen."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from logic_proc.lighting import glows
from logic_proc.lighting.casters import Casters
from logic_proc.lighting.edges import Boxes, Indices
from logic_proc.lighting.glows import Glow
from logic_proc.lighting.light import Light, all_lights
from logic_proc.lighting.members import Members, carried, differing, earlier_places
from logic_proc.lighting.shadows import reaches, shine
from logic_proc.nodes.node import Node
from logic_proc.queries.box_tree import overlap, overlapping_boxes
from logic_proc.resources.texture import Texture
from logic_proc.store.process import process, table

# The rows of a light's style. A change to any of the first four changes its elements.
_CONE, _PICTURE, _SHADOWS, _LIGHTS_SOLIDS, _RADIUS, _IS_ROUND = range(6)
_MASK_REACH = 1.5  # radii, as a picture that glides trails its mask


class Lamps:
    def __init__(self, lighting: Node, parent: Node) -> None:
        self._parent, self._members = parent, Members(lighting, [])
        self._lights: Sequence[Light] = []
        self._glows: list[Glow] = []
        self._pictures: list[Texture] = []
        self._slots, self._edits, self._lights_solids = glows.slots_of([]), -1, True
        self._styles, self._frames = np.zeros((6, 0)), np.zeros((6, 0))  # as they are now; a dark light's frame is NaN
        self._drawn_styles, self._drawn_frames = self._styles, self._frames  # as the glows have them
        self._has_jumped, self._is_behind = np.zeros(0, bool), False
        self._white: Texture | None = None

    def replace(self, lighting: Node, lights: Sequence[Light]) -> None:
        places = earlier_places(self._lights, lights)
        for gone in set(range(len(self._glows))).difference(places.tolist()):
            self._glows[gone].remove()
        self._glows = [Glow(self._parent) if place < 0 else self._glows[place] for place in places.tolist()]
        self._slots = glows.slots_of([glow.picture for glow in self._glows])
        self._drawn_styles, self._drawn_frames = (
            carried(self._drawn_styles, places),
            carried(self._drawn_frames, places),
        )
        self._lights, self._members, self._edits = lights, Members(lighting, lights), -1

    def forget_shadows(self, boxes: Boxes) -> None:
        """Of the lights that reach these boxes."""
        drawn = ((self._drawn_styles[_SHADOWS] == 1) & ~np.isnan(self._drawn_frames[0])).nonzero()[0]
        frames = self._drawn_frames[:, drawn]
        frames = _widened(frames) if process.collecting.interpolates else frames
        pairs = overlapping_boxes(reaches(frames), boxes[:, ~np.isnan(boxes[0])])
        drawn = drawn[np.concatenate([drawn[:0], *(lights for lights, _ in pairs)])]
        self._drawn_styles[_CONE, drawn] = np.nan
        self._is_behind |= bool(len(drawn))

    def update(self, lighting: Node, casters: Casters, seen: Boxes, lights_solids: bool) -> list[Light]:
        """Returns the lights that have just been found to be past the limits."""
        if self._members.have_changed() | self._read_styles(lights_solids):
            self._read_looks(lighting)
            self._is_behind = True
        if not self._is_behind:
            return []
        styles, frames = self._styles, self._frames
        is_on, has_moved = ~np.isnan(frames[0]), differing(frames, self._drawn_frames)
        is_shadowed = (styles[_SHADOWS] == 1) & bool(casters)
        is_stale = is_on & (differing(styles[:_RADIUS], self._drawn_styles[:_RADIUS]) | (has_moved & is_shadowed))
        is_waiting = is_stale & ~overlap(reaches(frames)[:, :, None], seen).any(axis=1)
        is_shown = is_on & ~is_waiting
        was_shown = ~np.isnan(self._drawn_frames[0])
        glides = has_moved & was_shown & ~self._has_jumped & process.collecting.interpolates

        refused = self._rebuild((is_stale & is_shown).nonzero()[0], is_shadowed, glides, casters)
        moved = (has_moved & is_shown).nonzero()[0]
        glows.place(self._slots[moved], frames[:, moved])
        table.jumped_slots[self._slots[moved[~glides[moved]]]] = process.collecting.interpolates
        glows.show(self._slots, is_shown)
        self._drawn_frames[:, moved], self._drawn_styles[:, is_shown] = frames[:, moved], styles[:, is_shown]
        # What is not shown keeps no frame, and so has its shadows cast afresh when it returns.
        self._drawn_frames[:, ~is_shown] = self._drawn_styles[_CONE, ~is_shown] = np.nan
        self._is_behind = bool(is_waiting.any())
        return [self._lights[at] for at in refused]

    def _read_styles(self, lights_solids: bool) -> bool:
        if (self._edits, self._lights_solids) == (all_lights.edits, lights_solids):
            return False
        self._edits, self._lights_solids = all_lights.edits, lights_solids
        self._pictures = [light.t2d_picture() for light in self._lights]
        styles = [
            (light.cone, picture.t2d_id, light.shadows, lights_solids, light.radius, light.t2d_is_round())
            for light, picture in zip(self._lights, self._pictures, strict=True)
        ]
        self._styles = np.array(styles, np.float64).reshape(-1, 6).T
        return True

    def _read_looks(self, lighting: Node) -> None:
        frames, colors, self._has_jumped = self._members.looks(lighting)
        frames[:4] *= self._styles[_RADIUS]
        a, b, c, d = frames[:4]
        size = np.hypot(a, b)
        # Turning a disc changes nothing, and an upright picture is the quickest to draw.
        is_disc = (self._styles[_IS_ROUND] == 1) & (
            abs(np.hypot(c, d) - size) + abs(a * c + b * d) / size < size * 1e-9
        )
        frames[:4, is_disc] = size[is_disc] * np.array([[1], [0], [0], [1]])
        frames[:, ~((size > 0) & (size < math.inf) & (colors[:, 3] > 0))] = np.nan
        self._frames = frames
        glows.store_all(self._slots, "color", np.rint(colors * 255).astype(np.uint8).view(np.uint32).ravel())

    def _rebuild(
        self, stale: Indices, is_shadowed: NDArray[np.bool_], glides: NDArray[np.bool_], casters: Casters
    ) -> list[int]:
        """The renderer can glide a picture, but not recast its shadows. As a mask, they keep to their walls."""
        if not len(stale):
            return []
        chosen = [self._glows[at] for at in stale.tolist()]
        fans, textures = [glow.picture for glow in chosen], [self._pictures[at] for at in stale.tolist()]
        frames, cones, shadowed = self._frames[:, stale], self._styles[_CONE, stale], is_shadowed[stale]
        is_masked = shadowed & glides[stale]
        for glow, wanted in zip(chosen, is_masked.tolist(), strict=True):
            glow.set_masked(wanted)
        if is_masked.any():
            masks = [glow.mask for glow in chosen if glow.mask is not None]
            self._white = self._white or Texture.from_array([[255]], filter="nearest")
            slots, wider = glows.slots_of(masks), _widened(frames[:, is_masked])
            glows.place(slots, wider)
            table.jumped_slots[slots] = True
            fans, textures = fans + masks, textures + [self._white] * len(masks)
            frames, cones = np.hstack([frames, wider]), np.append(cones, np.full(len(masks), 360.0))
            shadowed, stale = (
                np.append(shadowed & ~is_masked, np.ones(len(masks), bool)),
                np.append(stale, stale[is_masked]),
            )
        order, triangles, refused = shine(frames, cones, shadowed.nonzero()[0], casters, self._lights_solids)
        glows.fill([fans[at] for at in order.tolist()], [textures[at] for at in order.tolist()], triangles)
        return stale[refused].tolist()  # type: ignore[no-any-return]


def _widened(frames: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.vstack([frames[:4] * _MASK_REACH, frames[4:]])
