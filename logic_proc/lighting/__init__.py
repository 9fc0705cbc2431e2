"""Lights and shadows, made of a multiplied group and added meshes."""

from logic_proc.lighting.light import Light
from logic_proc.lighting.lighting import Lighting

__all__ = ["Light", "Lighting"]
