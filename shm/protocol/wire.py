"""The wire format: how one frame lies in the ring.

A frame is BEGIN, any number of COMMAND and ROWS records, then END. Everything is little-endian. A record
is a 16-byte header (type u16, table u16, first u32, count u32, payload bytes u32) and a payload of parts,
each padded to 16 bytes:

| type        | header fields                         | payload                                           |
| ----------- | ------------------------------------- | ------------------------------------------------- |
| BEGIN       | first: node slots, count: elements    | see below                                         |
| COMMAND     | first: msgpack bytes, count: blob     | msgpack `[name, resource id, fields]`, the blob   |
| ROW_RANGE   | table, first, count                   | `count` rows, for `first` onwards                 |
| ROW_LIST    | table, count                          | `count` u32 indices, then `count` rows            |
| END         |                                       |                                                   |

`shm.protocol.rows` defines the tables. Commands come in the order that they apply: releases, then definitions,
each after what it names. Defining an id again replaces it. COMMAND_FIELDS lists the commands.

BEGIN holds the frame's number (u64), its root slot (u32), flags (u32), `dt` and `interval` (f32) and
`events_seen` (u64), as Frame describes them. Flag 1 is `paints`, 2 is `fresh`, and 4 is `snapshot`.

Any change here, in `shm.protocol.rows` or in `shm.transport.link` needs a new VERSION. Traces hold frames in this
format, so a change to a frame needs a new version of those too: see docs/traces.md.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shm.protocol import packing
from shm.protocol.errors import ProtocolError
from shm.protocol.rows import MAX_ELEMENTS, MAX_NODES, NODES, ROW_TYPES

VERSION = 3
MAX_FRAME_BYTES = 1 << 32

BEGIN, COMMAND, ROW_RANGE, ROW_LIST, END = range(1, 6)
HEADER = struct.Struct("<HHIII")
BEGIN_PAYLOAD = struct.Struct("<QIIffQ")

PAIR, QUAD = (float, float), (float, float, float, float)
PICTURE = int, int, bytes  # width, height, and straight RGBA from the top row
PALETTE_BYTES = 4 * 257  # the levels of a colour map, and a colour for NaN
COMMAND_FIELDS: dict[str, dict[str, packing.Shape]] = {
    "release": {},
    # These two belong to no resource. The pointer may move the group at this slot while logic is busy.
    # It keeps `bounds`, a rectangle in the pixels of `screen`, over the whole screen.
    "steering": {
        "group": int,
        "button": str,
        "zoom": float,
        "zoom_range": PAIR,
        "bounds": {QUAD, NoneType},
        "screen": PAIR,
    },
    # `shm.protocol.events` lists the fits, and the cursors that have names.
    "window": {
        "title": str,
        "window_size": (int, int),
        "resizable": bool,
        "fullscreen": bool,
        "fit": str,
        "snap": bool,
        "icon": {PICTURE, NoneType},
        "cursor": {PICTURE, str},
        "hotspot": (int, int),
    },
    # With a `path`, which only names it, the blob is an image file. Otherwise it is straight RGBA, top row first.
    # If it is shorter than that, it is a palette of PALETTE_BYTES of RGBA, and then a u16 index into that a pixel.
    # The group at slot `target` draws the image. If that has a blob, it is what the group has painted up to and
    # including this frame.
    "image": {"size": (int, int), "mipmaps": bool, "path": {bytes, NoneType}, "target": int},
    # New pixels, in the blob, for a part of an image that was defined by its pixels. `rect` is from its top left.
    # Or for all of a target, whose group then goes on painting over them.
    "patch": {"rect": (int, int, int, int)},
    # `rect` is in the image, from its top left. The picture lies at `offset` from the bottom left of `size`.
    "region": {
        "image": int,
        "rect": (int, int, int, int),
        "turned": bool,
        "nearest": bool,
        "offset": PAIR,
        "size": PAIR,
    },
    # `effect` is "blur" or "color_matrix", with one pass and no source; or else empty, and `source` is GLSL.
    "material": {"effect": str, "source": str, "passes": int, "textures": [(str, int)], "uniforms": [(str, [float])]},
    # `shown` is off for a mask or a target. `whole` fades or shades the content as one picture, which
    # with `backdrop` includes what lies beneath. `keep` leaves a target uncleared until `wipes` changes.
    # With a `view` the group has no children, and shows a subtree from elsewhere: its top node; the group above that,
    # whose coordinates this one's are; the group of the scene's camera, or 0; and the view's centre from its corner.
    # `drift` is (a, b, c, d, x, y, from_corner). Within a view, the group moves through the world by that matrix
    # times: the view's camera, less the scene's, less (x, y), less the view's centre if `from_corner`.
    "group": {
        "view": {(int, int, int, PAIR), NoneType},
        "drift": {(*QUAD, *PAIR, bool), NoneType},
        "shown": bool,
        "clip": {QUAD, NoneType},
        "mask": int,
        "inverted": bool,
        "whole": bool,
        "backdrop": bool,
        "materials": [int],
        "background": QUAD,
        "keep": bool,
        "wipes": int,
    },
    # `params` is packed on its own, so that logic can see changes made in place.
    "custom": {"name": str, "search_path": [bytes], "params": bytes},
    # Of no resource, and never in a trace. `copies` counts the texts put on the clipboard, and `copied` is the last.
    "typing": {"is_typing": bool, "wants_text": bool, "copies": int, "copied": str},
}
SETTINGS_COMMANDS = ("steering", "window", "typing")
GROUP_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("inverted", "whole", "backdrop", "keep"), False),
    "shown": True,
    **dict.fromkeys(("clip", "view", "drift")),
    "mask": 0,
    "materials": [],
    "background": [0.0] * 4,
    "wipes": 0,
}


class Command(NamedTuple):
    name: str
    resource: int
    fields: dict[str, Any]
    blob: NDArray[np.uint8] | None = None


class Rows(NamedTuple):
    """New values for rows of a table: consecutive from `first`, unless `indices` lists them."""

    table: int
    first: int
    indices: NDArray[np.uint32] | None
    values: NDArray[Any]

    @property
    def where(self) -> slice | NDArray[np.uint32]:
        return slice(self.first, self.first + len(self.values)) if self.indices is None else self.indices


@dataclass
class Frame:
    number: int
    node_slots: int
    elements: int
    root: int
    paints: bool = False  # it draws into an uncleared target, which must happen even if the frame is skipped
    commands: list[Command] = field(default_factory=list)
    rows: list[Rows] = field(default_factory=list)
    fresh: bool = False  # it holds everything, and the renderer forgets all that came before
    dt: float = 0.0  # seconds of the game's time, before its time scale
    interval: float = 0.0  # real seconds since the frame before
    events_seen: int = 0  # how many of the renderer's events logic had taken in
    snapshot: bool = False  # once it is painted, the renderer is to send back what its uncleared targets hold


def _padded(size: int) -> int:
    return (size + 15) & ~15


class EncodedFrame:
    """A frame's bytes as a list of parts that still point at the tables, so that they are copied once."""

    def __init__(self, frame: Frame) -> None:
        self._parts: list[memoryview] = []
        self.size = 0
        begin = BEGIN_PAYLOAD.pack(
            frame.number,
            frame.root,
            frame.paints | frame.fresh << 1 | frame.snapshot << 2,
            min(frame.dt, 1e9),
            frame.interval,
            frame.events_seen,
        )
        self._add(BEGIN, 0, frame.node_slots, frame.elements, begin)
        for name, resource, fields, blob in frame.commands:
            packed = packing.pack([name, resource, fields])
            self._add(COMMAND, 0, len(packed), 0 if blob is None else blob.nbytes, packed, blob)
        for table, first, indices, values in frame.rows:
            self._add(ROW_RANGE if indices is None else ROW_LIST, table, first, len(values), indices, values)
        self._add(END, 0, 0, 0)

    def _add(self, kind: int, table: int, first: int, count: int, *payload: bytes | NDArray[Any] | None) -> None:
        parts = [
            memoryview(part) if isinstance(part, bytes) else part.reshape(-1).view(np.uint8).data
            for part in payload
            if part is not None
        ]
        size = sum(_padded(len(part)) for part in parts)
        self._parts += [memoryview(HEADER.pack(kind, table, first, count, size)), *parts]
        self.size += HEADER.size + size

    def write_into(self, space: memoryview) -> None:
        at = 0
        for part in self._parts:
            space[at : at + len(part)] = part
            at += _padded(len(part))

    def to_bytes(self) -> memoryview:
        space = np.zeros(self.size, np.uint8).data
        self.write_into(space)
        return space


def decode(data: memoryview, defaults: dict[str, dict[str, Any]] | None = None) -> Frame:
    """Check a whole frame's layout, and return it as arrays that point into `data`.

    `defaults` gives, by command, the fields that frames of an older version lack.
    """
    rest = records(data)
    kind, _, node_slots, elements, payload = next(rest)
    if kind != BEGIN or len(payload) != BEGIN_PAYLOAD.size:
        raise ProtocolError("malformed frame: it does not start with BEGIN")
    number, root, flags, dt, interval, events_seen = BEGIN_PAYLOAD.unpack(payload)
    if not (0 <= dt <= 1e9 and 0 <= interval <= 1e9):
        raise ProtocolError(f"malformed frame: it lasts {dt} and {interval} seconds")
    if node_slots > MAX_NODES or elements > MAX_ELEMENTS or not 0 < root < node_slots:
        raise ProtocolError(f"malformed frame: {node_slots} nodes, {elements} elements and root {root}")
    frame = Frame(
        number, node_slots, elements, root, bool(flags & 1), [], [], bool(flags & 2), dt, interval, events_seen
    )
    frame.snapshot = bool(flags & 4)
    for kind, table, first, count, payload in rest:
        if kind == COMMAND:
            frame.commands.append(_command(first, count, payload, defaults or {}))
        elif kind in (ROW_RANGE, ROW_LIST) and table < len(ROW_TYPES):
            limit = node_slots if table <= NODES else elements
            frame.rows.append(_rows(kind == ROW_LIST, table, first, count, payload, limit))
        else:
            raise ProtocolError(f"malformed frame: unknown record type {kind}, table {table}")
    return frame


def records(data: memoryview) -> Iterator[tuple[int, int, int, int, memoryview]]:
    """Each record's type, table, first, count and payload."""
    at = 0
    while at + HEADER.size <= len(data):
        kind, table, first, count, size = HEADER.unpack_from(data, at)
        at += HEADER.size + size
        if at > len(data) or size % 16:
            raise ProtocolError(f"malformed frame: a record of {size} bytes does not fit it")
        if kind == END and at == len(data) > HEADER.size + size:
            return
        yield kind, table, first, count, data[at - size : at]
    raise ProtocolError("malformed frame: it does not finish with END")


def _command(packed_size: int, blob_size: int, payload: memoryview, defaults: dict[str, dict[str, Any]]) -> Command:
    if _padded(packed_size) + _padded(blob_size) != len(payload):
        raise ProtocolError("malformed frame: a command's lengths disagree")
    command = packing.unpack(payload[:packed_size])
    packing.require(command, (str, int, dict), "command")
    name, resource, fields = command
    if name not in COMMAND_FIELDS:
        raise ProtocolError(f"malformed frame: unknown command {name!r}")
    fields |= defaults.get(name, {})
    packing.require(fields, COMMAND_FIELDS[name], f"{name} command")
    blob = np.frombuffer(payload, np.uint8, blob_size, _padded(packed_size)) if blob_size else None
    return Command(name, resource, fields, blob)


def _rows(listed: bool, table: int, first: int, count: int, payload: memoryview, limit: int) -> Rows:
    row = ROW_TYPES[table]
    start = _padded(4 * count) if listed else 0
    if not count or start + _padded(count * row.itemsize) != len(payload):
        raise ProtocolError(f"malformed frame: {count} rows of table {table} in {len(payload)} bytes")
    indices = np.frombuffer(payload, np.uint32, count) if listed else None
    last = first + count - 1 if indices is None else indices.item(indices.argmax())  # quicker than max
    if last >= limit:
        raise ProtocolError(f"malformed frame: row {last} of table {table}, which has {limit}")
    return Rows(table, first, indices, np.frombuffer(payload, row, count, start))
