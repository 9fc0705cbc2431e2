"""Drawing by calls: a canvas records them, and each step turns them into the rows and nodes of those kinds."""

from logic_proc.canvas.canvas import Canvas

__all__ = ["Canvas"]
