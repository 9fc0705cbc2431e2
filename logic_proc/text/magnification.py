"""How large each View shows its world, so that a label is rasterised for the largest."""

import numpy as np

from logic_proc.store.process import process, table
from logic_proc.text.face import Floats
from logic_proc.text.inherited import Family, bounded, what_matters


class Magnification:
    def __init__(self) -> None:
        self._worlds: dict[int, float] = {}  # by slot: the real pixels to a unit of its space, in its largest view
        self._spaces: list[int] = []
        self._stands: list[int] = []  # the spaces that nothing but views show
        self._family = np.zeros(0, np.intp)  # the views' cameras, with their ancestors
        self._last_seen: object = None

    def update(self, pixel_ratio: float) -> list[int]:
        """Once a step. Returns the worlds that are now shown at another size."""
        if not (process.views or self._worlds):
            return []
        views = [view for view in process.views.values() if view.t2d_is_shown()]
        spaces = [view.t2d_space() for view in views]
        links = [(each.t2d_eye.t2d_slot, each.world.t2d_slot) for each in views]
        seen = links, [space.t2d_slot for space in spaces], pixel_ratio
        if self._last_seen == (seen, what_matters(table.rows.take(self._family)).tobytes()):
            return []
        before, self._worlds, self._spaces = self._worlds, {}, seen[1]
        self._stands = [view.t2d_stand_slot() for view in views]
        family = Family(np.array([eye for eye, _ in links], np.intp))
        direct = family.densities(pixel_ratio)
        for _ in views:  # each round gets one more level of views within views right
            worlds: dict[int, float] = {}
            for (_, world), density in zip(links, self.widened(family, direct).max(axis=1), strict=True):
                worlds[world] = max(worlds.get(world, 0.0), float(density))
            if worlds == self._worlds:
                break
            self._worlds = worlds
        self._family, self._last_seen = family.slots, (seen, what_matters(family.rows).tobytes())
        return [slot for slot in before | self._worlds if before.get(slot) != self._worlds.get(slot)]

    def widened(self, family: Family, direct: Floats) -> Floats:
        """The greatest of the `direct` densities, which are those on the screen, and those in any view."""
        if not self._worlds or not (zooms := family.greatest_above(self._worlds)).any():
            return direct
        in_space, _ = family.placed(1.0, self._spaces)
        is_off_screen = family.greatest_above(dict.fromkeys(filter(None, self._stands), 1.0)) * zooms > 0
        return bounded(np.maximum(in_space * zooms[:, None], np.where(is_off_screen[:, None], 0, direct)))
