"""Which Director is open. Nodes work without one; the few calls that need it find it here."""

from typing import TYPE_CHECKING

from shm.protocol.errors import RendererError

if TYPE_CHECKING:
    from logic_proc.director.director import Director

director: "Director | None" = None
# Real pixels to a logical one, in its window.
pixel_ratio = 1.0
# Whether its renderer blends between frames.
interpolates = False


def open_director(purpose: str) -> "Director":
    if director is None:
        raise RendererError(f"{purpose} needs an open Director")
    return director
