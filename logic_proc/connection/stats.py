"""What a Director has sent and its renderer has drawn."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Stats:
    # Totals. After `sync`, frames_sent == frames_drawn + frames_skipped.
    frames_sent: int = 0
    frames_drawn: int = 0
    frames_skipped: int = 0
    restarts: int = 0

    # The latest frame.
    backend: str = ""
    """What drew it: "gl" or "cpu"."""
    backend_reason: str = ""
    bytes_sent: int = 0
    ring_use: float = 0.0
    """The share of the ring that it took."""
    draw_calls: int = 0
    quads_drawn: int = 0
    quads_culled: int = 0
    nodes_transformed: int = 0
    reorders: int = 0
    """Groups whose draw order was worked out again."""
    textures: int = 0
    """Images that the renderer holds."""
    gl_objects: int = 0
    refresh_rate: int = 0
    """Of the display, in hertz; 0 without vsync or a window."""
    logic_ms: dict[str, float] = field(default_factory=dict)
    """By stage: wait, update, collect, send."""
    render_ms: dict[str, float] = field(default_factory=dict)
    """By stage: wait, apply, order, transform, cull, batch, upload, draw, present."""
