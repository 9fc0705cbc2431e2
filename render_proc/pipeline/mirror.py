"""Apply: the renderer's copy of the tables, and the marks that tell later stages what has changed."""

import ctypes
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import (
    ArrayOf,
    Bytes,
    FloatRows,
    Floats,
    IntRows,
    Ints,
    LongRows,
    Longs,
    Words,
    kernel,
    struct,
)
from render_proc.pipeline.catalog import GROUP_SETTINGS, Catalog
from render_proc.pipeline.checks import Nodes, check_nodes, check_regions
from shm.protocol import rows
from shm.protocol.errors import ProtocolError
from shm.protocol.rows import BATCH, GROUP, INDEX_MASK, PLACES, PLAIN, SIZES, Y_SORT
from shm.protocol.tables import blank_like, grown, opaque
from shm.protocol.wire import GROUP_DEFAULTS, Frame, Rows

# `dirty` holds this beside the wire's bits of `touched`.
MOVED = 16
# `traits`: all that ordering needs of a node, in one byte.
DRAWS, IS_GROUP, BEHIND, HAS_GLOBAL_Z, SORTS, HAS_CHILDREN, IS_HIDDEN = 1, 2, 4, 8, 16, 32, 64
# `stale`, at a group's slot: a member changed; the members or their order changed; one may use other resources.
TOUCHED, RESHAPED, REDRESSED = 1, 2, 4

POSE = np.dtype([("x", "f8"), ("y", "f8"), ("rotation", "f8")], align=True)  # the wire's, less its guard
WORLD = np.dtype(
    [(name, "f8") for name in ("a", "b", "c", "d", "tx", "ty")]
    + [(name, "f4") for name in ("red", "green", "blue", "alpha")],
    align=True,
)
# A sprite's corners; or a transform, then a batch's anchor or a shape's extent. `detail` is a sprite's region,
# or the bits of a corner's radius.
RECORD = np.dtype(
    [(name, "f4") for name in "abcdxyuv"] + [("color", "u4"), ("detail", "u4"), ("flags", "u4"), ("stroke", "f4")],
    align=True,
)
Poses: TypeAlias = Annotated[NDArray[Any], ArrayOf(POSE)]
Worlds: TypeAlias = Annotated[NDArray[Any], ArrayOf(WORLD)]
Records: TypeAlias = Annotated[NDArray[Any], ArrayOf(RECORD)]

# Changed rows go to the GPU in blocks of 2**BLOCK_BITS.
BLOCK_BITS = 8

_NO_BLOCKS = np.zeros(0, np.uint8)
_NODE_WORDS = rows.NODE.itemsize // 8
_BY_SLOT: dict[str, Any] = {
    "nodes": rows.NODE,
    "poses": POSE,
    "parents": "i4",
    "child_counts": "i4",
    "traits": "u1",
    "dirty": "u1",
    "relinked": "u1",
    "owners": "i4",  # the group that a node was last found in
    "stale": "u1",
    "like_next": "u1",  # whether its row is known to look like the next slot's, so that neither need be read
    "world": WORLD,
    "bounds": ("f4", 4),
    "extents": ("f4", 7),
    "styles": ("i4", 2),
    "records": RECORD,
}
_SPARSE = ("child_counts", "world", "extents")  # a sprite without children never writes these


def words_of(table: NDArray[Any]) -> NDArray[np.int64]:
    return table.view(np.int64).reshape(len(table), -1)


@struct
class Mirror(ctypes.Structure):
    # By slot, as _BY_SLOT lists them.
    nodes: Nodes
    poses: Poses
    parents: Ints
    child_counts: Ints
    traits: Bytes
    dirty: Bytes
    relinked: Bytes
    owners: Ints
    stale: Bytes
    like_next: Bytes
    # By slot too, and filled by the transform stage.
    world: Worlds
    bounds: FloatRows
    extents: FloatRows
    styles: IntRows
    records: Records
    # The same memory as whole words, which are quicker to compare and copy.
    node_words: LongRows
    pose_words: LongRows
    packed_styles: Longs
    record_floats: FloatRows
    # The element tables, which `elements` also holds by number.
    positions: FloatRows
    rotations: Floats
    scales: FloatRows
    colors: Words
    frames: Words
    residues: FloatRows
    # What a back end's own copy lacks: a flag for each block of `records`.
    changed_records: Bytes

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.slots = self.element_count = self.root = 0
        self.any_relinked = self.any_batch_changed = False
        for name, row in _BY_SLOT.items():
            setattr(self, name, np.zeros(1, row))
        self.elements = {name: np.zeros(1, rows.ROW_TYPES[name]) for name in rows.ELEMENT_TABLES}
        self.changed_records = np.zeros(1, np.uint8)
        # Such flags for each element table that changed, once a back end has a copy.
        self.changed_elements: dict[int, NDArray[np.uint8]] = {}
        self.is_copied = False
        self._renew_views()

    def _renew_views(self) -> None:
        # For kernels that serve many mirrors.
        self.outline = ctypes.addressof(self), ctypes.addressof(self.catalog), self.slots, self.element_count
        self.node_words, self.pose_words = words_of(self.nodes), words_of(self.poses)
        self.packed_styles = words_of(self.styles).ravel()
        self.record_floats = words_of(self.records).view(np.float32)
        self.positions, self.rotations = self.elements[rows.POSITIONS], self.elements[rows.ROTATIONS]
        self.scales, self.frames = self.elements[rows.SCALES], self.elements[rows.FRAMES]
        self.colors, self.residues = opaque(self.elements[rows.COLORS]), self.elements[rows.RESIDUES]

    def apply(self, frame: Frame) -> None:
        self.reserve(frame)
        self.root = frame.root
        for record in frame.rows:
            if record.table == rows.NODES:
                self._apply_nodes(slots_of(record), record.values)
            elif record.table == rows.POSES:
                store_poses(self, slots_of(record), words_of(record.values))
            else:
                self.apply_elements(record.table, record.where, record.values)
        if frame.elements < self.element_count:
            self._shorten_elements(frame.elements)
        if not self.is_group(self.root):
            raise ProtocolError(f"malformed frame: its root, node {self.root}, is not a group")

    def has_shape_of(self, frame: Frame) -> bool:
        """Whether applying it leaves the root, and every table's length, as they are."""
        return frame.node_slots <= self.slots and frame.elements == self.element_count and frame.root == self.root

    def note_any_change(self) -> None:
        """Rows have been stored by other means than `apply`."""
        self.any_relinked = self.any_batch_changed = True

    def is_group(self, slot: int) -> bool:
        return 0 < slot < self.slots and bool(self.traits[slot] & IS_GROUP)

    def content_index(self, slot: int) -> int:
        return int(self.nodes["content"][slot]) & INDEX_MASK

    def settings_of(self, group: int) -> dict[str, Any]:
        return self.catalog.get(self.content_index(group), GROUP_SETTINGS) or GROUP_DEFAULTS

    def resources_used(self, queue: NDArray[np.int32]) -> set[int]:
        used = np.zeros(len(self.catalog.ids), np.uint8)
        _mark_used(queue, self.nodes, self.frames, used)
        return self.catalog.with_all_they_need(used.nonzero()[0].tolist())

    def measure_again(self) -> None:
        """Batches note the page that their pictures are on, which another back end chooses differently."""
        self.dirty[self.nodes["kind"] == BATCH] |= MOVED | SIZES
        self.any_batch_changed = True

    def reserve(self, frame: Frame) -> None:
        slots, elements = frame.node_slots, frame.elements
        if slots > self.slots:
            self.slots = slots
            for name in _BY_SLOT:
                setattr(self, name, grown(getattr(self, name), slots, sparse=name in _SPARSE))
            self.changed_records = grown(self.changed_records, (slots >> BLOCK_BITS) + 1)
            self._renew_views()
        if elements > self.element_count:
            self.element_count = elements
            self.elements = {name: grown(table, elements) for name, table in self.elements.items()}
            self._renew_views()

    def _shorten_elements(self, count: int) -> None:
        """Logic has moved its batches together. Whatever a frame says, no node may reach past the tables."""
        count = max(count, int((self.nodes["first"].astype(np.int64) + self.nodes["count"]).max()))
        if count < self.element_count:
            self.element_count = count
            for name, table in self.elements.items():
                self.elements[name] = blank_like(table, max(count, 1))
                self.elements[name][:count] = table[:count]
                self.mark_elements(name, slice(0, count))
            self._renew_views()

    def _apply_nodes(self, slots: NDArray[np.uint32], incoming: NDArray[Any]) -> None:
        check_nodes(slots, incoming, self.slots, self.element_count, self.catalog)
        relinked, batch_changed = store_nodes(self, slots, incoming, words_of(incoming))
        self.any_relinked |= bool(relinked)
        self.any_batch_changed |= bool(batch_changed)

    def apply_elements(self, name: int, where: slice | NDArray[np.uint32], values: NDArray[Any]) -> None:
        if name == rows.FRAMES:
            check_regions(values, self.catalog)
        if isinstance(where, slice):
            self.elements[name][where] = values
        else:
            opaque(self.elements[name])[where] = opaque(values)
        self.mark_elements(name, where)

    def mark_elements(self, name: int, where: slice | NDArray[np.uint32]) -> None:
        if not self.is_copied:
            return
        blocks, needed = self.changed_elements.get(name, _NO_BLOCKS), (self.element_count >> BLOCK_BITS) + 1
        if len(blocks) < needed:
            blocks = self.changed_elements[name] = grown(blocks, needed)
        if isinstance(where, slice):
            blocks[where.start >> BLOCK_BITS : (where.stop - 1 >> BLOCK_BITS) + 1] = 1
        else:
            blocks[where >> BLOCK_BITS] = 1


def slots_of(record: Rows) -> NDArray[np.uint32]:
    if record.indices is not None:
        return record.indices
    return np.arange(record.first, record.first + len(record.values), dtype=np.uint32)


@kernel
def store_nodes(mirror: Mirror, slots: Words, incoming: Nodes, incoming_words: LongRows) -> tuple[bool, bool]:
    """Returns whether any node changed its place among siblings, and whether any batch changed."""
    nodes, words, child_counts, traits = mirror.nodes, mirror.node_words, mirror.child_counts, mirror.traits
    dirty, owners, stale = mirror.dirty, mirror.owners, mirror.stale
    any_relinked = any_batch = False
    for at in range(len(slots)):
        slot, new = slots[at], incoming[at]
        old = nodes[slot]
        difference = 0
        for word in range(_NODE_WORDS):
            difference |= incoming_words[at, word] ^ words[slot, word]
        if slot == 0 or (difference == 0 and new.touched == 0):
            continue
        mirror.like_next[slot - 1] = mirror.like_next[slot] = 0
        reborn = (new.generation != old.generation) | (new.kind != old.kind) | (new.form != old.form)
        resized = (new.first != old.first) | (new.count != old.count) | (new.stroke != old.stroke)
        resized |= (new.anchor_x != old.anchor_x) | (new.anchor_y != old.anchor_y) | (new.material != old.material)
        is_batch = new.kind == BATCH
        dirty[slot] |= MOVED | (new.touched | (PLACES | SIZES) * (reborn | resized)) * is_batch
        any_batch |= is_batch
        redressed = is_batch | (new.content != old.content) | (new.material != old.material)
        stale[owners[slot]] |= TOUCHED | REDRESSED * redressed
        relinks = (new.parent != old.parent) | (new.z != old.z) | (new.arrival != old.arrival)
        # What is below a hidden node leaves its group until it is shown, and costs nothing meanwhile.
        reshaping = Y_SORT | rows.HIDDEN * (traits[slot] & HAS_CHILDREN != 0)
        if reborn | relinks | (new.global_z != old.global_z) | ((new.flags ^ old.flags) & reshaping != 0):
            stale[owners[slot]] |= RESHAPED
            stale[new.parent if traits[new.parent] & IS_GROUP else owners[new.parent]] |= RESHAPED
            stale[slot] |= RESHAPED
            child_counts[old.parent] -= 1
            child_counts[new.parent] += 1
            if child_counts[old.parent] == 0:
                traits[old.parent] &= ~HAS_CHILDREN
            if not traits[new.parent] & HAS_CHILDREN:
                traits[new.parent] |= HAS_CHILDREN
                dirty[new.parent] |= MOVED * (not traits[new.parent] & IS_GROUP)  # a leaf's `world` is not kept
            mirror.parents[slot] = new.parent
            draws = (new.kind != PLAIN) & ((new.kind != GROUP) | (new.form != rows.TARGET))
            traits[slot] = (
                DRAWS * draws | IS_GROUP * (new.kind == GROUP) | BEHIND * (new.z < 0)
                | HAS_GLOBAL_Z * (new.global_z != 0) | SORTS * (new.flags & Y_SORT != 0)
                | traits[slot] & HAS_CHILDREN
            )  # fmt: skip
            mirror.relinked[slot] |= relinks
            any_relinked |= relinks
        traits[slot] = traits[slot] & ~IS_HIDDEN | IS_HIDDEN * (new.flags & rows.HIDDEN != 0)
        for word in range(_NODE_WORDS):
            words[slot, word] = incoming_words[at, word]
    return any_relinked, any_batch


@kernel
def store_poses(mirror: Mirror, slots: Words, incoming: LongRows) -> None:
    poses, dirty, owners, stale = mirror.pose_words, mirror.dirty, mirror.owners, mirror.stale
    for at in range(len(slots)):
        slot = slots[at]
        x, y, rotation = incoming[at, 1], incoming[at, 2], incoming[at, 3]
        if (x ^ poses[slot, 0]) | (y ^ poses[slot, 1]) | (rotation ^ poses[slot, 2]):
            poses[slot, 0], poses[slot, 1], poses[slot, 2] = x, y, rotation
            dirty[slot] |= MOVED
            if not stale[owners[slot]]:
                stale[owners[slot]] = TOUCHED


@kernel
def _mark_used(queue: Ints, nodes: Nodes, frames: Words, used: Bytes) -> None:
    for slot in queue:
        node = nodes[slot]
        used[node.content & INDEX_MASK] = used[node.material & INDEX_MASK] = 1
        if node.kind == BATCH and (node.form == rows.PICTURE or node.form == rows.MESH):
            for element in range(node.first, np.int64(node.first) + node.count):
                used[frames[element] & INDEX_MASK] = 1
