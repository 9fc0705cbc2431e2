"""Check: refuses rows that name what does not exist, so that every later kernel can trust its indices."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import ArrayOf, Bytes, Words, helper, kernel
from render_proc.pipeline.catalog import CUSTOM_CALL, GROUP_SETTINGS, MATERIAL, REGION, Catalog
from shm.protocol.errors import ProtocolError
from shm.protocol.rows import BLEND_MASK, CUSTOM, FILL, GROUP, INDEX_MASK, LINE, NODE, QUAD, SCREEN_SIZED

Nodes: TypeAlias = Annotated[NDArray[Any], ArrayOf(NODE)]


@helper
def _names(resource_id: int, kind: int, ids: Words, kinds: Bytes) -> bool:
    index = resource_id & INDEX_MASK
    return resource_id == 0 or (index < len(ids) and ids[index] == resource_id and kinds[index] == kind)


@kernel
def first_bad_node(incoming: Nodes, slots: int, elements: int, ids: Words, kinds: Bytes) -> int:
    for at in range(len(incoming)):
        row = incoming[at]
        content = GROUP_SETTINGS if row.kind == GROUP else CUSTOM_CALL if row.kind == CUSTOM else REGION
        if not (
            (row.parent < slots) & (np.int64(row.first) + row.count <= elements)
            & (row.kind <= CUSTOM) & (row.form <= (LINE if row.kind == QUAD else FILL))
            & (row.blend <= BLEND_MASK | SCREEN_SIZED)
            & (row.z == row.z) & (row.global_z == row.global_z)
            & _names(row.content, content, ids, kinds) & _names(row.material, MATERIAL, ids, kinds)
        ):  # fmt: skip
            return at
    return -1


@kernel
def _first_bad_region(frames: Words, ids: Words, kinds: Bytes) -> int:
    for at in range(len(frames)):
        if not _names(frames[at], REGION, ids, kinds):
            return at
    return -1


def check_nodes(where: NDArray[np.uint32], incoming: NDArray[Any], slots: int, elements: int, catalog: Catalog) -> None:
    if (bad := first_bad_node(incoming, slots, elements, catalog.ids, catalog.kinds)) >= 0:
        raise ProtocolError(f"malformed frame: node {where[bad]} names what does not exist: {incoming[bad]}")


def check_regions(frames: NDArray[np.uint32], catalog: Catalog) -> None:
    if (bad := _first_bad_region(frames, catalog.ids, catalog.kinds)) >= 0:
        raise ProtocolError(f"malformed frame: there is no such region as {frames[bad]}")
