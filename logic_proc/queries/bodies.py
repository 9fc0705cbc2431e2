"""Bodies: the areas that a query looks at, in world space, taken from nodes or from a batch's rows."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import pieces
from logic_proc.base.geometry import Affine, Vec2
from logic_proc.nodes.area import Area, covers, is_circle, own_area
from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.nodes.node import Node
from logic_proc.queries.placing import classes_of, pick, world_frames
from logic_proc.store.process import registry, table
from shm.protocol import rows

Nodes: TypeAlias = Node | Iterable[Node]
Indices: TypeAlias = NDArray[np.intp]

_LARGEST = 1e37  # as far as the renderer draws


class Bodies(NamedTuple):
    """Only areas that are finite and not flat."""

    frames: Affine
    is_round: NDArray[np.bool_]
    owners: Indices  # each one's place in the user's list or batch
    boxes: NDArray[np.float64]  # (4, n): left, bottom, right, top
    is_half: NDArray[np.bool_] | None = None  # which are triangles, if any can be
    source: list[Node] | ColumnBatch | None = None  # what they stand for, unless they are pieces
    members: Indices = np.zeros(0, np.intp)  # each one's place in `source`

    def halves(self, which: Indices) -> NDArray[np.bool_]:
        return np.zeros(len(which), bool) if self.is_half is None else self.is_half[which]

    def areas(self, which: Any) -> Area:
        return Area(pick(self.frames, which), self.is_round[which])


def bodies(frames: Affine, is_round: Any, owners: Indices, source: list[Node] | ColumnBatch | None = None) -> Bodies:
    # Quicker than np.broadcast_arrays, which would be much of a small query's time.
    *columns, is_round = (
        each if getattr(each, "shape", ()) == owners.shape else np.full(owners.shape, each)
        for each in (*frames, is_round)
    )
    a, b, c, d, x, y = frames = Affine(*columns)
    wide, high = abs(a) + abs(c), abs(b) + abs(d)
    boxes = np.array([x - wide, y - high, x + wide, y + high])
    if is_round.any():
        wide, high = np.hypot(a, c), np.hypot(b, d)
        boxes = np.where(is_round, [x - wide, y - high, x + wide, y + high], boxes)
    real = (a * d != b * c) & (abs(x) + abs(y) + wide + high < _LARGEST)
    members = np.arange(len(owners)) if not isinstance(source, ColumnBatch) else owners
    if real.all():
        return Bodies(frames, is_round, owners, boxes, None, source, members)
    return Bodies(pick(frames, real), is_round[real], owners[real], boxes[:, real], None, source, members[real])


def of_pieces(found: pieces.Pieces, owners: Indices) -> Bodies:
    made = bodies(Affine(*found[:6]), found[6] == pieces.DISC, owners)
    return made._replace(is_half=found[6, made.members] == pieces.TRIANGLE)


def in_pieces(found: Bodies, which: Indices) -> Bodies | None:
    """Some of the bodies, cut to their exact shapes. None if they have those already. `which` may repeat."""
    source = found.source
    if source is None or not len(which) or (isinstance(source, ColumnBatch) and not source.t2d_rows_have_pieces):
        return None
    which = np.bincount(which).nonzero()[0]
    if isinstance(source, ColumnBatch):
        cut, within = source.t2d_row_pieces(found.members[which])
        return of_pieces(pieces.transformed(source.t2d_world_transform(), cut), found.owners[which[within]])
    nodes = list(map(source.__getitem__, found.members[which].tolist()))
    own = {at: cut for at, node in enumerate(nodes) if (cut := node.t2d_pieces()) is not None}
    if not own:
        return None
    cut_nodes, counts = [nodes[at] for at in own], [cut.shape[1] for cut in own.values()]
    slots, within = _slots(cut_nodes), np.repeat(np.arange(len(own)), counts)
    placed = pick(world_frames(cut_nodes, slots, table.rows.take(slots)), within)
    whole = np.delete(which, list(own))
    both = [pieces.pieces(*found.areas(whole)), pieces.transformed(placed, np.hstack(list(own.values())))]
    return of_pieces(np.hstack(both), found.owners[np.append(whole, which[list(own)][within])])


def of_rows(batch: ColumnBatch, which: Indices | None = None) -> Bodies:
    if which is None:  # else they were picked from the columns as these are now
        batch.t2d_catch_up()
    (frames, is_round), placed = batch.t2d_row_areas(which), batch.t2d_world_transform()
    owners = np.arange(batch.count) if which is None else which
    return bodies(frames if placed == Affine() else placed @ frames, is_round, owners, batch)


def of_nodes(nodes: Nodes) -> tuple[list[Node], Bodies]:
    """One node stands for every picture in its subtree. In a list, one without a picture answers for those below."""
    if isinstance(nodes, Node):
        listed = [nodes, *_visible_below(nodes)]
        return listed, bodies(*_world_areas(listed)[0], np.arange(len(listed)), listed)
    listed = list(nodes)
    (frames, is_round), pictureless = _world_areas(listed)
    owners = np.arange(len(listed))
    parts = [(owner, part) for owner in pictureless for part in _visible_below(listed[owner])]
    if parts:
        (more_frames, more_round), _ = _world_areas([part for _, part in parts])
        frames = Affine(*np.hstack([frames, more_frames]))
        is_round, owners = np.append(is_round, more_round), np.append(owners, [owner for owner, _ in parts])
    return listed, bodies(frames, is_round, owners, listed + [part for _, part in parts])


@np.errstate(all="ignore")
def loose_boxes(nodes: list[Node], slots: Indices) -> NDArray[np.float64]:
    """(4, n) boxes that hold each node's own picture with a little to spare. A batch's is endless."""
    # Measuring a batch takes far longer than testing its rows against a point.
    others = (table.rows["kind"][slots] == rows.BATCH).nonzero()[0].tolist()
    batches = [at for at in others if isinstance(nodes[at], ColumnBatch)]
    a, b, c, d, x, y = _world_areas(nodes, slots, batches)[0].frame
    wide, high = abs(a) + abs(c), abs(b) + abs(d)
    spare = (wide + high) * 1e-5  # rows hold sizes as float32
    boxes = np.array([x - wide - spare, y - high - spare, x + wide + spare, y + high + spare])
    boxes[:2, batches], boxes[2:, batches] = -np.inf, np.inf
    return boxes


def is_drawn_at(node: Node, point: Vec2) -> bool:
    """For a point in one of the node's bodies. Most quads are their bodies, but other pictures may fill only part."""
    if table.columns.kind[node.t2d_slot] == rows.QUAD and node.t2d_pieces() is None:
        return True
    return any(covers(part, point) for part in (_visible_below(node) if node.t2d_local_bounds() is None else [node]))


def _visible_below(top: Node) -> list[Node]:
    """Each parent before its children."""
    found, waiting, flags, hidden = [], [iter(top.children)], table.columns.flags, rows.HIDDEN
    while waiting:
        for node in waiting[-1]:
            if not (flags[node.t2d_slot] & hidden or node.t2d_is_own_world):
                found.append(node)
                if node.t2d_first_child is not None:
                    waiting.append(iter(node.children))
                    break
        else:
            waiting.pop()
    return found


def _slots(nodes: list[Node]) -> Indices:
    try:
        return np.array([node.t2d_slot for node in nodes], np.intp)
    except AttributeError:
        stray = next(node for node in nodes if not isinstance(node, Node))
        raise TypeError(f"a query takes nodes, not {stray!r}") from None


def _world_areas(
    nodes: list[Node], slots: Indices | None = None, skipped: Iterable[int] = ()
) -> tuple[Area, list[int]]:
    """A node that has no picture gets a flat area, and is listed. Those at the `skipped` indices are not measured."""
    slots = _slots(nodes) if slots is None else slots
    node_rows = table.rows.take(slots)
    is_quad = node_rows["kind"] == rows.QUAD
    is_sprite, is_box = (is_quad & (node_rows["form"] == form) for form in (rows.PICTURE, rows.BOX))
    is_box &= node_rows["blend"] & rows.IN_PIXELS == 0
    size = np.array([node_rows["extent_x"], node_rows["extent_y"]], float) * is_box
    is_round = is_box & is_circle(size[0], size[1], node_rows["corner"])
    if is_sprite.any():
        ids = node_rows["content"][is_sprite]
        firsts, which = classes_of(ids)
        sizes = np.array([registry.get(each).size for each in ids[firsts].tolist()], np.float64)  # type: ignore[union-attr]
        size[0][is_sprite], size[1][is_sprite] = sizes[:, 0][which], sizes[:, 1][which]
    local = np.zeros((6, len(nodes)))
    local[[0, 3]] = (size + node_rows["stroke"] * is_box) / 2
    local[4:] = (0.5 - np.array([node_rows["anchor_x"], node_rows["anchor_y"]], float)) * size
    pictureless = []
    is_other = ~(is_sprite | is_box)
    is_other[list(skipped)] = False
    for index in is_other.nonzero()[0].tolist():
        if (area := own_area(nodes[index])) is None:
            pictureless.append(index)
        else:
            local[:, index], is_round[index] = area
    return Area(world_frames(nodes, slots, node_rows) @ Affine(*local), is_round), pictureless
