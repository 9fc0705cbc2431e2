"""An uncleared RenderTexture that moves to another Director's scene takes its paint along."""

import contextlib

from logic_proc.connection.stream import Stream
from logic_proc.nodes.groups import RenderTexture
from logic_proc.store.forest import forest
from logic_proc.store.process import process
from shm.protocol.errors import RendererError


def fetch_paint(stream: Stream) -> None:
    """Before its Director's frame is collected."""
    state = stream.director
    if not stream.is_alone:
        forest.refresh(state)
    for target in list(process.uncleared_targets.values()):
        if isinstance(target, RenderTexture) and (stream.is_alone or target.t2d_owner is state):
            last, image = process.director_states.get(target.t2d_painter or state), target.t2d_image
            if target.t2d_painter not in (None, state) and target.parent is not None:
                painter = last() if last else None
                if painter is not None and painter.t2d_holds(image):
                    with contextlib.suppress(RendererError):  # which has closed that Director
                        stream.prime(image, painter.t2d_capture(image))
            target.t2d_painter = state
