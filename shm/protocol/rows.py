"""The tables that logic writes and the renderer mirrors, and the ids that their rows hold.

A node is one row of POSES and one of NODES, at its *slot*. Slot 0 means "no node".
A batch node owns rows `first` to `first + count` of the element tables, read by its form:

| form    | one element is      | positions | rotations      | scales               | frames    |
| ------- | ------------------- | --------- | -------------- | -------------------- | --------- |
| PICTURE | a sprite            | position  | rotation       | scale                | region id |
| BOX     | a circle            | centre    | radius         |                      |           |
| LINE    | a line              | start     | width          | end                  |           |
| PATH    | a point of a stroke | point     |                |                      |           |
| MESH    | a triangle's corner | point     |                | uv                   | region id |
| FILL    | a directed edge     | start     |                | end                  |           |

`colors` is straight RGBA. `jumps` changes whenever an element appears somewhere rather than moves there.
A MESH's points are measured from its node's `extent`, which keeps them small far from the origin.
Pixel snapping rounds a group's place on the screen, after adding the group's `extent` in logical pixels.

A PATH or a FILL is one shape in its node's colour, and reads no `colors`. Its points are `positions + residues[:2]`
and its ends `scales + residues[2:]`, summed in float64. `residues` is zero wherever float32 is fine enough.

- A PATH has a segment from each element to the next, unless either is not finite. It covers a pixel by the maximum
  over its segments of a round-capped line's coverage, `stroke` wide, so a translucent stroke is even.
- A FILL's edges form closed loops, in any order, that do not cross; holes wind the other way. It covers a pixel
  by the absolute signed area inside that pixel, up to 1.
- A BOX quad with neither `corner` nor `stroke` that is upright on the screen covers by pixel centres, as a sprite
  with the "nearest" filter does, snapping included. On an axis where it is thinner than 255/256 of a pixel, it
  covers by its overlap with the pixel instead.
- A MESH with REPEAT wraps its uv, and its linear filter wraps too on each axis where the region is not trimmed.
"""

from typing import Any

import numpy as np

MAX_NODES = 1 << 22
MAX_ELEMENTS = 1 << 26

# A resource id is a generation above an index. Indices are reused; ids never are. Id 0 means "none".
INDEX_BITS = 20
INDEX_MASK = (1 << INDEX_BITS) - 1

# NODE.kind: a plain node, or one of the four render commands.
PLAIN, QUAD, BATCH, GROUP, CUSTOM = range(5)
# NODE.form: what a quad or a batch draws. A quad takes the first three.
PICTURE, BOX, LINE, PATH, MESH, FILL = range(6)
# NODE.form of a group that draws into a texture, and so has no place in its parent's order.
TARGET = 1
# NODE.flags. SMOOTH: a batch's elements keep their identity, and so can be blended from frame to frame.
# ON_GRID: while a batch is upright, its origin is drawn at the nearest corner of a real pixel.
HIDDEN, FLIP_X, FLIP_Y, Y_SORT, REPEAT, PAUSED, SMOOTH, ON_GRID = (1 << bit for bit in range(8))
# The same bits on a group: along this axis it moves against the camera, so pixel snapping rounds its true place on
# the screen. Other groups are rounded from their parent's rounded place, and so keep in step with it.
DRIFTS_X, DRIFTS_Y = FLIP_X, FLIP_Y
# NODE.touched: which of a batch's elements changed along with this row; and that the node did not
# move to where it is, but appeared there.
PLACES, SIZES, APPEARANCE, JUMPED = 1, 2, 4, 8
# The low bits of NODE.blend index this.
BLENDS = ("normal", "add", "multiply", "screen")
BLEND_MASK = 3
# Its other bits size the node in logical pixels of the surface that it is drawn on. KEEPS_SIZE: those pixels take the
# place of its parent's axes, unless these are flat. IN_PIXELS: they measure a LINE's or PATH's width, the stroke and
# corners of a BOX, and the radius of one whose `corner` is 1e30, which is a circle.
KEEPS_SIZE, IN_PIXELS = 4, 8
SCREEN_SIZED = KEEPS_SIZE | IN_PIXELS

# `guard` stays zero: see logic_proc.nodes.row_object.
POSE = np.dtype([("guard", "<u8"), ("x", "<f8"), ("y", "<f8"), ("rotation", "<f8")], align=True)

NODE = np.dtype(
    [
        ("scale_x", "<f8"),
        ("scale_y", "<f8"),
        ("opacity", "<f8"),
        ("z", "<f8"),
        ("global_z", "<f8"),
        ("arrival", "<i8"),  # breaks ties of z
        ("skew_x", "<f4"),
        ("skew_y", "<f4"),
        ("anchor_x", "<f4"),  # a fraction of the picture or box; for a LINE quad, its start
        ("anchor_y", "<f4"),
        ("extent_x", "<f4"),  # a BOX quad's size; a LINE quad's end; a MESH's origin
        ("extent_y", "<f4"),
        ("corner", "<f4"),  # radius of a box's corners or a line's caps
        ("stroke", "<f4"),  # width of a line, path or outline; 0 fills a box
        ("parent", "<u4"),
        ("content", "<u4"),  # resource id: a quad's region, a group's or custom command's settings
        ("material", "<u4"),
        ("first", "<u4"),
        ("count", "<u4"),
        ("color", "<u4"),  # straight RGBA, red in the low byte
        ("generation", "<u2"),  # counts the nodes that have had this slot
        ("kind", "u1"),
        ("form", "u1"),
        ("flags", "u1"),
        ("blend", "u1"),
        ("touched", "u1"),
        ("channels", "u1"),  # whether the user wrote RGB or RGBA; the renderer ignores it
    ],
    align=True,
)

POSES, NODES, POSITIONS, ROTATIONS, SCALES, COLORS, FRAMES, JUMPS, RESIDUES = range(9)
ELEMENT_TABLES = (POSITIONS, ROTATIONS, SCALES, COLORS, FRAMES, JUMPS, RESIDUES)
ROW_TYPES: tuple[np.dtype[Any], ...] = (
    POSE,
    NODE,
    np.dtype(("<f4", 2)),
    np.dtype("<f4"),
    np.dtype(("<f4", 2)),
    np.dtype(("u1", 4)),
    np.dtype("<u4"),
    np.dtype("u1"),
    np.dtype(("<f4", 4)),
)
