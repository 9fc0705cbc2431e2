"""What a View shows: where its world lies in the tables, and how parallax differs there from the scene's."""

from typing import Any, NamedTuple

from render_proc.pipeline.mirror import IS_GROUP, IS_HIDDEN, Mirror
from render_proc.pipeline.spaces import Space, Spaces
from render_proc.pipeline.viewport import Matrix, Viewport, compose, invert


class Pan(NamedTuple):
    """A view's camera, as the parallax layers of its world need it."""

    lens: tuple[float, float, float, float]  # from a step in the world to one in the surface's pixels
    ahead: tuple[float, float]  # of the scene's camera
    centre: tuple[float, float]  # from the view's corner

    def drifted(self, matrix: Matrix, drift: list[Any] | None) -> Matrix:
        """A group's rows place it for the scene's camera. This adds the rest of the way."""
        if drift is None:
            return matrix
        a, b, c, d, x, y, from_corner = drift
        x, y = self.ahead[0] - x - self.centre[0] * from_corner, self.ahead[1] - y - self.centre[1] * from_corner
        *_, x, y = compose((*self.lens, 0.0, 0.0), compose((a, b, c, d, 0.0, 0.0), (1.0, 0.0, 0.0, 1.0, x, y)))
        return *matrix[:4], matrix[4] + x, matrix[5] + y


class Sight(NamedTuple):
    top: int  # the world's node
    spaces: tuple[Space, ...]  # of the groups from the root of its coordinates down to the one that holds it


def look_through(mirror: Mirror, spaces: Spaces, slot: int, viewport: Viewport) -> tuple[Sight, Viewport, Pan] | None:
    """For the group at `slot`, which has a "view". None if its world is hidden or is not where it is said to be."""
    world, root, camera, centre = mirror.settings_of(slot)["view"]
    groups = _groups_above(mirror, world, root)
    if groups is None or not 0 <= camera < mirror.slots:
        return None
    (x, y, _), (scene_x, scene_y, _) = mirror.poses[slot].item(), mirror.poses[camera].item()
    matrix, tint = viewport.matrix, viewport.tint
    pan = Pan(matrix[:4], (scene_x - x, scene_y - y), tuple(centre))  # a camera's group lies at minus its position
    way = tuple(map(spaces.of, groups))
    for outer, inner in zip(way, groups[1:], strict=False):
        inverse = invert(matrix)
        spaces.update(outer, outer.origin, outer.unit if inverse is None else viewport.unit(inverse))
        a, b, c, d, x, y, red, green, blue, alpha = mirror.world[inner].item()
        matrix = pan.drifted(compose(matrix, (a, b, c, d, x, y)), mirror.settings_of(inner)["drift"])
        tint = tint[0] * red, tint[1] * green, tint[2] * blue, tint[3] * alpha
    return Sight(world, way), viewport._replace(matrix=matrix, tint=tint), pan


def _groups_above(mirror: Mirror, world: int, root: int) -> list[int] | None:
    """From `root` down."""
    if not (0 < world < mirror.slots and mirror.is_group(root)):
        return None
    groups: list[int] = []
    seen, slot = {0}, world
    while slot not in seen and not mirror.traits[slot] & IS_HIDDEN:
        if slot == root:
            return [root, *reversed(groups)]
        if slot != world and mirror.traits[slot] & IS_GROUP:
            groups.append(slot)
        seen.add(slot)
        slot = int(mirror.parents[slot])
    return None
