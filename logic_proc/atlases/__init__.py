"""Sprite atlases: many named pictures in one image, as packing tools and Aseprite export them."""

from logic_proc.atlases.atlas import Atlas

__all__ = ["Atlas"]
